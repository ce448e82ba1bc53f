import csv
import io
import os
import subprocess
import sys

import openpyxl
import pytest
from helpers import ENVIRONMENT, ROOT, dagg

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.output.description import Rows
from dirichlet_cli.output.workbook import write_workbook

WEATHER = "examples/weather.json"
COMMANDS = [
    ["aggregate", "examples/votes.csv", "--interval", "0.9"],
    ["check", "examples/unreachable.json"],
    ["recover", "examples/votes.csv"],
    ["report", "examples/sightings.counts.csv"],
    ["score", WEATHER, "--samples", "rain,sun", "--stake", "10"],
    ["verify-truthful", WEATHER],
    ["pool", "examples/hub"],
    ["backtest", "examples/history.csv", "--truth", "examples/history.truth.csv", "--method", "median"],
    ["simulate", "--types", "3", "--rounded-to", "2"],
    ["simulate", "--world", "independent", "--questions", "5", "--truth", os.devnull],
]


def sheet_of(tmp_path, *arguments, **keywords):
    done = dagg(*arguments, "-o", tmp_path / "out.xlsx", **keywords)
    assert done.returncode in (0, 1), done.stderr
    return openpyxl.load_workbook(tmp_path / "out.xlsx").active


def forecasts(labels):
    rows = [["question", "forecaster", "probability"], *([label, "ann", "0.25"] for label in labels)]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_workbook_has_the_rows_of_the_csv(command, tmp_path):
    lines = dagg(*command, "--format", "csv").stdout.splitlines()
    sheet = sheet_of(tmp_path, *command)
    rows = list(sheet.values)
    has_setting = lines[0].startswith("#")
    if has_setting:
        assert rows.pop(0)[0] == lines.pop(0)
    assert sheet.freeze_panes == ("A3" if has_setting else "A2")
    for row, texts in zip(rows, csv.reader(lines), strict=True):
        for cell, text in zip(row, texts, strict=True):
            assert cell == float(text) if isinstance(cell, int | float) else (cell or "") == text


def test_fractions_are_text_and_decimals_are_numbers(tmp_path):
    header, first, _ = sheet_of(tmp_path, "aggregate", WEATHER).values
    row = dict(zip(header, first, strict=True))
    assert (row["q"], row["q_decimal"]) == ("4/9", 4 / 9)


@pytest.mark.parametrize(("digits", "kind"), [(4, float), (15, float), (30, str)])
def test_payments_are_numbers_unless_digits_would_be_lost(digits, kind, tmp_path):
    sheet = sheet_of(
        tmp_path, "score", WEATHER, "--samples", "rain,sun", "--stake", "10", "--precision", digits
    )
    header, *rows = sheet.values
    assert {type(row[header.index("payment")]) for row in rows} == {kind}


def test_a_payout_is_numbers_that_show_their_cents(tmp_path):
    arguments = ["examples/urns.csv", "--samples", "examples/urns.samples.csv", "--budget", "60"]
    header, *cells = sheet_of(tmp_path, "score", *arguments)["C"]
    assert header.value == "payment"
    assert sum(cell.value for cell in cells) == pytest.approx(60)
    assert {cell.number_format for cell in cells} == {"0.00"}


def test_labels_stay_text(tmp_path):
    labels = ["=1+1", "{=A1}", "007", "1/2", "https://example.org", "<r>a & b</r>", "TRUE", "@a"]
    sheet = sheet_of(tmp_path, "pool", stdin=forecasts(labels))
    cells = sheet["A"][1::2]
    assert [cell.value for cell in cells] == labels
    assert all(cell.data_type == "s" and cell.hyperlink is None for cell in cells)


@pytest.mark.parametrize("label", ["x" * 32_768, "🙂" * 16_384], ids=["letters", "emoji"])
def test_a_cell_is_never_cut(label, tmp_path):
    (path := tmp_path / "out.xlsx").write_text("earlier")
    done = dagg("pool", "-o", path, stdin=forecasts([label]))
    assert done.returncode == 2
    assert "32,767" in done.stderr
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("rows", "limit"),
    [
        (Rows([("a", "number")], [[[0] * 1_048_576]]), "1,048,576 rows"),
        (Rows([("a", "number")], [[[0] * 1_048_575]], "prior: 1"), "1,048,576 rows"),
        (Rows([("a", "number")] * 16_385, []), "16,384"),
    ],
)
def test_a_sheet_is_never_cut(rows, limit):
    with pytest.raises(InputError, match=limit):
        write_workbook(rows, io.BytesIO())


def test_a_pipe_gets_the_same_bytes_as_a_file_and_a_terminal_gets_none(tmp_path):
    pty = pytest.importorskip("pty")

    def run(stdout, *more):
        command = [sys.executable, "-m", "dirichlet_cli", "aggregate", WEATHER, "--format", "xlsx", *more]
        return subprocess.run(
            command, stdout=stdout, stderr=subprocess.PIPE, cwd=ROOT, env=ENVIRONMENT, timeout=60
        )

    run(None, "-o", tmp_path / "out")
    assert run(subprocess.PIPE).stdout == (tmp_path / "out").read_bytes()
    ours, theirs = pty.openpty()
    for more in ([], ["-o", "/dev/stdout"], ["-o", os.ttyname(theirs)]):
        done = run(theirs, *more)
        assert done.returncode == 2
        assert b"terminal" in done.stderr
    os.close(ours)
    os.close(theirs)


def test_predictions_go_to_a_workbook_by_its_name(tmp_path):
    dagg(*COMMANDS[7], "--predictions", tmp_path / "all.xlsx")
    assert openpyxl.load_workbook(tmp_path / "all.xlsx").active["A1"].value == "forecaster"
