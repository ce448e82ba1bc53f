"""A backtest must never let a method see what it is scored on."""

import csv
import math
from datetime import date, timedelta
from xml.etree import ElementTree

import forecast_oracle as oracle
import numpy as np
import pytest
from helpers import ROOT, dagg, json_lines
from hypothesis import given, strategies as st
from pytest import approx  # noqa: PT013

import dirichlet_cli as api
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.methods import Failures
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.splits import forward_splits, random_splits

pytestmark = pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")


def dated_history(questions=120):
    forecasts, truth, _ = api.simulate_history("independent", questions, seed=3)
    return forecasts, truth | {"date": [str(date(2026, 1, 1) + timedelta(n // 2)) for n in range(questions)]}


@pytest.mark.parametrize("gap", [0, 1, 14])
def test_a_later_truth_changes_no_earlier_prediction(gap):
    forecasts, truth = dated_history()
    flipped = truth["outcome"][:60] + ["no" if each == "yes" else "yes" for each in truth["outcome"][60:]]
    before, after = (
        api.backtest(forecasts, truth | {"outcome": outcomes}, gap=gap).predictions
        for outcomes in (truth["outcome"], flipped)
    )
    blind = [question for question in truth["question"][: 60 + 2 * max(gap, 1)] if question in before["auto"]]
    assert len(blind) > 30
    for method in before:
        assert [before[method][each] for each in blind] == [after[method][each] for each in blind]
    assert before["auto"]["q120"] != after["auto"]["q120"]


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 9)), min_size=2, max_size=80), st.integers(0, 4))
def test_questions_that_share_a_truth_are_never_split(questions, gap):
    event, horizon = np.array(questions).T
    resolved = 3 * event
    history = History(None, (), event, event, resolved, resolved - horizon)
    forward = list(forward_splits(history, gap))
    assert len(forward) <= 10
    for train, test in [*forward, *random_splits(event, 10, gap)]:
        assert train.any()
        assert not set(event[train]) & set(event[test])
    for train, test in forward:
        assert resolved[train].max() + gap <= history.asked[test].min()


def test_nothing_is_trained_when_all_was_asked_on_one_day():
    [result] = json_lines("backtest", "examples/hub")
    assert (result["fits"], result["questions"]) == (0, 4)
    assert "nothing was trained" in result["design"]
    assert {each["method"] for each in result["methods"]} == {
        "mean",
        "median",
        "trimmed",
        "geometric",
        "neyman",
    }


def weekly_hub(root, asked="reference_date", resolved="target_end_date", weeks=12):
    """Each week's truth is forecast one and four weeks ahead."""
    days = [date(2026, 1, 3) + timedelta(7 * week) for week in range(weeks + 4)]
    (root / "model-output/m").mkdir(parents=True)
    (root / "target-data").mkdir()
    (root / "model-output/m/all.csv").write_text(
        f"{asked},{resolved},output_type,output_type_id,value\n"
        + "".join(
            f"{days[week]},{days[week + ahead]},pmf,{outcome},0.5\n"
            for week in range(weeks)
            for ahead in (1, 4)
            for outcome in "ab"
        )
    )
    rows = "".join(f"{day},pmf,{'ab'[week % 3 == 0]},1\n" for week, day in enumerate(days))
    (root / "target-data/oracle-output.csv").write_text(
        f"{resolved},output_type,output_type_id,oracle_value\n{rows}"
    )
    return root


@pytest.fixture
def fits(monkeypatch):
    """The questions that each fit of a backtest was trained on."""
    seen = []
    monkeypatch.setattr(
        Failures, "trained", lambda _, method, past, settings: seen.append(past) or pools.mean
    )
    return seen


@pytest.mark.parametrize("asked", ["reference_date", "origin_date", "forecast_date"])
def test_a_hub_is_trained_only_on_weeks_that_were_over(asked, tmp_path, fits):
    result = api.backtest(weekly_hub(tmp_path, asked), methods=["empirical"])
    # On 31 January the weeks ending on 10, 17 and 24 January were over, and the one ending that day was not.
    assert next(iter(result.predictions["mean"])).count("2026-01-31") == 1
    assert [date.fromordinal(day).day for day in fits[0].resolved] == [10, 17, 24]
    assert (len(fits[-1]), len(set(fits[-1].event))) == (17, 10)


def test_a_hub_with_no_day_of_resolution_needs_a_gap(tmp_path):
    hub = weekly_hub(tmp_path, resolved="week")
    assert "--gap" in api.backtest(hub).design
    assert "asked at least 28 days before" in api.backtest(hub, gap=28).design


@pytest.mark.parametrize("time", ["2025-12-01", "20251201", "1764547200", "1764547200000"])
def test_nothing_is_trained_when_all_forecasts_were_made_at_the_start(time):
    forecasts, truth = dated_history(40)
    assert api.backtest(forecasts, truth, ["moment"]).fits
    assert not api.backtest(forecasts | {"time": [time] * len(forecasts["question"])}, truth).fits


def test_a_forecast_made_after_the_truth_does_not_count():
    forecasts = [
        {"question": question, "forecaster": "ann", "time": f"2026-01-0{day}", "probability": chance}
        for question, day, chance in [("a", 9, 1), ("b", 2, 0.5), ("b", 3, 1), ("c", 9, 1)]
    ]
    truth = {"question": ["a", "b"], "outcome": ["yes"] * 2, "date": ["2026-01-02"] * 2}
    with pytest.warns(api.DaggWarning, match="left out 2 rows dated after"):
        [mean] = api.backtest(forecasts, truth, ["mean"]).methods
    assert (mean.questions, mean.brier) == (1, 0.5)


def test_rare_events_seldom_give_a_false_win():
    def wins(seed):
        rng, names = np.random.default_rng(seed), np.arange(30)
        chances = rng.uniform(0.01, 0.06, 30)
        forecasts = {
            "question": names.repeat(3),
            "forecaster": [1, 2, 3] * 30,
            "probability": chances.repeat(3),
        }
        truth = {"question": names, "outcome": rng.random(30) < chances}
        return "beats the mean" in api.backtest(forecasts, truth, ["neyman"]).verdict

    assert sum(map(wins, range(60))) <= 3


def test_copies_of_a_day_do_not_narrow_an_interval():
    forecasts, truth = dated_history(60)

    def width(copies, **options):
        tables = (
            {
                name: [f"{cell}/{n}" if name == "question" else cell for n in range(copies) for cell in cells]
                for name, cells in table.items()
            }
            for table in (forecasts, truth)
        )
        [neyman] = [
            each for each in api.backtest(*tables, ["neyman"], **options).methods if each.name == "neyman"
        ]
        return neyman.interval[1] - neyman.interval[0]

    assert width(16, ignore=["date"]) < width(1) / 3 < width(1) / 2 < width(16)


def test_calibration_shows_a_bias_of_yes_or_no_questions():
    forecasts = {"question": range(10), "forecaster": ["ann"] * 10, "probability": [0.2] * 5 + [0.8] * 5}
    truth = {"question": range(10), "outcome": [0] * 3 + [1] * 7}
    assert api.backtest(forecasts, truth, ["mean"]).calibration["mean"] == [
        approx((0.2, 0.4, 5)),
        approx((0.8, 1, 5)),
    ]


def test_scores_are_those_of_the_written_predictions(tmp_path):
    path, truths = tmp_path / "predictions.csv", ROOT / "examples/history.truth.csv"
    [result] = json_lines("backtest", "examples/history.csv", "--truth", truths, "--predictions", path)
    truth = {row["question"]: row["outcome"] for row in csv.DictReader(truths.read_text().splitlines())}
    predicted = {}
    for method, question, outcome, share in list(csv.reader(path.read_text().splitlines()))[1:]:
        predicted.setdefault(method, {}).setdefault(question, {})[outcome] = float(share)
    briers = {m: np.mean([oracle.brier(f, truth[q]) for q, f in own.items()]) for m, own in predicted.items()}
    for each in result["methods"]:
        own = predicted[each["method"]]
        assert own.keys() == predicted["mean"].keys()
        assert each["brier"] == approx(briers[each["method"]])
        assert each["skill"] == approx(1 - briers[each["method"]] / briers["mean"], abs=1e-12)
        assert each["log_score"] == approx(
            np.mean([-math.log(max(f[truth[q]], 0.001)) for q, f in own.items()])
        )


def test_intervals_cover_the_true_skill():
    def geometric(questions, seed):
        rng = np.random.default_rng(seed)
        truths = rng.random(questions) < 0.5
        chances = (0.35 + 0.3 * truths[:, None] + rng.normal(0, 0.2, (questions, 3))).clip(0.02, 0.98)
        names = np.arange(questions)
        forecasts = {"question": names.repeat(3), "forecaster": np.tile([1, 2, 3], questions)}
        truth = {"question": names, "outcome": truths}
        result = api.backtest(forecasts | {"probability": chances.ravel()}, truth, ["geometric"])
        return next(each for each in result.methods if each.name == "geometric")

    skill = geometric(100_000, 1000).skill
    assert (
        85 <= sum(low < skill < high for low, high in (geometric(150, n).interval for n in range(100))) <= 99
    )


def test_the_verdict_tells_a_gain_from_none():
    forecasts, truth, _ = api.simulate_history("independent", 1500, forecasters=10)
    result = api.backtest(forecasts, truth, ["independent", "strong"])
    assert result.verdict.startswith("independent beats the mean")
    assert [each.verdict for each in result.methods] == ["better", "no clear difference", "worse"]
    forecasts, truth, _ = api.simulate_history("independent", 300, forecasters=1)
    assert api.backtest(forecasts, truth).verdict.startswith("no better than the mean")


def test_forecasters_are_ranked_on_the_questions_that_they_answered():
    forecasts = {
        "question": list("aabbc"),
        "forecaster": list("xyxyx"),
        "probability": [0.9, 0.5, 0.9, 0.5, 0],
    }
    truth = {"question": list("abc"), "outcome": ["yes"] * 3}
    x, y = api.backtest(forecasts, truth, ["mean"], forecasters=True).forecasters
    assert (x.name, x.coverage, x.skill) == ("x", 1, approx(1 - 1.02 / 1.18))
    assert (y.name, y.coverage, y.skill) == ("y", approx(2 / 3), approx(1 - 0.25 / 0.09))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["backtest", "examples/history.csv", "--truth", "examples/history.truth.csv"], "auto"),
        (["learning-curve", "--forecasters", "2,3", "--questions", "10,1000", "--repeats", 2], "1,000"),
    ],
)
def test_plots_hold_plain_text(arguments, words, tmp_path):
    assert dagg(*arguments, "--plot", tmp_path / "plot.svg").returncode == 0
    texts = [text.strip() for text in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()]
    assert words in texts
    assert not any("mathdefault" in text for text in texts)
