"""Certified recovery from rounded decimals."""

import os
import random
from fractions import Fraction
from functools import cache

import numpy as np
import oracle
import pytest
from helpers import fault_of, recover, result_of, run

from dirichlet_cli.core.errors import UnreachableError

PRIOR = [1] * 4


def panel(fewest, most, seed=0):
    rng = np.random.default_rng(seed)
    return rng.multinomial(rng.integers(fewest, most + 1, 200), rng.dirichlet([3] * 4)).tolist()


def printed(form):
    return lambda value: form % float(value)


@pytest.mark.parametrize("form", ["%r", "%.15g", "%.18e", "%.10f", "%.9f", "%f", "%g"])
def test_what_programs_print_is_recovered_by_default(form, large):
    all_counts = panel(0, 1000)
    result = result_of(oracle.society_csv(all_counts, PRIOR, printed(form)), large, block=4000)
    assert (result.status, list(result.q)) == ("recovered", oracle.pooled(all_counts, PRIOR))


def test_bare_json_decimals_and_single_precision_are_recovered(large):
    all_counts = panel(0, 300)
    for write in (float, lambda value: float(str(np.float32(float(value))))):
        result = result_of(oracle.society_json(all_counts, PRIOR, write), large, block=4000)
        assert list(result.q) == oracle.pooled(all_counts, PRIOR)


@pytest.mark.parametrize(("places", "widest"), [(2, 0.15), (3, 0.12), (4, 0.01)])
def test_short_decimals_are_refused_unless_declared_and_then_bounded(places, widest):
    all_counts = panel(500, 1000)
    text = oracle.society_csv(all_counts, PRIOR, printed(f"%.{places}f"))
    assert f"--rounded-to {places}" in str(fault_of(text))
    result = result_of(text, rounded_to=places)
    bounds = result.q_bounds or [(share, share) for share in result.q]
    for (low, high), truth in zip(bounds, oracle.pooled(all_counts, PRIOR), strict=True):
        assert low <= truth <= high < low + widest


def test_exact_forbids_it_and_exact_decimals_stay_exact(large):
    assert isinstance(fault_of("p1,p2,b\n0.8,0.2,0.709091\n", large, prior=1, exact=True), UnreachableError)
    text = "p1,p2,b\n0.500000,0.500000,0.600000\n"
    assert result_of(text, large, prior=1).status == "exact"


def test_precision_belongs_to_the_whole_file_wherever_it_shows(large):
    all_counts = [[1, 1]] * 30 + [[3, 0], [2, 0]] * 10 + [[10, 5]]
    text = oracle.society_csv(all_counts, [1, 1], printed("%r"))
    lines = text.splitlines(keepends=True)
    for ordered in (text, "".join(lines[:2] + lines[:1:-1])):
        result = result_of(ordered, large, block=40)
        assert (list(result.q), result.summary.precision.p) == (
            oracle.pooled(all_counts, [1, 1]),
            Fraction(1, 10**13),
        )


def test_a_question_of_fractions_stays_exact_beside_a_rounded_one(large):
    done = run("question,p1,p2,b\na,4/5,1/5,39/55\nb,0.800000,0.200000,0.709091\n", large, prior=1)
    assert [result.status for result in done.results] == ["exact", "recovered"]


def test_an_unreachable_rounded_report_is_told_the_precision(large):
    fault = fault_of("p1,p2,b\n0.812345,0.187655,0.709091\n", large, prior=1)
    assert "±1e-06 in p and ±1e-06 in b, from the digits that the file shows" in str(fault)


def test_bounds_hold_under_a_cap():
    all_counts = [[600, 150], [3, 9], [40, 80]]
    result = result_of(oracle.society_csv(all_counts, [1, 1], printed("%.2f")), rounded_to=2, cap=50)
    capped = [[count * min(Fraction(50, sum(counts)), 1) for count in counts] for counts in all_counts]
    for (low, high), truth in zip(result.q_bounds, oracle.pooled(capped, [1, 1]), strict=True):
        assert low <= truth <= high < low + 0.1


SEARCHED = {2: 150, 3: 36}


@cache
def every_report(prior):
    counts = [c for total in range(SEARCHED[len(prior)] + 1) for c in oracle.compositions(total, len(prior))]
    reports = [(*p, b) for p, b in (oracle.report(each, prior) for each in counts)]
    return counts, reports, np.array(reports, float)


def brute_force(prior, texts, places):
    counts, reports, floats = every_report(prior)
    errors = [Fraction(0) if "/" in text else Fraction(1, 2 * 10**places) for text in texts]
    values = oracle.fractions(texts)
    near = np.flatnonzero((np.abs(floats - np.array(values, float)) <= float(max(errors)) + 1e-9).all(axis=1))
    return [
        counts[i]
        for i in near
        if all(abs(a - v) <= e for a, v, e in zip(reports[i], values, errors, strict=True))
    ]


def random_report(rng, prior, places):
    p, b = oracle.report([rng.randrange(rng.choice([3, 6, 12])) for _ in prior], prior)
    noise = rng.choice([0, 0, 0, 1])
    return [
        f"{value.numerator}/{value.denominator}"
        if rng.random() < 0.1
        else f"{abs(float(value) + noise * rng.randint(-1, 1) / 10**places):.{places}f}"
        for value in (*p, b)
    ]


def assert_encloses_every_q(bounds, fits, prior, agents):
    # qᵢ ≥ low is linear in the counts once the denominator is cleared, so each type's worst fit is its own.
    for index, (low, high) in enumerate(bounds):
        for end, sign in ((Fraction(str(low)), 1), (Fraction(str(high)), -1)):
            top, bottom = end.numerator, end.denominator
            worst = [min(own, key=lambda c: sign * (c[index] * bottom - top * sum(c))) for own in fits]
            assert sign * (oracle.pooled(worst, prior, agents)[index] - end) >= 0


def test_against_brute_force():
    """Set DAGG_CASES for a longer run."""
    rng, seen = random.Random(4), dict.fromkeys(["pinned", "bounded", "unreachable"], 0)
    half, third = Fraction(1, 2), Fraction(1, 3)
    for _ in range(int(os.environ.get("DAGG_CASES", 300))):
        prior = rng.choice([(1, 1), (half, half), (2, third), (1, 1, 1), (half, 1, third)])
        places, large = rng.choice([1, 2, 2, 3, 4]), rng.random() < 0.3
        rows = [random_report(rng, prior, places) for _ in range(rng.choice([1, 2]))]
        agents = [rng.choice([1, 3, half]) for _ in rows]
        header = ",".join(["agents", *(f"p{i + 1}" for i in range(len(prior))), "b"])
        text = "\n".join(
            [header, *(",".join([str(many), *row]) for many, row in zip(agents, rows, strict=True))]
        )
        fits = [brute_force(prior, row, places) for row in rows]
        options = {"prior": prior, "rounded_to": places}
        done = run(text, large, **options)
        if done.faults:
            assert not all(fits), text
            seen["unreachable"] += 1
            continue
        for member, own, row in zip(
            result_of(text, large, job=recover, **options).types, fits, rows, strict=True
        ):
            if member.counts is not None:
                # Counts past the brute force's range must at least fit.
                p, b = oracle.report(list(map(int, member.counts)), prior)
                assert (
                    max(abs(a - v) for a, v in zip([*p, b], oracle.fractions(row), strict=True))
                    * 2
                    * 10**places
                    <= 1
                )
                assert own == ([member.counts] if member.most <= SEARCHED[len(prior)] else []), text
            assert all(
                member.fewest <= sum(c) and (member.most is None or sum(c) <= member.most) for c in own
            ), text
        [result] = done.results
        seen["pinned" if result.q else "bounded"] += 1
        bounds = result.q_bounds or [(share, share) for share in result.q]
        if all(fits):
            assert_encloses_every_q(bounds, fits, prior, agents)
    print(seen)
    assert min(seen.values()) > 20
