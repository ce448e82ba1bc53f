from fractions import Fraction

import numpy as np
import oracle
import pytest
from helpers import ROOT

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
