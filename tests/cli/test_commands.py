"""Through the real command."""

import csv
import json
import os
import signal
import subprocess
import sys

import oracle
import pytest
from helpers import ENVIRONMENT, ROOT, dagg, json_lines

WEATHER = "examples/weather.json"
WORKED = [
    ([("4/5", "1/5", "39/55"), ("1/10", "9/10", "46/55")], [[7, 1], [0, 8]], ["4/9", "5/9"]),
    ([("4/5", "1/5", "69/101"), ("1/10", "9/10", "46/55")], [[79, 19], [0, 8]], ["20/27", "7/27"]),
    (
        [("1/2", "1/3", "1/6", "10/21"), ("1/8", "1/4", "5/8", "19/36")],
        [[2, 1, 0], [0, 1, 4]],
        ["3/11", "3/11", "5/11"],
    ),
]


@pytest.mark.parametrize(("reports", "counts", "q"), WORKED)
def test_worked_cases_from_json_csv_and_a_pipe(reports, counts, q, tmp_path):
    document = json.dumps({"types": [{"p": p, "b": b} for *p, b in reports]})
    table = "".join(",".join(row) + "\n" for row in [[*(f"p{i + 1}" for i in range(len(q))), "b"], *reports])
    (tmp_path / "s.json").write_text(document)
    (tmp_path / "s[1].csv").write_text(table)
    lines = json_lines(
        "aggregate", tmp_path / "s.json", tmp_path / "s[1].csv", "-", "--prior", 1, stdin=table
    )
    assert [line["q"] for line in lines] == [q] * 3
    assert lines[2]["file"] == "standard input"
    [recovered] = json_lines("recover", "--prior", 1, stdin=document)
    assert [list(map(int, member["counts"])) for member in recovered["types"]] == counts


def test_json_and_csv_have_the_promised_shape():
    assert dagg("aggregate", WEATHER, "--format", "json").stdout == (
        '{"outcomes":["rain","sun"],"q":["4/9","5/9"],"q_decimal":[0.4444444444444444,0.5555555555555556],'
        '"alpha":["8","10"],"types":2,"status":"exact","prior":["1","1"],"scale":"2","observations":"16",'
        '"largest":{"name":"radar","place":"types[0]","share":0.5,"ties":2}}\n'
    )
    assert dagg("aggregate", WEATHER, "--format", "csv").stdout.splitlines()[:2] == [
        "question,outcome,q,q_decimal,status",
        ",rain,4/9,0.4444444444444444,exact",
    ]
    assert set(json_lines("aggregate", WEATHER, "--timing")[0]["timing"]) == {"read", "prove", "sum"}


def test_a_large_pipe_is_read_twice_where_its_decimals_turn_out_rounded():
    all_counts = [[n % 50, n % 7] for n in range(6000)]
    [line] = json_lines(
        "aggregate", stdin=oracle.society_csv(all_counts, [1, 1], lambda value: repr(float(value)))
    )
    assert (oracle.fractions(line["q"]), line["status"]) == (oracle.pooled(all_counts, [1, 1]), "recovered")


@pytest.mark.parametrize("example", ["clinics.json", "votes.csv"])
@pytest.mark.parametrize("form", ["json", "csv"])
def test_recover_then_report_keeps_q(example, form):
    counts = dagg("recover", f"examples/{example}", "--format", form).stdout
    society = dagg("report", "--format", form, stdin=counts).stdout
    again, first = json_lines("aggregate", stdin=society), json_lines("aggregate", f"examples/{example}")
    for line in again + first:
        del line["largest"]["place"]
    assert again == first


def test_a_batch_goes_on_and_exits_with_its_gravest_code(tmp_path):
    bounded = tmp_path / "bounded.csv"
    bounded.write_text("# prior: 1\np1,p2,b\n0.500000,0.500000,0.500001\n")
    [line] = json_lines("aggregate", bounded, code=3)
    assert (line["q"], line["status"], len(line["q_bounds"])) == (None, "bounded", 2)
    assert len(json_lines("aggregate", "examples/unreachable.json", bounded, WEATHER, code=1)) == 2
    assert len(json_lines("aggregate", "missing.json", "examples/unreachable.json", WEATHER, code=2)) == 1
    assert [line["ok"] for line in json_lines("check", WEATHER, "examples/unreachable.json", code=1)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["aggregate"],
        ["aggregate", "examples"],
        ["aggregate", WEATHER, "--prior", "0"],
        ["aggregate", WEATHER, "--exact", "--relaxed"],
        ["aggregate", WEATHER, "--rounded-to", "10001"],
        ["aggregate", WEATHER, "-o", "no/such/folder.json"],
        ["aggregate", WEATHER, "-o", "result.docx"],
        ["report", "--counts", "7,-1", "--prior", "1"],
    ],
    ids=" ".join,
)
def test_bad_usage_exits_2_with_a_remedy(arguments):
    done = dagg(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: ")
    assert "fix: " in done.stderr


def test_an_output_file_is_whole_or_untouched(tmp_path):
    target, two_priors = (
        tmp_path / "out.csv",
        "".join(oracle.society_json([[1, 2]], [n, n]) + "\n" for n in (1, 2)),
    )
    assert dagg("recover", WEATHER, "-o", target).returncode == 0
    before = target.read_text()
    assert before == "# prior: rain=1, sun=1\nname,agents,c_rain,c_sun\nradar,1,7,1\nalmanac,1,0,8\n"
    assert dagg("aggregate", "examples/unreachable.json", "-o", target).returncode == 1
    assert dagg("recover", "-o", target, stdin=two_priors).returncode == 2
    assert dagg("report", target, "-o", target).returncode == 2
    assert (target.read_text(), list(tmp_path.iterdir())) == (before, [target])


HOSTILE = ["[bold]x[/]", "\x1b[31mred", "=1+1", "@a", "-5", "'=b", "#c", 'q,"r']


def test_labels_stay_text():
    types = [{"name": name, "p": ["1/8"] * 8, "b": "2/9"} for name in HOSTILE]
    society = json.dumps({"outcomes": HOSTILE, "prior": 1, "types": types})
    for command in ("aggregate", "recover"):
        table = dagg(command, stdin=society).stdout
        assert "[bold]x[/]" in table
        assert "\x1b" not in table
    counts = dagg("recover", "--format", "csv", stdin=society).stdout
    cells = {cell for row in csv.reader(counts.splitlines()[1:]) for cell in row}
    assert {cell for cell in cells if cell[0] in "=+-@\x1b"} == {"-5"}
    [again] = json_lines("report", stdin=counts)
    escaped = [name.replace("\x1b", "\\x1b") for name in HOSTILE]
    assert again["outcomes"] == [member["name"] for member in again["types"]] == escaped


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_the_table_fits_and_abbreviates_on_purpose(columns):
    society = oracle.society_csv([[10**200, 3 * 10**200 + 1]], [1, 1], name=["n" * 100])
    table = dagg("aggregate", stdin=society, COLUMNS=str(columns)).stdout
    assert max(map(len, table.splitlines())) <= columns
    assert "digits)" in table
    assert "0.250000  ██" in table


def test_a_table_survives_a_plain_ascii_terminal():
    done = dagg("aggregate", WEATHER, PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stdout.isascii(), "####" in done.stdout) == (0, True, True)


def started(*arguments, **streams):
    command = [sys.executable, "-m", "dirichlet_cli", *arguments]
    return subprocess.Popen(command, cwd=ROOT, env=ENVIRONMENT, stderr=subprocess.PIPE, **streams)


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with started("aggregate", WEATHER, stdout=writing) as process:
        os.close(writing)
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


def test_an_interrupt_ends_quietly():
    with started("aggregate", stdin=subprocess.PIPE) as process:
        process.stdin.write(b" " * 10**6)  # more than a pipe holds, so the command is reading by the end
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_a_small_run_loads_only_the_core():
    imported = dagg("aggregate", WEATHER, PYTHONPROFILEIMPORTTIME="1").stderr
    assert "gmpy2" in imported
    assert not any(heavy in imported for heavy in ("numpy", "polars", "msgspec", "scipy", "matplotlib"))


def test_version_and_completion():
    assert dagg("--version").stdout.startswith("dagg 0.")
    completed = dagg(_DAGG_COMPLETE="complete_bash", COMP_WORDS="dagg aggregate --pr", COMP_CWORD="2")
    assert completed.stdout.split() == ["--prior"]


def test_a_narrow_table_folds_long_numbers_and_cuts_nothing():
    arguments = ["score", "examples/weather.json", "--samples", "rain,sun", "--stake", 10, "--precision", 60]
    rows = dagg(*arguments, COLUMNS="60").stdout.split("─\n")[1].split("\n\n")[0]
    digits = [
        each for line in json_lines(*arguments) for each in line["score"] + line["payment"] if each.isdigit()
    ]
    assert sorted(filter(str.isdigit, rows)) == sorted(digits)
    assert "almanac" in rows


@pytest.mark.parametrize("width", [60, 80])
def test_long_labels_give_way_to_numbers(width):
    sent = dagg(
        "report", "--counts", "neither agree nor disagree=12,strongly agree=2345672", "--prior", "1/2"
    )
    shown = dagg("aggregate", "--interval", "0.95", stdin=sent.stdout, COLUMNS=str(width)).stdout
    assert {"5/938274", "938269/938274", "5.33e-06", "2.8e-06–8.66e-06"} <= set(shown.split())


def test_a_look_at_the_first_rows_does_not_move_the_reader_of_a_long_file(tmp_path):
    # 1.500 makes the reader look whether the file has decimal commas. Rows of one length would hide a jump.
    rows = [
        "agents,p_a,p_b,b",
        "1.500,4/5,1/5,39/55",
        *["1,4/5,1/5,39/55"] * 200_000,
        *["1,1/10,9/10,46/55"] * 200_000,
    ]
    (path := tmp_path / "long.csv").write_text("".join(row.ljust(31) + "\n" for row in rows))
    for line in (
        *json_lines("aggregate", path, "--prior", 1),
        *json_lines("aggregate", "--prior", 1, stdin=path.read_text()),
    ):
        assert (line["types"], line["alpha"]) == (400_001, ["2800023/2", "3600005/2"])
