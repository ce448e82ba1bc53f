from fractions import Fraction

import gmpy2
import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import ROOT
from pydantic import ValidationError

import dirichlet_cli as dagg


def test_a_built_society_and_a_dictionary_give_the_same():
    types = [dagg.report(counts, prior="1/2") for counts in ([7, 1], np.array([0, 8]))]
    society = dagg.Society(prior=Fraction(1, 2), types=types)
    expected = oracle.pooled([[7, 1], [0, 8]], [Fraction(1, 2)] * 2)
    assert list(dagg.aggregate(society).q) == list(dagg.aggregate(society.model_dump()).q) == expected
    assert [member.counts for member in dagg.recover(society).types] == [(7, 1), (0, 8)]


def test_loading_keeps_how_numbers_were_written(tmp_path):
    path = tmp_path / "rounded.csv"
    path.write_text("mass,p1,p2,b\n0.333333,0.800000,0.200000,0.709091\n0.666666,1/10,9/10,46/55\n")
    with pytest.warns(dagg.DaggWarning, match="masses sum"):
        result = dagg.aggregate(dagg.load(path), prior=1, scale=3)
    assert (result.status, list(result.q)) == ("recovered", oracle.pooled([[7, 1], [0, 8]], [1, 1], [1, 2]))


def test_floats_are_rounded_reports_but_never_priors():
    society = {"types": [{"p": np.array([2, 1]) / 3, "b": 2 / 3}]}
    assert dagg.recover(society, prior=1).types[0].counts == (1, 0)
    with pytest.raises(dagg.InputError, match="not exact"):
        dagg.aggregate(society, prior=1 / 3)


def test_faults_are_raised_and_questions_need_the_plural():
    with pytest.raises(dagg.UnreachableError, match="radar"):
        dagg.aggregate(ROOT / "examples/unreachable.json")
    with pytest.raises(dagg.InputError, match="aggregate_all"):
        dagg.aggregate(ROOT / "examples/votes.csv")
    assert [society.question for society in dagg.load_all(ROOT / "examples/votes.csv")] == [
        "library",
        "bypass",
    ]


def test_every_public_name_loads():
    assert all(getattr(dagg, name).__doc__ for name in dagg.__all__)


def test_a_pandas_series_counts_by_its_labels():
    first, second = pd.Series({"yes": 7, "no": 1}), pd.Series({"no": 7, "yes": 1})
    types = [dagg.report(counts, prior=1) for counts in (first, second)]
    assert dagg.aggregate({"prior": 1, "types": types}).q == (Fraction(1, 2), Fraction(1, 2))
    prior = pd.Series({"no": 1, "yes": 2})
    sent = dagg.report(first, prior)
    assert (sent.p["yes"], dagg.report(pd.Series([7, 1]), [2, 1]).p[0]) == (Fraction(9, 11), Fraction(9, 11))
    society = {"outcomes": ["no", "yes"], "types": [{"p": pd.Series(sent.p), "b": sent.b}]}
    assert dagg.recover(society, prior=prior).types[0].counts == (1, 7)
    [verdict] = dagg.verify_truthful(society, prior=prior, p=pd.Series(sent.p), b=sent.b)
    assert verdict.deviations == 0
    rows = {"question": "qq", "forecaster": "ab", "probability": [0.8, 0.6]}
    rows = {name: list(cells) for name, cells in rows.items()}
    assert dagg.pool(rows, "bayes", base_rate=pd.Series({"yes": 0.25, "no": 0.75}))["q"][
        "yes"
    ] == pytest.approx(18 / 19)
    with pytest.raises(dagg.InputError, match="is repeated"):
        dagg.report(pd.Series([1, 2, 3], ["a", "b", "a"]), 1)


def test_the_callers_gmpy2_context_has_no_effect():
    society = {"prior": 1, "types": [dagg.report([3 * 10**14, 10**14 + 7], 1)]}

    def results():
        [verdict] = dagg.verify_truthful(society)
        needs = [str(int(need.questions)) for need in dagg.sample_size(10)]
        return dagg.aggregate(society, interval=0.9).intervals, verdict.smallest, verdict.stake, needs

    with gmpy2.context(precision=5, round=gmpy2.RoundDown, emax=20):
        hampered = results()
    assert hampered == results()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"prior": [1, 1, 1]}, "prior"),
        ({"prior": {"a": 1, "c": 1}, "outcomes": ["a", "b"]}, "prior"),
        ({"outcomes": ["a", "b", "c"]}, r"types\[0\], p"),
        ({"types": [{"p": [0.5, 0.5], "b": 0.6}, {"p": [0.5, 0.25, 0.25], "b": 0.6}]}, r"types\[1\], p"),
        ({"types": [{"p": [0.5, 0.5], "b": 9}]}, "9 is not a probability"),
    ],
)
def test_a_society_is_checked_when_it_is_made(changes, expected):
    sound = {"prior": 1, "types": [{"p": ["1/2", "1/2"], "b": "2/3"}]}
    assert dagg.aggregate(dagg.Society(**sound)).q == (0.5, 0.5)
    with pytest.raises(ValidationError, match=expected):
        dagg.Society(**sound | changes)
