import csv
import pickle
import subprocess
import sys

import pytest
from helpers import ROOT, dagg as command

import dirichlet_cli as dagg

pytestmark = pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")

WEATHER, VOTES = ROOT / "examples/weather.json", ROOT / "examples/votes.csv"
BAD, PANEL = ROOT / "examples/unreachable.json", ROOT / "examples/panel.csv"
HISTORY, TRUTH = ROOT / "examples/history.csv", ROOT / "examples/history.truth.csv"
URNS, SAMPLES, COUNTS = (ROOT / f"examples/urns{part}.csv" for part in ("", ".samples", ".counts"))
SCORE = ["score", WEATHER, "--samples", "rain,sun", "--stake", "10"]
CASES = {
    "aggregate": (lambda: dagg.aggregate(WEATHER), ["aggregate", WEATHER]),
    "aggregate_all": (lambda: dagg.aggregate_all([WEATHER, VOTES]), ["aggregate", WEATHER, VOTES]),
    "check": (lambda: dagg.check(BAD), ["check", BAD]),
    "recover": (lambda: dagg.recover(WEATHER), ["recover", WEATHER]),
    "recover_all": (lambda: dagg.recover_all(VOTES), ["recover", VOTES]),
    "score": (lambda: dagg.score(WEATHER, ["rain", "sun"], stake=10), SCORE),
    "settlement": (lambda: dagg.score(WEATHER, ["rain", "sun"], stake=10)[0], SCORE),
    "verify_truthful": (lambda: dagg.verify_truthful(WEATHER), ["verify-truthful", WEATHER]),
    "verdict": (lambda: dagg.verify_truthful(WEATHER)[0], ["verify-truthful", WEATHER]),
    "budget": (
        lambda: dagg.score(URNS, SAMPLES, budget=60),
        ["score", URNS, "--samples", SAMPLES, "--budget", "60"],
    ),
    "audits": (
        lambda: dagg.verify_truthful(URNS, counts=COUNTS),
        ["verify-truthful", URNS, "--counts", COUNTS],
    ),
    "pool": (lambda: dagg.pool(PANEL), ["pool", PANEL]),
    "backtest": (
        lambda: dagg.backtest(HISTORY, TRUTH, ["median"]),
        ["backtest", HISTORY, "--truth", TRUTH, "--method", "median"],
    ),
    "sample_size": (lambda: dagg.sample_size(90), ["sample-size", "--forecasters", "90"]),
    "learning_curve": (
        lambda: dagg.learning_curve("independent", "mean", questions=[10], repeats=2),
        [
            "learning-curve",
            "--world",
            "independent",
            "--method",
            "mean",
            "--questions",
            "10",
            "--repeats",
            "2",
        ],
    ),
    "simulate_history": (
        lambda: dagg.simulate_history("independent", 4),
        ["simulate", "--world", "independent", "--questions", "4"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_frame_has_the_rows_of_the_csv(case):
    call, arguments = CASES[case]
    lines = command(*arguments, "--format", "csv").stdout.splitlines()
    header, *expected = csv.reader(line for line in lines if not line.startswith("#"))
    result = call()
    frame, other = result.to_polars(), result.to_pandas()
    assert frame.columns == list(other.columns) == header
    assert [tuple(row) for row in other.astype(object).where(other.notna(), None).values] == frame.rows()
    for row, texts in zip(frame.rows(), expected, strict=True):
        for cell, text in zip(row, texts, strict=True):
            assert cell == float(text) if isinstance(cell, int | float) else (cell or "") == text
    assert f"<th>{header[-1]}</th>" in result._repr_html_()


def test_scores_are_numbers_and_fractions_are_strings():
    settlements = dagg.score(WEATHER, ["rain", "sun"], stake=10)
    assert settlements.to_polars()["payment"].sum() == pytest.approx(float(settlements[0].total_owed))
    assert dagg.aggregate(WEATHER).to_pandas()["q"].tolist() == ["4/9", "5/9"]


def test_a_list_of_results_is_still_a_list():
    needs = dagg.sample_size(3)
    assert pickle.loads(pickle.dumps(needs)).to_polars().height == len(needs)
    del needs[1:]
    assert needs.to_polars().height == 1
    needs.clear()
    assert needs == []
    assert needs.to_polars().is_empty()


def test_a_notebook_shows_the_first_rows_as_text():
    questions = [f"<b>{number}</b>" for number in range(100)]
    shown = dagg.pool({"question": questions, "forecaster": ["ann"] * 100, "p": [0.5] * 100})._repr_html_()
    assert "<b>" not in shown
    assert shown.count("&lt;b&gt;") == 30
    assert "first 30 rows" in shown


def test_pandas_is_optional_and_needs_no_pyarrow():
    def run(missing):
        script = (
            f"import sys; sys.modules['{missing}'] = None; import dirichlet_cli as dagg\n"
            "result = dagg.aggregate('examples/weather.json'); result.to_polars(); result.to_pandas()"
        )
        return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)

    assert run("pyarrow").returncode == 0
    assert "pip install pandas" in run("pandas").stderr
