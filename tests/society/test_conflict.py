"""The test of whether the types drew from one θ."""

import itertools
import runpy
import statistics
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from gmpy2 import mpq, mpz

import dirichlet_cli as api
from dirichlet_cli.society.engine.conflict import conflict_of
from dirichlet_cli.society.engine.pearson import moments
from dirichlet_cli.society.engine.recovery import Evidence
from dirichlet_cli.society.engine.roster import Roster
from dirichlet_cli.society.engine.tally import Entry

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "conflict.py"))


def conflict(*counts, weights=None, divisor=1):
    weighted = zip(counts, weights or [1] * len(counts), strict=True)
    return conflict_of(
        Roster(
            [
                Entry(at, f"t{at}", mpq(weight), Evidence(list(map(mpz, seen)), divisor))
                for at, (seen, weight) in enumerate(weighted)
            ]
        )
    )


@pytest.mark.parametrize("n", [1, 2])
@pytest.mark.parametrize("weights", [(1, 1), ("1/2", "1/2"), ("1/1000", "1/1000"), (50, 50)])
def test_two_experts_at_10_and_90_percent_conflict(n, weights):
    assert conflict((n, 9 * n), (9 * n, n), weights=weights).is_raised


def test_the_dispersion_is_x2_over_its_degrees_of_freedom():
    found = conflict((1, 9, 0), (9, 1, 0), (0, 0, 0))
    assert found.dispersion == 12.8
    assert found.most == ((0, "t0", 0.5, 1, 0.9, 0.5, (1, 9, 0)), (1, "t1", 0.5, 0, 0.9, 0.5, (9, 1, 0)))
    assert found.widened([mpq(64), mpq(128)]) == [5, 10]
    assert conflict((4, 6), (6, 4)).widened([mpq(11), mpq(11)]) == [11, 11]


@pytest.mark.parametrize("counts", [[(1, 2)], [(1, 2), (0, 0)], [(0, 0), (0, 0)], [(5, 2), (-1, 9)]])
def test_there_may_be_nothing_to_test(counts):
    assert conflict(*counts) is None


@pytest.mark.parametrize("counts", [[(3, 0), (9, 0)], [(1, 2), (10, 20)], [(1, 0), (0, 1)] * 50])
def test_counts_that_cannot_show_a_conflict(counts):
    assert conflict(*counts).p_value == 1


def test_a_type_of_next_to_no_mass_raises_nothing():
    assert not conflict((50, 50), (50, 50), (100, 0), weights=(1, 1, "1/1000000")).is_raised


def test_a_rare_outcome_hides_no_conflict_over_the_others():
    assert conflict((400, 600, 0), (600, 400, 1), (500, 500, 0), (1, 0, 0)).is_raised


def test_fractional_counts():
    assert conflict((199, 1799, 2), (1799, 199, 2), divisor=100).is_raised
    assert not conflict((1, 9), (9, 1), divisor=10**500).is_raised


def test_a_plot_names_the_types_that_stand_out(tmp_path):
    seen = {"Ann": [50, 50], "Bob": [52, 48], "Cem": [49, 51], "Dee": [95, 5]}
    types = [api.report(counts, 1, name=name) for name, counts in seen.items()]
    for some, named in (types, ["Dee"]), (types[:3], []):
        api.plot({"prior": 1, "types": some}, path := tmp_path / "q.svg")
        assert [name for name in seen if f">{name}<" in path.read_text()] == named


@pytest.mark.parametrize("power", [5, 8, 200, 2000])
def test_astronomical_counts(power):
    root = 10**power
    n = root * root
    assert conflict((n + root, n - root), (n - root, n + root)).dispersion == 4
    apart = conflict((n, 9 * n), (9 * n, n), weights=(n, n))
    assert apart.p_value == 0
    assert apart.widened([mpq(32 * n)]) == [5]


@pytest.mark.parametrize(("sizes", "totals"), [((1, 2, 4), (1, 3, 3)), ((3, 3), (2, 4)), ((1, 5), (1, 1, 4))])
def test_the_moments_are_those_of_every_deal(sizes, totals):
    owners = [owner for owner, size in enumerate(sizes) for _ in range(size)]
    seen = [outcome for outcome, total in enumerate(totals) for _ in range(total)]
    values = []
    for deal in set(itertools.permutations(seen)):
        cells = list(zip(owners, deal, strict=True))
        ratios = (Fraction(cells.count((i, j)) ** 2, sizes[i] * totals[j]) for i, j in set(cells))
        values.append(len(seen) * (sum(ratios) - 1))
    mean, variance = moments(np.array(sizes, float), np.ones(len(sizes)), np.array(totals, float))
    assert float(mean) == pytest.approx(statistics.mean(values))
    assert float(variance) == pytest.approx(statistics.pvariance(values))


@pytest.mark.parametrize("name", BENCHMARK["SHAPES"])
def test_honest_societies_seldom_raise_it(name):
    assert BENCHMARK["false_alarms"](BENCHMARK["SHAPES"][name], 500) <= 0.025


@pytest.mark.parametrize("name", BENCHMARK["SHAPES"])
def test_neither_the_order_of_types_nor_their_storage_matters(name):
    roster = BENCHMARK["honest"](BENCHMARK["SHAPES"][name], np.random.default_rng(1))
    mixed = Roster(list(roster.block[::2].entries())[::-1], roster.block[1::2])
    one, other = conflict_of(roster), conflict_of(mixed)
    assert (one.p_value, one.dispersion) == (other.p_value, other.dispersion)
    assert [each.share for each in one.most] == [each.share for each in other.most]
