"""The screen may pass only what the engine accepts, with the same counts."""

import random
from fractions import Fraction

import numpy as np
import oracle
import pytest
from gmpy2 import mpq
from helpers import in_bulk

from dirichlet_cli.core.numbers import parse
from dirichlet_cli.society.engine.precision import Precision
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Evidence, Prior
from dirichlet_cli.society.screen.proofs import Prover, _same_ratio


def passed(rows, prior_values, precision=None, relaxed=False, cap=None):
    """The share of the rows that the screen passes, after holding each to the engine."""
    prior, width, reading = Prior(map(mpq, prior_values)), len(rows[0]), Reading(precision, relaxed)
    cells = in_bulk([cell for row in rows for cell in row])[np.arange(len(rows) * width).reshape(-1, width).T]
    proof = Prover(prior).recovered(cells[:-1], cells[-1], reading)
    counts, divisors, proved, rounded = proof.capped(cap)[0]
    for index in np.flatnonzero(proved):
        *p, b = map(parse, rows[index])
        expected = reading.evidence(p, b, prior)
        found = Evidence(counts[:, index].tolist(), int(divisors[index]))
        assert found.counts == (expected.capped(cap) if cap else expected).counts, rows[index]
        assert rounded[index] != reading.is_exact(p, b, prior), rows[index]
    return proved.mean()


def honest(rng, prior, most):
    p, b = oracle.report([rng.randrange(most) for _ in prior], prior)
    return [*p, b]


PRIORS = [[1, 1], [1, 2, 3], [Fraction(1, 2)] * 4, [Fraction(1, 3), Fraction(5, 7), Fraction(1, 1000)]]


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("most", [3, 1000, 3000])
def test_it_passes_honest_reports(prior, most):
    rng = random.Random(most)
    assert passed([list(map(str, honest(rng, prior, most))) for _ in range(200)], prior) == 1


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("most", [5, 10**7, 2**26, 2**30, 2**31, 2**32])
def test_it_is_not_fooled_near_the_edges_of_64_bits(prior, most):
    rng = random.Random(most)
    rows = []
    for _ in range(1500):
        terms = [[value.numerator, value.denominator] for value in honest(rng, prior, most)]
        pair = rng.choice(terms)
        factor = rng.choice(
            [1, max(2 ** rng.choice([32, 63, 64]) // pair[1], 1), max(10**19 // pair[1] - 1, 1)]
        )
        pair[:] = [term * factor for term in pair]
        pair[rng.randrange(2)] += rng.choice([0, 1, 2**32, 2**62, 2**63, 2**64])
        rows.append([f"{top}/{bottom}" for top, bottom in terms])
    assert passed(rows, prior) < 0.3


def test_products_that_agree_only_modulo_two_to_the_64_prove_nothing():
    rng = random.Random(2)
    for _ in range(2000):
        other_top, other_bottom = rng.getrandbits(rng.randrange(2, 63)) | 1, rng.getrandbits(62) | 1
        bottom = rng.getrandbits(63) | 1
        top = other_top * bottom * pow(other_bottom, -1, 2**64) % 2**64
        [same] = _same_ratio(
            *(np.array([term], np.uint64) for term in (top, bottom, other_top, other_bottom))
        )
        assert not same or top * other_bottom == other_top * bottom


def test_an_impostor_that_floats_cannot_tell_from_the_truth_is_not_passed():
    # b is a neighbouring fraction of the honest one: they differ by about 10⁻³², far below a double's grain.
    p, b = oracle.report([4_000_000, 3_000_001], [1, 1])
    bottom = -pow(b.numerator, -1, b.denominator) % b.denominator + 10**4 * b.denominator
    impostor = Fraction((b.numerator * bottom + 1) // b.denominator, bottom)
    assert float(impostor) == float(b)
    assert passed([[*map(str, p), str(b)], [*map(str, p), str(impostor)]], [1, 1]) == 0.5


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize(
    ("places", "most", "least_passed"), [(2, 4, 0.1), (3, 12, 0.1), (6, 200, 0.9), (13, 10**4, 0.8)]
)
def test_rounded_reports(prior, places, most, least_passed):
    rng = random.Random(places)

    def written(value, noise):
        return (
            str(value)
            if rng.random() < 0.1
            else f"{abs(float(value) + noise * rng.randint(-1, 1) / 10**places):.{places}f}"
        )

    unit = mpq(1, 10**places)
    for precision in (
        Precision.declared(places),
        Precision(unit, unit),
        Precision(unit, unit, keeps_zeros=True),
    ):
        clean, noisy = (
            [[written(v, noise) for v in honest(rng, prior, most)] for _ in range(300)] for noise in (0, 1)
        )
        assert passed(clean, prior, precision) >= least_passed
        assert passed(noisy, prior, precision) < 1


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("cap", [None, mpq(7, 2), mpq(10**12, 10**11 + 3), mpq(10**30 + 1, 10**29)])
@pytest.mark.parametrize("places", [1, 2, 4, 5, 6, 9, 19])
def test_stated_beliefs_and_caps(prior, cap, places):
    rng = random.Random(places)

    def written(value):
        value = abs(float(value) + rng.choice([0, 0, 0, 0.004, -0.01, 0.02, 0.5]) * (rng.random() < 0.3))
        return rng.choice([f"{value:.{places}f}"] * 8 + [f"{value:.0%}", f"{round(12 * value)}/12"])

    rows = [list(map(written, honest(rng, prior, 9))) for _ in range(400)]
    share = passed(rows, prior, relaxed=True, cap=cap)
    assert share < 0.95
    assert share > 0.2 or places not in (2, 4) or cap
