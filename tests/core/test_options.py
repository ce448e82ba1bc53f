"""An option is defined once, and reaches the help, the Python API and its messages from there."""

import inspect
import re
import typing

import numpy as np
import pytest
from helpers import dagg

import dirichlet_cli as api
from dirichlet_cli.core.job import in_keywords
from dirichlet_cli.forecasts import options as forecasts
from dirichlet_cli.society import options as society

WEATHER = "examples/weather.json"
MODELS = {
    "aggregate": society.AggregateOptions,
    "aggregate_all": society.AggregateOptions,
    "plot": society.AggregateOptions,
    "check": society.CheckOptions,
    "verify_truthful": society.VerifyOptions,
    "score": society.ScoreOptions,
    "simulate": society.SimulateOptions,
    "pool": forecasts.PoolOptions,
    "learn": forecasts.LearnOptions,
    "backtest": forecasts.BacktestOptions,
    "learning_curve": forecasts.CurveOptions,
    "sample_size": forecasts.SampleSizeOptions,
    "simulate_history": forecasts.HistoryOptions,
}


@pytest.mark.parametrize("name", MODELS)
def test_type_checkers_see_every_option_and_no_other(name):
    parameters = inspect.signature(getattr(api, name)).parameters
    [keywords] = typing.get_args(parameters["keywords"].annotation)
    options = set(MODELS[name].flags())
    assert set(keywords.__annotations__) <= options <= {*keywords.__annotations__, *parameters}


@pytest.mark.parametrize(
    ("command", "flag", "shown", "arguments"),
    [
        ("verify-truthful", "--up-to", "6", []),
        ("verify-truthful", "--deviations", "12", []),
        ("score", "--precision", "15", ["examples/weather.json", "--samples", "rain,sun"]),
        ("simulate", "--observations", "1-100", []),
        ("sample-size", "--delta", "0.05", ["-n", "4"]),
        ("pool", "--trim", "0.1", ["examples/panel.csv", "--method", "trimmed"]),
    ],
)
def test_the_help_shows_the_default_that_is_used(command, flag, shown, arguments):
    text = " ".join(dagg(command, "--help").stdout.split("Options:")[1].split())
    assert re.search(rf"{flag} \S+ (?:(?! --).)*By default {re.escape(shown)}\.", text)
    without, given = (
        dagg(command, *arguments, *more, "--format", "json", stdin=None) for more in ([], [flag, shown])
    )
    assert without.stdout
    assert without.stdout == given.stdout


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("pass --exact or --rounded-to N", "pass exact=True or rounded_to=N"),
        ("leave out --prior; `dagg check` lists them", "leave out `prior`; check() lists them"),
        ("as in --prior 1, or", "as in prior=1, or"),
        ('or pass --ignore "a --exact"', 'or pass ignore="a --exact"'),
        ('the type "--exact" is wrong', 'the type "--exact" is wrong'),
        ("in/--exact.csv, line 2", "in/--exact.csv, line 2"),
    ],
)
def test_a_message_names_an_option_as_its_caller_would(message, expected):
    assert in_keywords(message, society.ScanOptions) == expected


def test_faults_speak_of_keywords_to_python_callers():
    with pytest.raises(api.InputError, match="prior=1") as raised:
        api.aggregate({"types": [{"p": ["1/2", "1/2"], "b": "2/3"}]})
    assert "--" not in str(raised.value)
    with pytest.raises(api.InputError) as raised:
        api.aggregate("examples/votes.csv", rounded_to=-1)
    assert raised.value.place == "rounded_to"
    with pytest.raises(TypeError, match="rounded"):
        api.aggregate("examples/votes.csv", rounded=2)


@pytest.mark.parametrize(
    ("call", "place"),
    [
        (lambda: api.aggregate(WEATHER, prior=[1, 2, 3]), f"{WEATHER}, prior"),
        (lambda: api.score(WEATHER, ["rain", "sun"], rule=["brier"]), "rule"),
        (lambda: api.aggregate(WEATHER, ignore=3), "ignore"),
        (lambda: api.aggregate({"prior": 1, "types": [{"p": [1, 0], "b": "x"}]}), "types[0], b"),
        (lambda: api.pool("examples/panel.csv", where={"forecaster": []}), "where"),
    ],
)
def test_a_wrong_argument_is_named(call, place):
    with pytest.raises(api.InputError) as raised:
        call()
    assert raised.value.place == place


def test_values_from_numpy_count_as_they_would_in_python():
    assert api.aggregate(WEATHER, exact=np.False_, relaxed=True).status == "relaxed"
    rows = {"question": ["q", "q"], "forecaster": ["a", "b"], "probability": [0.75, 0.25]}
    assert api.pool(rows, where={"forecaster": np.array(["a"])})["q"]["yes"] == 0.75
