"""`score --budget`, against fractions."""

import random
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import product

import oracle
import pytest
from gmpy2 import mpq
from helpers import dagg, json_lines, path_for
from hypothesis import given, strategies as st

import dirichlet_cli as api
from dirichlet_cli.society.engine import budget, scoring
from dirichlet_cli.society.options import BUDGET_RULE

TWO = "name,p_red,p_blue,b\nAnn,0.8,0.2,0.7\nBob,0.4,0.6,0.6\n"
NAMES = ["Ann", "Bob", "Cem", "Dee", "Eve"]
CHANCES = st.fractions(0, 1, max_denominator=12)
PAIRS = st.tuples(st.integers(0, 1), st.integers(0, 1))


def exact_dues(reports, samples, amount):
    """`reports` has a chance of the first outcome and a b for each name and question."""
    asked, names = {question for _, question in reports}, {name for name, _ in reports}
    u = dict.fromkeys(names, Fraction(0))
    for (name, question), (chance, b) in reports.items():
        p, (first, second) = (chance, 1 - chance), samples[question]
        brier = 2 * p[first] - p[0] ** 2 - p[1] ** 2 + 2 * b * (first == second) - b * b
        u[name] += (brier + 2) / 4 / len(asked)
    others = {name: sum(u[other] for other in names - {name}) / (len(names) - 1) for name in names}
    return {name: amount / len(names) * (1 + u[name] - others[name]) for name in names}


def paid(reports, samples, amount):
    types = [
        {"name": name, "question": f"q{question}", "p": [chance, 1 - chance], "b": b}
        for (name, question), (chance, b) in reports
    ]
    drawn = {f"q{question}": [str(each + 1) for each in samples[question]] for (_, question), _ in reports}
    return {each.name: each.payment for each in api.score({"types": types}, drawn, budget=amount).people}


PANELS = st.dictionaries(
    st.tuples(st.sampled_from(NAMES), st.integers(0, 2)), st.tuples(CHANCES, CHANCES), min_size=4
)


@given(PANELS, st.tuples(PAIRS, PAIRS, PAIRS), st.integers(1, 10**6), st.data())
def test_cents_go_by_largest_remainder_in_any_order(reports, samples, cents, data):
    amount = Fraction(cents, 100)
    payments, due = paid(reports.items(), samples, amount), exact_dues(reports, samples, amount)
    assert payments == paid(data.draw(st.permutations(list(reports.items()))), samples, amount)
    assert sum(payments.values()) == amount
    assert all(each >= 0 and each.as_tuple().exponent == -2 for each in payments.values())
    extra = {name: Fraction(payments[name]) * 100 - due[name] * 100 // 1 for name in due}
    in_line = [extra[name] for name in sorted(due, key=lambda name: (-(due[name] * 100 % 1), name))]
    assert set(in_line) <= {0, 1}
    assert in_line == sorted(in_line, reverse=True)


@given(st.tuples(st.integers(0, 9), st.integers(0, 9)), st.none() | st.tuples(CHANCES, CHANCES), st.data())
def test_no_lie_and_no_skip_raises_an_expected_payment(counts, lie, data):
    others = {
        (name, question): data.draw(st.tuples(CHANCES, CHANCES)) for name in "BC" for question in (0, 1)
    }
    others["A", 1] = data.draw(st.tuples(CHANCES, CHANCES))
    (chance, _), b = oracle.report(counts, [1, 1])

    def expected(report):
        reports, total = others | ({("A", 0): report} if report else {}), 0
        for first, second in product((0, 1), repeat=2):
            samples, scores = [(first, second), (0, 1)], {name: [] for name in "ABC"}
            for (name, question), (own, matching) in reports.items():
                claim = scoring.Claim(
                    [own.numerator, own.denominator - own.numerator], own.denominator, mpq(matching)
                )
                x1, x2 = samples[question]
                scores[name].append(scoring.rational_part(BUDGET_RULE, claim, x1, x1 == x2))
            due = budget.dues({name: budget.merit(own, 2) for name, own in scores.items()}, mpq(600))
            assert due == exact_dues(reports, samples, Fraction(600))
            total += (counts[first] + 1) * (counts[second] + 1 + (first == second)) * due["A"]
        return total

    assert lie == (chance, b) or expected(lie) < expected((chance, b))


def test_the_worked_example():
    arguments = "score", "--samples", "red,red", "--budget", 200, "--precision", 4
    assert json_lines(*arguments, stdin=TWO) == [
        {"name": "Ann", "score": "0.9575", "payment": "117.75"},
        {"name": "Bob", "score": "0.7800", "payment": "82.25"},
    ]
    table = dagg(*arguments, "--rule", "brier", "--format", "csv", stdin=TWO).stdout
    assert table == "name,score,payment\nAnn,0.9575,117.75\nBob,0.7800,82.25\n"


def test_equal_remainders_go_by_name_in_any_decimal_context():
    same = [((name, 0), (Fraction(1, 2), Fraction(1, 2))) for name in ("Cem", "Ann", "Bob")]
    with localcontext(prec=2):
        payments = paid(same, [(0, 0)], 100.0)
    assert payments == {"Ann": Decimal("33.34"), "Bob": Decimal("33.33"), "Cem": Decimal("33.33")}


ASKED_TWICE = "question,name,p_red,p_blue,b\nx,Ann,1,0,1\nx,Bob,1,0,1\ny,ann,1,0,1\n"
LINE = '{"outcomes": ["red", "blue"], "types": [{"name": "%s", "p": [1, 0], "b": 1}]}\n'


@pytest.mark.parametrize(
    ("text", "more", "said"),
    [
        (TWO, ["--rule", "two-sample"], "by the brier rule"),
        (TWO, ["--stake", 1], "different ways to pay"),
        (TWO, ["--budget", "10.005"], "whole number of cents"),
        (TWO, ["--budget", "0"], "--budget"),
        (TWO, ["--ignore", "name"], "has no name"),
        (TWO.rsplit("Bob")[0], [], "only one person"),
        ("name,agents,p_red,p_blue,b\nAnn,1,1,0,1\nBob,2,1,0,1\n", [], "line 3: a budget pays each name"),
        ("name,mass,p_red,p_blue,b\nAnn,0.5,1,0,1\nBob,0.5,1,0,1\n", [], "weighed by its mass"),
        (ASKED_TWICE, [], 'line 4: the name "ann" looks like "Ann"'),
        (ASKED_TWICE.replace("ann,1", "Ann,x"), [], "line 4"),
        (ASKED_TWICE.replace("ann,1", "Ann,0.5"), [], "p sums to"),
        (LINE % "Ann" + LINE % "Bob" + LINE % "Ann", [], "has reported on this question already"),
    ],
)
def test_no_one_is_paid_if_anything_is_wrong(text, more, said):
    done = dagg("score", "--samples", "red,red", "--budget", 10, *more, stdin=text)
    assert done.returncode
    assert not done.stdout
    assert said in done.stderr


def test_exact_labels_keep_lookalikes_apart_and_lines_of_one_question_join():
    arguments = "score", "--samples", "red,red", "--budget", 30
    assert len(json_lines(*arguments, "--exact-labels", stdin=ASKED_TWICE)) == 3
    lines = json_lines(*arguments, stdin=LINE % "Ann" + LINE % "Bob")
    assert [Decimal(line["score"]) for line in lines] == [1, 1]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("labels", [("question", "round"), ("round",)])
def test_40_subjects_for_10_rounds(tmp_path, large, labels):
    rng = random.Random(0)
    asked = list(product(*(["a", "b"] if kind == "question" else map(str, range(1, 11)) for kind in labels)))
    samples = {key: (rng.randrange(2), rng.randrange(2)) for key in asked}
    reports = {
        (f"s{number}", key): (Fraction(rng.randrange(101), 100), Fraction(rng.randrange(101), 100))
        for number in range(40)
        for key in asked
        if rng.random() < 0.95
    }
    rows = [(*key, name, p, 1 - p, b) for (name, key), (p, b) in reports.items()]
    tables = {
        "reports.csv": [(*labels, "name", "p_0", "p_1", "b"), *rows],
        "samples.csv": [(*labels, "x1", "x2"), *((*key, *pair) for key, pair in samples.items())],
    }
    for name, table in tables.items():
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in table))
    with path_for(large):
        payout = api.score(*(tmp_path / name for name in tables), budget=600)
    due = exact_dues(reports, samples, Fraction(600))
    assert (payout.rounds, len(payout.people), sum(each.payment for each in payout.people)) == (10, 40, 600)
    assert all(abs(Fraction(each.payment) - due[each.name]) < Fraction(1, 100) for each in payout.people)


def test_samples_must_cover_each_round():
    urns, drawn = "examples/urns.csv", {(None, 1): ["red", "red"], (None, 2): ["blue", "red"]}
    assert api.score(urns, drawn, budget=60) == api.score(urns, "examples/urns.samples.csv", budget=60)
    assert [each.round for each in api.score(urns, drawn)] == ["1", "2"]
    with pytest.raises(api.InputError, match="several rounds"):
        api.score(urns, ["red", "red"], budget=60)
    with pytest.raises(api.InputError, match="no samples"):
        api.score(urns, {(None, 1): ["red", "red"]}, budget=60)
    with pytest.warns(api.DaggWarning, match='no reports: round "3"'):
        api.score(urns, drawn | {(None, 3): ["red", "red"]}, budget=60)
