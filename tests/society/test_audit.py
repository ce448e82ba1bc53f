"""`verify-truthful --counts`: reports against what their senders saw."""

from decimal import Decimal, localcontext
from fractions import Fraction

import oracle
import pytest
from helpers import dagg, json_lines, path_for
from hypothesis import given, strategies as st

import dirichlet_cli as api

REPORTS = "name,p_red,p_blue,b\nAnn,4/5,1/5,39/55\nBob,1,0,1\n"
COUNTS = "name,c_blue,c_red\nBob,2,6\nAnn,1,7\n"
THREE = st.lists(st.integers(1, 50), min_size=3, max_size=3)


@pytest.fixture
def files(tmp_path):
    def write(reports=REPORTS, counts=COUNTS):
        (tmp_path / "reports.csv").write_text(reports)
        (tmp_path / "counts.csv").write_text(counts)
        return "verify-truthful", tmp_path / "reports.csv", "--counts", tmp_path / "counts.csv"

    return write


@given(THREE, THREE, st.fractions(0, 1), st.sampled_from(["brier", "two-sample"]))
def test_any_report_has_the_regret_of_the_formula(counts, shares, b, rule):
    prior, p = [2, Fraction(1, 3), 5], [Fraction(share, sum(shares)) for share in shares]
    seen = {"types": [{"name": "Ann", "counts": dict(zip("cba", counts[::-1], strict=True))}]}
    society = {"outcomes": list("abc"), "prior": prior, "types": [{"name": "Ann", "p": p, "b": b}]}
    [audit] = api.verify_truthful(society, counts=seen, rule=rule)
    [price], truth = audit.prices, oracle.report(counts, prior)
    with localcontext(prec=100):
        expected = oracle.regret(rule, truth, (p, b))
        assert abs(price.regret - expected) <= expected * Decimal("1e-14")
    assert (price.truth, price.b_error, audit.truthful) == (truth, b - truth[1], None)


def test_a_lie_that_loses_exits_0_and_one_that_gains_refutes_the_rule(files):
    [line] = json_lines(*files(), "--prior", 1)
    assert [(each["type"], each["regret"]) for each in line["prices"]] == [("Ann", "0"), ("Bob", "inf")]
    assert (line["truthful"], line["prices"][1]["counts"]) == (None, ["6", "2"])
    greedy = files(REPORTS.replace("1,0,1", "1,0,0.6"))
    [line] = json_lines(*greedy, "--prior", 1, "--rule", "linear", code=1)
    assert (line["truthful"], line["counterexample"]["type"]) == (False, "Bob")


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("has_prior", [0, 1])
def test_either_file_may_give_the_prior(files, has_prior, large):
    texts = ["name,p_red,p_blue,b\nAnn,3/4,1/4,17/26\n", "name,outcome,count\nAnn,blue,2\nAnn,red,7\n"]
    texts[has_prior] = "# prior: red=2,blue=1\n" + texts[has_prior]
    _, reports, _, counts = files(*texts)
    with path_for(large):
        [audit] = api.verify_truthful(reports, counts=counts)
    assert audit.prices[0].regret == 0


@pytest.mark.parametrize(
    ("counts", "more", "code", "said"),
    [
        (COUNTS + "Cem,1,1\n", [], 0, 'no report for the counts of 1 type: "Cem"'),
        (COUNTS.replace("Bob", "bob"), [], 2, 'no counts for "Bob"\n  the counts have "bob"'),
        (COUNTS.replace("blue", "green"), [], 2, 'but the counts of "green", "red"'),
        (COUNTS.replace("2,6", "2,x"), [], 2, "counts.csv, line 2"),
        (COUNTS, ["--ignore", "name"], 2, "matched by name"),
        (COUNTS, ["--type", "Cem"], 2, 'no type is named "Cem"'),
        (COUNTS, ["--deviations", 3], 2, "no use beside --counts"),
    ],
)
def test_what_does_not_match_is_named(files, counts, more, code, said):
    done = dagg(*files(counts=counts), "--prior", 1, *more)
    assert done.returncode == code
    assert said in done.stderr


def test_the_table_shows_how_far_each_report_is(files):
    table = dagg(*files(REPORTS.replace("1,0,1", "0.5,0.5,0.5")), "--prior", 1, "--rule", "brier").stdout
    assert "Bob 6, 2 0.2 -0.118 0.0939669" in " ".join(table.split())


def test_rounds_are_matched():
    arguments = "verify-truthful", "examples/urns.csv", "--counts", "examples/urns.counts.csv"
    lines = json_lines(*arguments, "--type", "s02")
    assert [(line["round"], line["prices"][0]["counts"]) for line in lines] == [
        ("1", ["5", "3"]),
        ("2", ["1", "7"]),
    ]
    assert dagg(*arguments, "--format", "csv").stdout.startswith(
        "question,round,type,regret,p_error,b_error\n"
    )
