"""Forecast tables, truths and hubs, as people save them."""

import csv
import io
import shutil
from functools import partial

import polars as pl
import pytest
from helpers import ROOT, dagg, json_lines
from pytest import approx  # noqa: PT013

import dirichlet_cli as api

pytestmark = pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")

LONG = """question,forecaster,outcome,probability
01,ann,a,0.5
01,ann,b,0.3
01,ann,c,0.2
01,bob,b,0.1
01,bob,c,0.2
01,bob,a,0.7
2,ann,c,0.5
2,ann,a,0.25
2,ann,b,0.25
"""
POOLED = {"01": approx({"a": 0.6, "b": 0.2, "c": 0.2}), "2": approx({"a": 0.25, "b": 0.25, "c": 0.5})}
BINARY = "question,forecaster,probability\nq1,ann,0.1\nq2,ann,0.8\nq3,ann,0.7\n"


def mean_brier(forecasts, truth, **options):
    [mean] = api.backtest(forecasts, truth, ["mean"], **options).methods
    return mean.brier


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "\ufeff" + LONG.replace("\n", "\r\n"),
        LONG.replace("\n", "\r"),
        LONG.replace(",", "\t"),
        LONG.replace(",", ";").replace(".", ","),
        LONG.replace(",", " , "),
        LONG.replace("\n", ",,\n,,,,,\n\n"),
        LONG.replace("question,forecaster", "QUESTION,Forecaster").rstrip(),
        LONG.replace("ann", '"ann, ""the"" first"'),
        LONG.replace("0.25", "25%").replace("0.5", "1/2").replace("0.1", "1e-1"),
        LONG.replace("bob,a", "bob,A").replace("2,ann,a,0.25", "# a remark\n2,ann,a,0.25"),
        LONG + " \n , , , \n",
        "Panel export\nmade on Monday,,,\n\n" + LONG,
        "forecaster,p_c,P_a,question,p_b\nann,.2,.5,01,.3\nbob,.2,.7,01,.1\nann,.5,.25,2,.25\nbob,,,2,\n",
    ],
)
def test_resaved_tables_give_the_same_pool(table, text):
    assert dict(api.pool(table(text))) == POOLED


def test_parquet_and_data_frames_give_the_same_pool(tmp_path):
    frame = pl.read_csv(io.StringIO(LONG), schema_overrides={"question": pl.String})
    frame.cast({"probability": pl.Float32}).write_parquet(tmp_path / "long.parquet")
    for given in (tmp_path / "long.parquet", frame, frame.to_dict(as_series=False), frame.to_dicts()):
        assert dict(api.pool(given)) == POOLED


def test_outcomes_in_a_three_cycle_score_alike(table):
    truth = table("question,outcome\nq,b\n", "truth.csv")
    for header, cells in (
        ("p_a,p_b,p_c", ".5,.3,.2"),
        ("p_b,p_c,p_a", ".3,.2,.5"),
        ("p_c,p_a,p_b", ".2,.5,.3"),
    ):
        forecasts = table(f"question,forecaster,{header}\nq,ann,{cells}\n")
        assert mean_brier(forecasts, truth) == approx(0.25 + 0.49 + 0.04)


def test_thirds_pass_every_command_in_turn(tmp_path):
    third = "0.3333333333333333"
    text = "question,forecaster,p_a,p_b,p_c\n" + "".join(
        f"q{n},ann,{third},{third},{third}\n" for n in range(3)
    )
    truth, model = tmp_path / "truth.csv", tmp_path / "model.json"
    truth.write_text("question,outcome\nq0,a\nq1,b\nq2,c\n")
    assert dagg("learn", "--truth", truth, "-o", model, stdin=text).returncode == 0
    assert json_lines("backtest", "--truth", truth, stdin=text)[0]["questions"] == 3
    pooled = dagg("pool", "--model", model, "--format", "csv", stdin=text).stdout.splitlines()
    again = "\n".join([f"forecaster,{pooled[0]}", *(f"pool,{row}" for row in pooled[1:])])
    assert json_lines("pool", stdin=again)[0]["p"] == approx([1 / 3] * 3, abs=0.01)


@pytest.mark.parametrize(("no", "yes"), [("no", "yes"), ("FALSE", "True"), ("0", "1")])
def test_a_binary_event_does_not_flip_when_the_first_truth_is_no(table, no, yes):
    truth = table(f"question,outcome\nq1,{no}\nq2,{yes}\nq3,{yes}\n", "truth.csv")
    assert mean_brier(table(BINARY), truth) == approx(2 * (0.01 + 0.04 + 0.09) / 3)


def test_only_resolved_questions_are_scored_and_learned_from(table):
    forecasts = table("question,forecaster,probability\n" + "".join(f"q{n},ann,0.9\n" for n in range(100)))
    rows = [f"q{n},{'yes' * (n < 5)}\n" for n in range(50)]
    truth = table("".join(["question,outcome\n", *rows, "spare,no\n"]), "truth.csv")
    with pytest.warns(api.DaggWarning, match="left out 95 unresolved questions of 100"):
        assert api.learn(forecasts, truth).questions == 5
    assert mean_brier(forecasts, truth) == approx(0.02)


def test_the_latest_forecast_counts(table):
    rows = "q,ann,2026-01-10,0.9\nq,ann,2026-1-9,0.1\nq,bob,2026-01-01,0.5\n"
    assert api.pool(table("question,forecaster,time,probability\n" + rows))["q"]["yes"] == approx(0.7)


@pytest.mark.parametrize(
    "later",
    [
        "2026/1/5 1:00:00 PM GMT+1",
        "2026-01-05 12:01 pm",
        "2026-01-05T07:00-0500",
        "13/01/2026",
        "1/13/2026 0:00",
        "6.1.2026",
        '"Jan 6, 2026"',
        "06-Jan-2026",
    ],
)
def test_times_are_compared_in_any_form(table, later):
    rows = f"q,ann,{later},0.9\nq,ann,2026-01-05 11:59 UTC,0.1\nq,ann,2026-01-05 12:30 AM,0.2\nq,bob,NA,NA\n"
    assert api.pool(table("question,forecaster,time,probability\n" + rows))["q"]["yes"] == approx(0.9)


def test_an_outcome_that_nobody_filled_in_has_no_chance(table):
    forecasts = table("question,forecaster,p_a,p_b,p_c\nq,ann,.5,.5,\n")
    assert mean_brier(forecasts, table("question,outcome\nq,c\n", "truth.csv")) == approx(1.5)


def test_percentages_need_a_sign_or_the_option(table):
    path = table("question,forecaster,probability\nq,ann,70\nq,bob,1\n")
    assert api.pool(path, percent=True)["q"]["yes"] == approx(0.355)
    with pytest.raises(api.InputError, match=r"(?s)line 2.*percent=True"):
        api.pool(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG.replace("01,bob,c,0.2\n", ""), r'line 5, question "01", forecaster "bob": .*lacks "c"'),
        (LONG.replace("01,ann,c,0.2\n", ""), r'line 2, question "01", forecaster "ann": .*lacks "c"'),
        (LONG + "2,ann,b,0.25\n", r'(?s)line 11.*second probability for "b".*line 10'),
        ("question,forecaster,outcome,probability\nq,ann,yes,0.99\n", "sums to 0.99"),
        (LONG.replace("01,bob,b,0.1\n", "").replace("bob,a,0.7", "bob,a,0.79"), 'lacks "b"'),
        (BINARY + "q1,ann,0.1\n", "line 5.*second forecast"),
        (LONG.replace("0.7", "0.6"), 'forecaster "bob": the forecast sums to 0.9'),
        (LONG.replace("0.7", "-0.7"), "line 7, probability: -0.7 is not between 0 and 1"),
        (LONG.replace("0.7", "likely"), 'line 7, probability: "likely" is not a number'),
        (LONG.replace("0.7", "inf"), "line 7, probability"),
        (LONG.replace("0.7", "0,7"), "line 7: the row has 5 cells"),
        (LONG.replace("01,bob,a", "01,,a"), "line 7: the forecaster is blank"),
        (LONG.replace("outcome", "outcomes"), 'looks like "outcome"'),
        (LONG.replace("forecaster", "who"), "no line is a header"),
        ("question,forecaster,time,probability\nq,ann,01/02/2026,0.5\n", "the day or the month first"),
        ("question,forecaster,probability\n", "there are no forecasts"),
        ("", "it is empty"),
    ],
)
def test_a_bad_table_is_refused_at_its_place(table, text, message):
    with pytest.raises(api.InputError, match=message):
        api.pool(table(text))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("q1,no\nq2,yes\nq1,no\n", r'(?s)line 4: the question "q1" has a second truth.*line 2'),
        ("q1,maybe\n", 'line 2, outcome: "maybe" is not an outcome'),
        ("q9,no\n", "no truth is for a question"),
        ("q1,no\nQ2,yes\n", r'(?s)line 3: the question "Q2" looks like "q2".*line 3'),
        ("q1,\n", "no question is resolved"),
        ("q1,no\nQ1,yes\n", 'line 3: the question "Q1" looks like "q1"'),
    ],
)
def test_a_bad_truth_file_is_refused(table, rows, message):
    with pytest.raises(api.InputError, match=message):
        api.learn(table(BINARY), table("question,outcome\n" + rows, "truth.csv"))


@pytest.fixture
def hub(tmp_path):
    return shutil.copytree(ROOT / "examples/hub", tmp_path / "hub")


def test_a_hub_is_pooled_into_its_own_layout(hub):
    keys = ["reference_date", "target", "horizon", "target_end_date", "location", "output_type_id"]
    expected = {}
    for path in hub.glob("model-output/*/*.csv"):
        for row in csv.DictReader(path.read_text().splitlines()):
            if row["output_type"] == "pmf":
                key = tuple(row[name] for name in keys)
                expected[key] = expected.get(key, 0) + float(row["value"]) / 3
    rows = list(csv.DictReader(dagg("pool", hub, "--format", "csv").stdout.splitlines()))
    assert {tuple(row[name] for name in keys): float(row["value"]) for row in rows} == approx(expected)
    assert {row["output_type"] for row in rows} == {"pmf"}


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "csv"])
def test_typed_keys_match_text_keys(hub, suffix):
    before = dict(api.pool(hub))
    [path] = hub.glob("model-output/demo-seasonal/*.csv")
    kinds = {"location": pl.String, "horizon": pl.Float64, "reference_date": pl.Datetime}
    frame = pl.read_csv(path, schema_overrides=kinds, try_parse_dates=True)
    frame = frame.select(reversed(frame.columns))
    path.unlink()
    write_csv = partial(frame.write_csv, datetime_format="%F %T")
    {"parquet": frame.write_parquet, "arrow": frame.write_ipc, "csv": write_csv}[suffix](
        path.with_suffix(f".{suffix}")
    )
    assert dict(api.pool(hub)) == before
    assert api.pool(hub, where={"horizon": 1, "model_id": ["demo-trend", "demo-seasonal"]}).forecasters == [
        2,
        2,
    ]


def test_a_hub_takes_its_latest_truths(hub):
    path = hub / "target-data/oracle-output.csv"
    before = mean_brier(hub, None)
    oracle = pl.read_csv(path, infer_schema=False).with_columns(as_of=pl.lit("2026-03-01"))
    other = {"decrease": "stable", "stable": "increase", "increase": "decrease"}
    stale = oracle.with_columns(pl.col("output_type_id").replace(other), as_of=pl.lit("2026-02-01"))
    pl.concat([oracle, stale]).write_csv(path)
    assert mean_brier(hub, None) == before
    stale.write_csv(path)
    assert mean_brier(hub, None) != before


@pytest.mark.parametrize("spelling", ["Trend", "trend.", "\uff54rend"])
def test_a_hub_truth_that_nearly_matches_is_refused(hub, spelling):
    path = hub / "target-data/oracle-output.csv"
    path.write_text(path.read_text().replace("trend", spelling, 1), encoding="utf-8")
    with pytest.raises(api.InputError, match='is "trend" in the forecasts') as caught:
        mean_brier(hub, None)
    assert "line 2" in caught.value.place


def test_a_hub_file_is_not_overwritten(hub):
    [path] = hub.glob("model-output/demo-trend/*.csv")
    before = path.read_text()
    assert dagg("pool", hub, "-o", path).returncode == 2
    assert path.read_text() == before


@pytest.mark.parametrize("word", ["annulled", "Ambiguous", "VOIDED"])
def test_an_annulled_question_is_unresolved(table, word):
    truth = table(f"question,outcome\nq1,no\nq2,{word}\n", "truth.csv")
    assert mean_brier(table(BINARY), truth) == approx(0.02)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("q1,a,0.7\nq1,b,70\nq1,c,0.8\n", "line 2: the file mixes two scales"),
        ("q1,a,70\nq1,b,60\nq2,a,0.7\nq2,b,0.6\n", "line 4: the file mixes two scales"),
        ("q1,a,0.7\nq1,b,1\n", "no value without a % sign is above 1"),
        ("q1,a,0.7\nq1,b,70%\n", "no value without a % sign is above 1"),
    ],
)
def test_percent_is_refused_where_some_values_may_be_probabilities(table, rows, message):
    with pytest.raises(api.InputError, match=message):
        api.pool(table("question,forecaster,probability\n" + rows), percent=True)


def test_a_small_percentage_is_taken_where_the_file_vouches_for_it(table):
    for text in (
        "question,forecaster,probability\nq,a,0.5\nq,b,1.5\nr,a,70\n",
        "question,forecaster,probability\nq,a,0.5%\nq,b,1.5\n",
        "question,forecaster,p_yes,p_no\nq,a,0.5,99.5\nq,b,1.5,98.5\n",
    ):
        assert api.pool(table(text), percent=True)["q"]["yes"] == approx(0.01)


def test_an_outcome_for_each_row_is_refused_before_it_fills_the_memory():
    rows = {"question": ["q"] * 9900, "forecaster": range(9900), "outcome": range(9900), "p": [1] * 9900}
    with pytest.raises(api.InputError, match="limit of 10,000,000"):
        api.pool(rows)
