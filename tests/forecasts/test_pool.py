"""The fixed pools, against their definitions and against published values."""

import random

import forecast_oracle as oracle
import pytest
from helpers import dagg, json_lines
from hypothesis import given, strategies as st
from pytest import approx  # noqa: PT013

import dirichlet_cli as api

pytestmark = pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")

METHODS = ["mean", "median", "trimmed", "geometric", "neyman"]


def binary(chances):
    return [
        {"question": "q", "forecaster": f"f{number}", "time": number, "probability": chance}
        for number, chance in enumerate(chances)
    ]


def wide(*forecasts):
    return [
        {"question": "q", "forecaster": f"f{number}", "p_a": a, "p_b": b, "p_c": c}
        for number, (a, b, c) in enumerate(forecasts)
    ]


@pytest.mark.parametrize(
    ("chances", "options", "expected"),
    [
        ([0.8, 0.7, 0.6], {"recency": True}, 0.6764978623),
        ([0.1] * 5 + [0.2] * 5 + [0.4] * 5 + [0.5, 0.5, 0.8, 0.9, 1], {"method": "trimmed"}, 0.31875),
        ([0.7, 0.2, 0.1], {"method": "geometric"}, 0.2865756831),
        ([0.7, 0.2, 0.1], {"method": "neyman"}, 0.2157015640),
        ([0.8, 0.6], {"method": "bayes", "base_rate": "0.5"}, 6 / 7),
        ([0.8, 0.6], {"method": "bayes", "base_rate": "0.25"}, 18 / 19),
        ([0.0001] * 6, {"method": "bayes", "base_rate": "0.0001"}, 0.0001),
        ([0.8, 0.2], {"weights": {"f0": 3, "f1": 1}}, 0.65),
        ([0.8, 0.2], {"weights": {"forecaster": ["f1", "f0"], "weight": [1, 3]}}, 0.65),
        ([0.1, 0.2, 0.9], {"method": "median", "weights": {"f0": 0.1, "f1": 0.2, "f2": 0.3}}, 0.55),
        ([0.8, 0], {"method": "geometric", "floor": 0, "weights": {"f0": 1, "f1": 0}}, 0.8),
    ],
)
def test_known_values(chances, options, expected):
    assert api.pool(binary(chances), **options)["q"]["yes"] == approx(expected, abs=1e-10)


def test_the_median_is_rescaled():
    pooled = api.pool(wide((0.6, 0.15, 0.25), (0.6, 0.25, 0.15), (0.4, 0.35, 0.25)), "median")
    assert pooled["q"] == approx({"a": 6 / 11, "b": 5 / 22, "c": 5 / 22})


@pytest.mark.parametrize("options", [{"method": "median"}, {"method": "trimmed", "trim": "0.4"}])
def test_the_middle_of_one_hot_forecasts_sums_to_one(options):
    pooled = api.pool(wide((1, 0, 0), (0, 1, 0), (0, 0, 1)), **options)
    assert pooled["q"] == approx(dict.fromkeys("abc", 1 / 3))


def test_zeros_under_a_logarithm_are_floored_or_veto():
    assert api.pool(binary([0, 0, 0, 0.9]), "geometric")["q"]["yes"] == approx(0.00965, abs=1e-5)
    assert api.pool(binary([0, 0, 0, 0.9]), "geometric", floor=0)["q"]["yes"] == 0
    assert api.pool(binary([0, 1]), "geometric")["q"]["yes"] == approx(0.5)
    with pytest.raises(api.InputError, match=r'question "q".*veto'):
        api.pool(binary([0, 1]), "geometric", floor=0)
    with pytest.warns(api.DaggWarning, match="raised 2 probabilities"):
        api.pool(binary([0, 1]), "geometric")


def test_thousands_of_forecasts_do_not_underflow():
    assert api.pool(binary([0.01, 0.99] * 2000 + [0.75]), "bayes", base_rate=0.5)["q"]["yes"] == approx(0.75)


@given(st.randoms(use_true_random=True), st.sampled_from(METHODS))
def test_pools_match_their_definitions_in_any_order_of_rows(rng, method):
    questions = {}
    for question in range(rng.randint(1, 5)):
        outcomes = rng.sample("abcde", rng.randint(2, 5))
        questions[f"q{question}"] = {
            f"f{who}": oracle.rescaled({o: rng.choice([0, 1, 2, 7]) + (o == outcomes[0]) for o in outcomes})
            for who in rng.sample(range(30), rng.randint(1, 22))
        }
    rows = [
        {"question": question, "forecaster": who, "outcome": outcome, "probability": share}
        for question, forecasts in questions.items()
        for who, forecast in forecasts.items()
        for outcome, share in forecast.items()
    ]
    pooled = api.pool(rows, method)
    for question, forecasts in questions.items():
        assert pooled[question] == approx(getattr(oracle, method)(list(forecasts.values())), abs=1e-12)
    rng.shuffle(rows)
    assert dict(api.pool(rows, method)) == dict(pooled)


def test_ties_do_not_depend_on_the_order_of_rows():
    rows = [row | {"time": row["time"] // 2} for row in binary([0.1, 0.9, 0.5, 0.2])]
    for method in ("mean", "median", "geometric"):
        orders = (random.Random(seed).sample(rows, 4) for seed in range(12))
        assert len({api.pool(order, method, recency=True)["q"]["yes"] for order in orders}) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "neyman", "recency": True}, "recency: it does not apply to neyman"),
        ({"method": "trimmed", "weights": {"f0": 1}}, "weights: it does not apply"),
        ({"method": "trimmed", "trim": "0.5"}, "trim: 0.5 is out of range"),
        ({"method": "bayes"}, "needs the base rate"),
        ({"method": "auto"}, "must be learned first"),
        ({"weights": {"f0": 1}}, 'no weight for "f1"'),
        ({"weights": {"f0": 0, "f1": 0}}, "have a weight of 0"),
        ({"weights": {"f0": -1, "f1": 2}}, "-1 is negative"),
    ],
)
def test_options_that_cannot_hold_are_refused(options, message):
    with pytest.raises(api.InputError, match=message):
        api.pool(binary([0.2, 0.4]), **options)


def test_the_command_pools_a_pipe_and_keeps_labels_as_text():
    text = "question,forecaster,probability\n=cmd(),a,0.25\n=cmd(),b,75%\n[bold]x\x1b,a,1\n"
    assert dagg("pool", "--format", "csv", stdin=text).stdout.splitlines() == [
        "question,outcome,probability",
        "'=cmd(),yes,0.5",
        "'=cmd(),no,0.5",
        "[bold]x\\x1b,yes,1.0",
        "[bold]x\\x1b,no,0.0",
    ]
    assert "[bold]x\\x1b" in dagg("pool", stdin=text).stdout
    assert json_lines("pool", stdin=text)[0] == {
        "question": "=cmd()",
        "outcomes": ["yes", "no"],
        "p": [0.5, 0.5],
        "forecasters": 2,
        "method": "mean",
    }
