"""Truthfulness and scores, against the `decimal` module."""

import json
import os
import pty
import subprocess
import sys
from decimal import Context, Decimal, localcontext
from fractions import Fraction

import oracle
import pytest
from gmpy2 import mpz
from helpers import dagg, json_lines, path_for
from hypothesis import example, given, settings, strategies as st

import dirichlet_cli as api
from dirichlet_cli.core.numbers import significant
from dirichlet_cli.society.engine.rules import RULES

WEATHER = "examples/weather.json"
PRIORS = st.sampled_from([[1, 1], [Fraction(1, 2)] * 3, [2, Fraction(1, 3), 5]])


@pytest.fixture(autouse=True, scope="module")
def _many_digits():
    with localcontext(prec=200):
        yield


def to_digits(value, digits=15):
    return Context(prec=digits).plus(value)


@st.composite
def societies(draw):
    prior = draw(PRIORS)
    counts = st.lists(
        st.integers(0, draw(st.sampled_from([2, 100, 10**30]))), min_size=len(prior), max_size=len(prior)
    )
    return draw(st.lists(counts, min_size=1, max_size=4)), prior


def as_society(all_counts, prior):
    return json.loads(oracle.society_json(all_counts, prior))


def test_bare_it_checks_every_small_type_at_a_terminal_and_on_the_null_device():
    [line] = json_lines("verify-truthful", stdin=None)
    assert (line["truthful"], line["types"], line["counterexample"]) == (True, 84, None)
    leader, terminal = pty.openpty()
    done = subprocess.run(
        [sys.executable, "-m", "dirichlet_cli", "verify-truthful"], stdin=terminal, capture_output=True
    )
    os.close(leader)
    os.close(terminal)
    assert done.returncode == 0
    assert b"all 84 reachable types with at most 6 observations" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--up-to", 10**6],
        ["--up-to", 2, "--type", "x"],
        [WEATHER, "--deviations", 10001],
        [WEATHER, "--p", "1,0"],
    ],
)
def test_an_empty_pipe_and_bad_options_are_errors(arguments):
    done = dagg("verify-truthful", *arguments)
    assert (done.returncode, done.stderr[:6]) == (2, "error:")


@settings(max_examples=40)
@given(societies(), st.sampled_from(["two-sample", "brier"]))
@example(([[10**30, 0], [5 * 10**29, 5 * 10**29]], [1, 1]), "two-sample")
def test_truthful_rules_pass_and_the_smallest_regret_is_the_formulas(society, rule):
    all_counts, prior = society
    [verdict] = api.verify_truthful(as_society(all_counts * 2, prior), rule=rule)
    neighbours = [
        (counts, [count + change * (i == j) for j, count in enumerate(counts)])
        for counts in all_counts
        for i in range(len(prior))
        for change in (1, -1)
        if counts[i] + change >= 0
    ]
    smallest = min(
        oracle.regret(rule, oracle.report(own, prior), oracle.report(lie, prior)) for own, lie in neighbours
    )
    assert verdict.truthful
    assert abs(Decimal(verdict.smallest.regret) / smallest - 1) < 1e-14
    assert abs(Decimal(verdict.stake) * smallest - 1) < 1e-5
    honest = oracle.expected_score(rule, all_counts[0], prior, *oracle.report(all_counts[0], prior))
    assert Decimal(verdict.types[0].honest_score) == to_digits(honest)


@settings(max_examples=40)
@given(societies(), st.sampled_from(["two-sample", "brier"]), st.randoms(use_true_random=False))
def test_the_price_of_a_misreport_is_the_closed_formulas(society, rule, rng):
    all_counts, prior = society
    shares = [rng.randint(1, 1000) for _ in prior]
    r, d = [Fraction(share, sum(shares)) for share in shares], Fraction(rng.randint(0, 997), 997)
    [verdict] = api.verify_truthful(as_society(all_counts, prior), rule=rule, p=r, b=d)
    for counts, found in zip(all_counts, verdict.types, strict=True):
        assert Decimal(found.cheapest.regret) == to_digits(
            oracle.regret(rule, oracle.report(counts, prior), (r, d))
        )


def test_pricing_through_the_command():
    [line] = json_lines("verify-truthful", WEATHER, "--p", "4/5,1/5", "--b", "39/55")
    assert (line["truthful"], line["deviations"], line["prices"][0]["regret"]) == (None, 1, "0")
    [line] = json_lines("verify-truthful", WEATHER, "--p", "sun=0,rain=1", "--b", "1", "--type", "radar")
    assert line["prices"] == [{"type": "radar", "regret": "inf"}]


@pytest.mark.parametrize("rule", ["log", "linear"])
@pytest.mark.parametrize(("where", "prior"), [([WEATHER], [1, 1]), (["--up-to", 0], [1, 1, 1])])
def test_untruthful_rules_are_caught_with_a_real_counterexample(rule, where, prior):
    [line] = json_lines("verify-truthful", *where, "--rule", rule, code=1)
    found = line["counterexample"]
    counts = list(map(int, found["counts"]))
    truth, lie = (
        oracle.report(counts, prior),
        (oracle.fractions(found["lie"]["p"]), Fraction(found["lie"]["b"])),
    )
    regret = oracle.expected_score(rule, counts, prior, *truth) - oracle.expected_score(
        rule, counts, prior, *lie
    )
    assert lie != truth
    assert line["truthful"] is False
    assert Decimal(found["regret"]) <= 0
    assert abs(regret - Decimal(found["regret"])) < 1e-14


def test_a_slightly_broken_rule_is_caught():
    # It pays a little too much for a match, so that overstating b gains.
    broken = RULES["two-sample"]._replace(
        rational=lambda t: t.b * (t.matched * 201 / 100 - t.b), guarantee=None
    )
    [verdict] = api.verify_truthful(as_society([[70, 30]], [1, 1]), rule=broken)
    assert verdict.counterexample.lie.b > verdict.counterexample.truth.b


def test_rounded_reports_are_verified_and_unpinned_ones_are_not():
    [line] = json_lines(
        "verify-truthful",
        "--prior",
        1,
        stdin="p1,p2,b\n0.800000,0.200000,0.709091\n0.5,0.5,0.500001\n",
        code=3,
    )
    assert (line["types"], line["status"]) == (1, "bounded")


@given(
    st.fractions() | st.builds(Fraction, st.integers(-(10**6), 10**6), st.sampled_from([1, 8, 10**40])),
    st.integers(1, 30),
)
@example(Fraction(99996, 10), 4)
def test_significant_digits_round_as_decimal_does(value, digits):
    text = significant(mpz(value.numerator), mpz(value.denominator), digits)
    assert Decimal(text) == Context(prec=digits).divide(value.numerator, value.denominator)


@given(
    st.lists(st.sampled_from([0, 1, 10**40]) | st.integers(0, 1000), min_size=3, max_size=3).filter(any),
    st.sampled_from([Fraction(0), Fraction(1)]) | st.fractions(0, 1),
    st.sampled_from(list(RULES)),
    st.tuples(st.integers(0, 2), st.integers(0, 2)),
    st.booleans(),
)
def test_scores_and_payments_agree_with_decimal_to_60_digits(shares, b, rule, samples, large):
    p = [Fraction(share, sum(shares)) for share in shares]
    society = {"types": [{"agents": agents, "p": p, "b": b} for agents in (2, "1/3")]}
    drawn, score = [str(i + 1) for i in samples], oracle.score(rule, p, b, *samples)
    with path_for(large):
        if score.is_infinite():
            assert api.score(society, drawn, rule=rule)[0].types[0].score == Decimal("-inf")
            with pytest.raises(api.InputError, match="brier"):
                api.score(society, drawn, rule=rule, stake="7/2")
            return
        [settled] = api.score(society, drawn, rule=rule, stake="7/2", base=-3, precision=60)
    worst = min(oracle.score(rule, p, b, i, j) for i in range(3) for j in range(3))
    found = (*settled.types[0][2:], settled.total_owed, settled.worst_payment)
    expected = (score, score * 7 / 2 - 3, (score * 7 / 2 - 3) * 7 / 3, worst * 7 / 2 - 3)
    for text, value in zip(found, expected, strict=True):
        assert Decimal(text) == (to_digits(value, 60) if abs(value) > 1e-150 else 0)


def test_score_needs_no_prior_and_rescales_a_stated_p():
    lines = json_lines(
        "score", "--samples", "a,b", "--precision", 3, stdin="name,p_a,p_b,b\nx,0.33,0.66,0\ny,0,1,1\n"
    )
    assert lines == [{"name": "x", "score": "-1.10"}, {"name": "y", "score": "-inf"}]
    assert dagg("score", "--samples", "a,b", stdin="p_a,p_b,b\n0.3,0.6,0\n").returncode == 1
    assert '"c" is not an outcome' in dagg("score", "--samples", "a,c", stdin="p_a,p_b,b\n1,0,0\n").stderr


def test_each_question_takes_its_own_samples(tmp_path):
    samples = tmp_path / "samples.csv"
    samples.write_text("Question;X1;X2\nbypass;no;no\nlibrary;yes;no\n")
    lines = json_lines("score", "examples/votes.csv", "--samples", samples, "--rule", "log", "--precision", 4)
    assert [line["score"] for line in lines if line["name"] == "north"] == ["-0.4855", "-0.4249"]


def test_an_endless_fine_is_refused():
    certain = "name,p_red,p_blue,b\ns1,1.00,0.00,1.00\ns2,0.60,0.40,0.60\n"
    done = dagg("score", "--samples", "blue,red", "--stake", 1, "--base", 5, stdin=certain)
    assert (done.returncode, done.stdout) == (2, "")
    assert 'line 2, type "s1"' in done.stderr
    assert "--rule brier" in done.stderr


def test_one_misreport_that_loses_settles_nothing_and_one_that_gains_does():
    society = as_society([[7, 1]], [1, 1])
    losing, gaining = (
        api.verify_truthful(society, rule="linear", p=p, b="39/55")[0] for p in ([0, 1], [1, 0])
    )
    assert (losing.truthful, gaining.truthful) == (None, False)
    assert "the rule, not the agents" in dagg("verify-truthful", WEATHER).stdout
