"""The jobs that keep every type give the same text, and the right one, on both paths."""

import csv
import io
import json
import random
from fractions import Fraction
from unittest import mock

import oracle
import pytest
from helpers import check, recover, report, run, written
from hypothesis import given, settings, strategies as st

from dirichlet_cli.output.csv import write_csv
from dirichlet_cli.society.results import type_lines
from dirichlet_cli.society.results.files import types_of
from dirichlet_cli.society.results.recovery import RecoveryDescription
from dirichlet_cli.society.results.reports import ReportsDescription

NAMES = [
    "ann",
    "",
    " bob ",
    "'=x",
    "a,b",
    'say "hi" , x',
    "é",
    "e\u0301",
    "\u00a0z",
    "a\\b",
    "x\ny",
    "O'Neil",
    "12",
]
WEIGHTS = ["1", "2", "0.25", "6/4", "1e-25", "9999999999999999999", "1/9999999999999999999", "1" + "0" * 30]


def society(rng, prior):
    names, weights = rng.sample(NAMES, 3), rng.sample(WEIGHTS, 2)
    sizes = rng.choice([[3], [10**4], [9] * 20 + [10**9, 2**31, 10**30]])
    return [
        (
            rng.choice("qr"),
            (name := rng.choice(names)) and rng.choice([f"{name}{number}", f"{number}{name}"]),
            rng.choice(weights),
            [rng.randrange(rng.choice(sizes)) for _ in prior],
        )
        for number in range(1000, 1000 + rng.randrange(1, 120))
    ]


def table(header, rows):
    def cell(text):
        return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\n') else text

    return header + "\n" + "".join(",".join(cell(str(each)) for each in row) + "\n" for row in rows)


def texts(job, text, describe, **options):
    found = []
    for large in (False, True):
        done = run(text, large, job, block=1500, exact_labels=True, **options)
        assert not done.faults, str(done.faults[0])
        with (
            mock.patch.object(type_lines, "_FEWEST_FOR_ARRAYS", 1),
            mock.patch("dirichlet_cli.society.engine.block._CELLS", 99),
        ):
            found.append(tuple(written(describe([done]), form) for form in ("json", "csv")))
        # The bulk writer must give what the result's rows do.
        write_csv(describe([done]).rows()._replace(csv_text=None), plain := io.StringIO())
        assert plain.getvalue() == found[-1][1]
    assert found[0] == found[1]
    return found[0]


def recovered(text, **options):
    return texts(recover, text, RecoveryDescription, **options)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([1, Fraction(2, 3), 10**10]), st.booleans())
def test_counts_to_reports_and_back(seed, value, is_long):
    rng, prior = random.Random(seed), [value] * 3
    types = society(rng, prior)
    counts = table("question,name,agents,c_a,c_b,c_c", [(*start, *each) for *start, each in types])
    if is_long:
        types = [(question, f"{name}#{n}", *rest) for n, (question, name, *rest) in enumerate(types)]
        rows = [(*start, outcome, each[i]) for *start, each in types for i, outcome in enumerate("abc")]
        rows[3:] = [row for row in rows[3:] if row[-1] or row[-2] == "a"]
        counts = table("question,name,agents,outcome,count", rows)
    as_json, as_csv = texts(report, counts, ReportsDescription, prior=value)
    questions = list(dict.fromkeys(question for question, *_ in types))
    in_order = sorted(types, key=lambda each: questions.index(each[0]))
    sent = [each for line in as_json.splitlines() for each in json.loads(line)["types"]]
    for member, (_, _, weight, own) in zip(sent, in_order, strict=True):
        p, b = oracle.report(own, prior)
        assert (member["agents"], member["p"], member["b"]) == (
            str(Fraction(weight)),
            list(map(str, p)),
            str(b),
        )
    for reports in (as_json, as_csv):
        rows = list(csv.reader(recovered(reports)[1].splitlines()))[2:]
        assert [list(map(int, row[3:])) for row in rows] == [own for *_, own in in_order]


@pytest.mark.parametrize(
    "options",
    [{"relaxed": True}, {"relaxed": True, "cap": "5/2", "scale": "1e30"}, {"rounded_to": 2, "cap": 3}],
)
def test_fractional_negative_and_unknown_counts(options):
    rng = random.Random(4)
    reports = (
        oracle.report([rng.randrange(rng.choice([3, 12])) for _ in "abc"], [1] * 3) for _ in range(300)
    )
    text = table("p_a,p_b,p_c,b", ([f"{float(value):.2f}" for value in (*p, b)] for p, b in reports))
    as_json, _ = recovered(text, prior=1, skip_unreachable=True, **options)
    assert ('"-' if "relaxed" in options else "null") in as_json


def test_a_long_tables_weights_are_numbers(large):
    text = f"name;agents;outcome;count\nx;0,5;a;{2**40}\nx; 0,5;b;1\n"
    [member] = types_of(run(text, large, report, prior=1).results[0])
    assert member["agents"] == Fraction(1, 2)


def test_repeated_names_are_found_among_proved_and_other_rows(large):
    rows = [(f"q{n % 2}", f"a{n % 97}", "1/2", "1/2", "2/3" if n != 3 else "0") for n in range(200)]
    done = run(table("question,name,p_a,p_b,b", rows), large, check, prior=1)
    repeats = [fault for fault in done.faults if "repeated" in fault.problem]
    assert len(repeats) == 6
    places = {fault.place: fault.details for fault in repeats}
    assert places['in, line 199, question "q1", type "a3"'] == ("it is also at in, line 5",)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("n3,a,1,1", 'line 82, type "n3": it has a second count for "a"'),
        ("n3,c,1,2", 'line 82, type "n3", agents: it differs'),
        ("n3,c,-1,1", 'line 82, type "n3", count'),
        (",a,1,1", "line 82: the name is blank"),
        ("n3,A,1,1", 'line 82: the outcome "A" looks like "a"'),
    ],
)
def test_a_bad_long_table_is_refused(row, message, large):
    rows = "".join(f"n{n},{outcome},{n},1\n" for n in range(40) for outcome in "ab")
    [fault] = run(f"name,outcome,count,agents\n{rows}{row}\n", large, report, prior=1).faults
    assert message in str(fault)
