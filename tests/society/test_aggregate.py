"""q against the oracle, on both paths."""

import json
import random
from fractions import Fraction

import oracle
import pytest
from helpers import fault_of, recover, result_of, run
from hypothesis import given, strategies as st

from dirichlet_cli.core.errors import InputError, UnreachableError

RATIONALS = st.builds(Fraction, st.integers(1, 50), st.integers(1, 12)) | st.builds(
    Fraction, st.integers(1, 10**30), st.integers(1, 10**30)
)
SCALES = RATIONALS | st.sampled_from([Fraction(1, 1000), Fraction(10**40)])


@st.composite
def societies(draw):
    outcomes = draw(st.integers(2, 5))
    count = st.integers(0, draw(st.sampled_from([3, 1000, 10**7, 2**33, 10**400])))
    all_counts = draw(
        st.lists(st.lists(count, min_size=outcomes, max_size=outcomes), min_size=1, max_size=12)
    )
    prior = draw(st.lists(RATIONALS, min_size=outcomes, max_size=outcomes) | st.just([1] * outcomes))
    return all_counts, prior, draw(st.lists(RATIONALS, min_size=len(all_counts), max_size=len(all_counts)))


@given(societies(), SCALES, st.sampled_from([oracle.society_csv, oracle.society_json]), st.booleans())
def test_q_is_that_of_the_pooled_counts(society, scale, write, large):
    all_counts, prior, weights = society
    masses = [weight / sum(weights) for weight in weights]
    result = result_of(write(all_counts, prior, mass=masses), large, scale=scale)
    expected = oracle.pooled(all_counts, prior, [scale * mass for mass in masses])
    assert list(map(str, result.q)) == list(map(str, expected))
    assert result.status == "exact"


@given(societies(), st.booleans())
def test_the_counts_come_back(society, large):
    all_counts, prior, agents = society
    recovery = result_of(oracle.society_csv(all_counts, prior, agents=agents), large, job=recover)
    assert [list(member.counts) for member in recovery.types] == all_counts
    assert [member.agents for member in recovery.types] == agents


@given(societies(), st.randoms(use_true_random=False), st.integers(1, 2000), st.booleans())
def test_order_and_batching_change_nothing(society, rng, block, large):
    all_counts, prior, agents = society
    text = oracle.society_csv(all_counts, prior, agents=agents, question=[rng.choice("abc") for _ in agents])
    lines = text.splitlines(keepends=True)
    shuffled = "".join(lines[:2] + rng.sample(lines[2:], len(agents)))

    def by_question(done):
        return {r.summary.question: (r.q, r.summary.types, r.largest and r.largest[2:]) for r in done.results}

    assert by_question(run(shuffled, large, block=block)) == by_question(run(text)) != {}


@given(societies(), st.sampled_from([1, -1]), st.booleans(), st.booleans())
def test_a_report_that_is_off_by_a_hair_is_refused(society, sign, in_b, large):
    all_counts, prior, _ = society
    p, b = oracle.report(all_counts[0], prior)
    hair = Fraction(sign, 10**2000)
    p, b = (p, b + hair) if in_b else ([p[0] + hair, p[1] - hair, *p[2:]], b)
    text = json.dumps({"prior": list(map(str, prior)), "types": [{"p": list(map(str, p)), "b": str(b)}]})
    assert isinstance(fault_of(text, large), UnreachableError)


def test_sums_past_64_bits_are_exact(large):
    rng = random.Random(1)
    all_counts = [[rng.randrange(10**6) for _ in range(3)] for _ in range(200)]
    for most in (2**40, 2**43, 10**19):
        agents = [rng.randrange(most // 2, most) for _ in all_counts]
        result = result_of(oracle.society_csv(all_counts, [1, 1, 1], agents=agents), large, block=3000)
        assert list(result.q) == oracle.pooled(all_counts, [1, 1, 1], agents)


def test_questions_are_separate_societies_in_order_of_first_appearance(large):
    all_counts, questions = [[1, 2], [3, 4], [5, 0], [0, 0]], ["z", "01", "z", "1"]
    for write in (oracle.society_csv, oracle.society_json):
        results = run(write(all_counts, [1, 2], question=questions), large, exact_labels=True).results
        assert [result.summary.question for result in results] == ["z", "01", "1"]
        assert list(results[0].q) == oracle.pooled([[1, 2], [5, 0]], [1, 2])
        assert list(results[2].q) == oracle.pooled([[0, 0]], [1, 2])


def test_a_fault_spoils_only_its_question(large):
    done = run("question,p1,p2,b\na,4/5,1/5,39/55\nb,4/5,1/5,5/7\nc,4/5,x,5/7\n", large, prior=1)
    assert [result.summary.question for result in done.results] == ["a"]
    assert [type(fault) for fault in done.faults] == [UnreachableError, InputError]


def test_a_row_without_a_question_spoils_them_all(large):
    fault = fault_of("question,p1,p2,b\na,4/5,1/5,39/55\n,4/5,1/5,39/55\n", large, prior=1)
    assert "line 3: the type has no question" in str(fault)


def test_each_json_line_is_a_society_of_its_own(large):
    societies = [([[7, 1], [0, 8]], [1, 1]), ([[1, 1]], [1, 1]), ([[1, 2, 3]], [Fraction(1, 2)] * 3)]
    lines = [oracle.society_json(*society) for society in societies]
    done = run("\n".join([lines[0], "", '{"types": []}', *lines[1:]]), large)
    assert [list(result.q) for result in done.results] == [oracle.pooled(*society) for society in societies]
    assert [fault.place for fault in done.faults] == ["in, line 3"]


def test_the_type_with_most_evidence_is_named(large):
    text = oracle.society_csv([[9, 1], [2, 2], [1, 3], [0, 1]], [1, 1], name="abcd", agents=[1, 5, 5, "1/2"])
    assert result_of(text, large).largest == ("b", "line 4", Fraction(40, 101), 2)


@pytest.mark.parametrize(
    ("columns", "options", "agents"),
    [
        ({}, {}, [1, 1]),
        ({}, {"scale": 6}, [3, 3]),
        ({"agents": [1, "5/2"]}, {}, [1, Fraction(5, 2)]),
        ({"agents": [1, 3]}, {"scale": 2}, [Fraction(1, 2), Fraction(3, 2)]),
        ({"weight": [1, 3]}, {"scale": 8, "normalize": True}, [2, 6]),
        ({"mu": ["0.333333", "0.666666"]}, {"scale": 3}, [1, 2]),
    ],
)
def test_weights(columns, options, agents, large):
    all_counts = [[7, 1], [0, 8]]
    result = result_of(oracle.society_csv(all_counts, [1, 1], **columns), large, **options)
    assert list(result.q) == oracle.pooled(all_counts, [1, 1], agents)


@pytest.mark.parametrize(
    ("masses", "scale", "words"),
    [
        (["1/2", "499999/1000000"], 2, "masses sum to 999999/1000000"),
        (["0.5", "0.4999"], 2, "--normalize"),
        (["1/2", "1/2"], None, "no scale"),
        (["0", "1"], 2, "line 3, mass: 0 is not positive"),
    ],
)
def test_unsound_masses_are_refused(masses, scale, words, large):
    assert words in str(
        fault_of(oracle.society_csv([[7, 1], [0, 8]], [1, 1], mass=masses), large, scale=scale)
    )


def test_a_cap_scales_counts_down(large):
    result = result_of(oracle.society_csv([[79, 19], [0, 8], [5, 5]], [1, 1]), large, cap=10)
    assert list(result.q) == oracle.pooled([[Fraction(790, 98), Fraction(190, 98)], [0, 8], [5, 5]], [1, 1])
    assert result.summary.adjusted == 1


def test_a_skipped_type_takes_its_share_of_the_scale_with_it(large):
    text = "mass,p1,p2,b\n1/4,4/5,1/5,39/55\n3/4,1/2,1/2,1/4\n"
    result = result_of(text, large, prior=1, scale=8, skip_unreachable=True)
    assert (list(result.q), result.summary.adjusted) == (oracle.pooled([[7, 1]], [1, 1], [2]), 1)
    assert "sums to" in str(
        fault_of(text.replace("1/2,1/2", "1/2,1/3"), large, prior=1, scale=8, skip_unreachable=True)
    )


def test_relaxed_takes_fractional_and_negative_counts(large):
    all_counts = [[Fraction(7, 2), Fraction(-1, 3)], [2, 5]]
    result = result_of(oracle.society_csv(all_counts, [1, 1]), large, relaxed=True)
    assert (list(result.q), result.status, result.summary.negative) == (
        oracle.pooled(all_counts, [1, 1]),
        "relaxed",
        1,
    )


def test_relaxed_rescales_only_a_near_sum_and_refuses_a_negative_pool():
    assert list(result_of("p1,p2,b\n0.33,0.66,0.6\n", prior=1, relaxed=True).q) == [
        Fraction(1, 3),
        Fraction(2, 3),
    ]
    assert "sums to" in str(fault_of("p1,p2,b\n0.3,0.66,0.6\n", prior=1, relaxed=True))
    assert "must be positive" in str(fault_of("p1,p2,b\n" + "0.5,0.5,0.9\n" * 2, prior=1, relaxed=True))


def test_a_flood_of_faults_hides_neither_a_malformed_row_nor_a_sound_question():
    rows = ["bad,1/2,1/2,3/4"] * 3000 + ["good,1/2,1/2,2/3", "late,1/2,1/2,3/4"]
    text = "\n".join(["question,p_a,p_b,b", *rows, ""])
    done = run(text, large=True, prior=1)
    assert [result.summary.question for result in done.results] == ["good"]
    assert ["line 2," in str(done.faults[0]), "line 3003," in str(done.faults[1])] == [True, True]
    assert "each report that was tried is reachable under --prior 1/2" in str(done.faults[0])
    assert "is not a number" in str(run(text + "bad,x,1/2,3/4", large=True, prior=1).faults[0])
