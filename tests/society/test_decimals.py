"""A decimal stands for all that the file's writer could have printed that way."""

import json
import random
import runpy
from collections import Counter
from fractions import Fraction

import numpy as np
import oracle
import pytest
from helpers import ROOT, dagg, fault_of, in_bulk, json_lines, result_of, run

import dirichlet_cli as api
from dirichlet_cli.core.numbers import parse
from dirichlet_cli.society.engine.precision import Shown
from dirichlet_cli.society.screen.digits import shown_in

WRITERS = runpy.run_path(str(ROOT / "benchmarks/writers.py"))


def society(*rows):
    return "# prior: 1\np_yes,p_no,b\n" + "".join(row + "\n" for row in rows)


def holds(result, share):
    low, high = result.ranges[0]
    return low <= share <= high


@pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")
def test_no_writer_gets_a_wrong_answer_and_programs_mostly_get_q(table):
    rng, path = np.random.default_rng(10), table("")
    programs, coarse = (
        Counter(WRITERS["trial"](write, rng, path) for write in WRITERS[kind].values() for _ in range(15))
        for kind in ("PROGRAMS", "COARSE")
    )
    assert programs["wrong"] == coarse["wrong"] == 0
    assert programs["refused"] <= 0.05 * programs.total()
    assert programs["exact"] + programs["recovered"] >= 0.88 * programs.total()


@pytest.mark.parametrize(
    ("row", "q"),
    [
        ("0.5,0.5,0.6", "1/2"),
        ("0.75,0.25,0.7", "3/4"),
        ("75%,25%,70%", "3/4"),
        ("0.1,0.9,46/55", "1/10"),
        ("0.500000,0.500000,0.600000", "1/2"),
    ],
)
def test_decimals_that_only_one_vector_of_counts_fits_are_exact(row, q, large):
    result = result_of(society(row), large)
    assert (result.status, result.q[0], result.summary.precision) == ("exact", Fraction(q), None)


@pytest.mark.parametrize(
    ("rows", "q"),
    [
        (["0.76,0.24,0.64"], Fraction(109, 143)),
        (["0.760000,0.240000,0.640000"], Fraction(109, 143)),
        (["0.7599999904632568,0.23999999463558197,0.6399999856948853"], Fraction(109, 143)),
        (["0.09,0.91,46/55"], Fraction(1, 11)),
        (["0.246700,0.753300,0.628400"], Fraction(893, 3620)),
        (["0.960000,0.040000,0.926154", "0.277778,0.722222,0.6"], Fraction(28, 41)),
    ],
)
def test_where_other_counts_fit_too_there_are_bounds_that_hold_q(rows, q, large):
    result = result_of(society(*rows), large)
    assert result.status == "bounded"
    assert holds(result, q)


def test_exact_takes_decimals_at_their_word(large):
    assert result_of(society("0.76,0.24,0.64"), large, exact=True).q[0] == Fraction(19, 25)


def test_float_noise_is_no_digit(large):
    noisy, plain = (fault_of(society(f"0.32,{rest},0.59"), large) for rest in (1 - 0.32, 0.68))
    assert (noisy.problem, noisy.remedy) == (plain.problem, plain.remedy)
    assert "--rounded-to 2" in noisy.remedy


@pytest.mark.parametrize(
    "row",
    [
        "0.800000011920929,0.20000000298023224,0.7090908885002136",
        "0.8000000119,0.2000000030,0.7090908885",
        "0.800000,0.200000,0.683168",
    ],
)
def test_the_tail_of_a_float32_is_no_digit_and_a_kept_zero_may_be_one(row, large):
    result = result_of(society(row), large)
    assert (result.status, result.q[0]) == ("recovered", Fraction(4, 5))


def test_a_last_p_that_is_what_the_others_leave_has_all_their_errors(large):
    rng, lines = random.Random(1), [",".join([*(f"p{number + 1}" for number in range(12)), "b"])]
    all_counts = [[rng.randrange(20) for _ in range(12)] for _ in range(100)]
    for p, b in (oracle.report(counts, [1] * 12) for counts in all_counts):
        units = [int(share * 10**6) for share in p[:-1]]
        lines.append(",".join(f"{each / 10**6:f}" for each in [*units, 10**6 - sum(units), int(b * 10**6)]))
    assert list(result_of("\n".join(lines), large, prior=1).q) == oracle.pooled(all_counts, [1] * 12)


def test_each_question_has_its_own_status(large):
    done = run("question,p1,p2,b\na,0.5,0.5,0.6\nb,0.666667,0.333333,0.666667\n", large, prior=1)
    assert [result.status for result in done.results] == ["exact", "recovered"]


@pytest.mark.parametrize("name", [*WRITERS["PROGRAMS"], *WRITERS["COARSE"]])
def test_a_column_shows_what_its_decimals_do_one_by_one(name):
    rng, write = random.Random(name), (WRITERS["PROGRAMS"] | WRITERS["COARSE"])[name]
    for scale in (1, 30, 3000):
        shares = [Fraction(rng.randrange(1, 997), 997 * scale) for _ in range(400)]
        texts = [cell for share in shares for cell in write([share, share], share)[::2]]
        texts.insert(rng.randrange(800), rng.choice(["0.5", "0.5120", "0.00123456789012345", "1.0", "7"]))
        numbers = in_bulk(texts)
        readable = [parse(text) for text, is_read in zip(texts, numbers.readable, strict=True) if is_read]
        assert shown_in(numbers, numbers.readable) == Shown.by(readable)


ENDLESS = "# prior: 1\nname,p_yes,p_no,b\nbig,0.699601,0.300399,0.580100\nsmall,0.333333,0.666667,0.555556\n"


@pytest.mark.parametrize("command", ["aggregate", "check", "recover", "verify-truthful"])
def test_every_command_names_a_report_that_may_claim_endless_evidence(command):
    done = dagg(command, "--format", "json", stdin=ENDLESS)
    assert done.returncode == 3
    assert 'line 4, type "small": the counts are not pinned, and it may claim endless' in done.stderr
    line = json.loads(done.stdout)
    [unpinned] = line.get("societies", [line])[0]["unpinned"]
    assert (unpinned["name"], unpinned["most"], line.get("ok", False)) == ("small", None, False)


@pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")
def test_python_callers_and_check_are_told_what_is_not_pinned():
    with pytest.warns(api.DaggWarning, match=r"types\[0\]: the counts are not pinned"):
        api.aggregate({"prior": 1, "types": [{"p": [0.76, 0.24], "b": 0.64}]})
    assert "1 type not pinned" in dagg("check", stdin=ENDLESS).stdout
    assert json_lines("check", "examples/rounded.csv")[0]["ok"]
