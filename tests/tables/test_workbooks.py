import gzip
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import pytest
import xlsxwriter
from helpers import ENVIRONMENT, dagg
from saving import rows_of, saved, workbook

import dirichlet_cli as api
from dirichlet_cli import DaggWarning, InputError

SAVED = Path(__file__).parent / "saved"
"""One workbook, as LibreOffice saves it: a merged title and question, a formula, and percentages."""
PANEL = "question,forecaster,p\nrain,ann,0.25\nrain,bob,0.5\nsnow,ann,0.125\n"
TRUTHS = "question,outcome\nrain,yes\nsnow,no\n"
CLEAN = {"rain": 0.375, "snow": 0.125}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "panel.xlsx"


def chances(given, **options):
    return {question: q["yes"] for question, q in api.pool(given, method="mean", **options).items()}


def refusal(given, **options):
    with pytest.raises(InputError) as caught:
        api.pool(given, **options)
    return str(caught.value)


def test_a_workbook_is_told_by_its_content(tmp_path):
    data = workbook(tmp_path / "panel.csv", Answers=PANEL).read_bytes()
    command = [sys.executable, "-m", "dirichlet_cli", "pool", "--format", "csv"]
    piped = subprocess.run(command, input=data, capture_output=True, env=ENVIRONMENT, check=True)
    assert piped.stdout.decode() == dagg(*command[3:], stdin=PANEL).stdout


@pytest.mark.parametrize("extension", ["xls", "ods"])
def test_saves_of_libreoffice(extension):
    path = SAVED / f"panel.{extension}"
    with pytest.warns(DaggWarning, match='above the header, on sheet "Answers", row 1'):
        assert chances(path, sheet="answers") == CLEAN
    assert 'sheet "Broken", cell C2: the cell shows the error "#DIV/0!"' in refusal(path, sheet="Broken")


def test_a_table_away_from_the_corner_keeps_its_cell_names(path):
    rows = [[], [], *([None, None, *row] for row in rows_of(PANEL))]
    assert chances(workbook(path, Answers=rows)) == CLEAN
    rows[3][2], rows[5][4] = "two\nlines", date(2027, 1, 3)
    assert 'panel.xlsx, sheet "Answers", cell E6, p: "2027-01-03" is a date' in refusal(
        workbook(path, Answers=rows)
    )


def test_dates_serve_as_times_and_whole_numbers_as_labels(path):
    rows = [["question", "forecaster", "p", "time"], [7.0, "ann", 0.5, datetime(2027, 1, 3, 9)], ["# a, b"]]
    assert chances(workbook(path, Answers=[*rows, [7, "ann", 0.1, date(2027, 1, 3)]])) == {"7": 0.5}


def test_a_number_cell_is_never_ambiguous(path, tmp_path):
    panel = saved(tmp_path / "panel.csv", PANEL)
    weights = workbook(path, Weights=[["forecaster", "weight"], ["ann", 1.125], ["bob", "0,375"]])
    assert chances(panel, weights=weights)["rain"] == 0.3125
    weights = workbook(path, Weights=[["forecaster", "weight"], ["ann", "1.125"], ["bob", "0,375"]])
    assert "ambiguous" in refusal(panel, weights=weights)


@pytest.mark.parametrize("cell", ["B3", "C3", "C5"])
@pytest.mark.parametrize(("value", "problem"), [("#N/A", "shows the error"), ("=1/2", "without its result")])
def test_a_cell_without_a_value_is_not_blank(path, cell, value, problem):
    fault = refusal(workbook(path, lambda sheet: sheet.__setitem__(cell, value), Answers=PANEL))
    assert f"cell {cell}" in fault
    assert problem in fault


def test_errors_do_not_matter_in_a_column_that_is_not_read(path):
    rows = [[*row, extra] for row, extra in zip(rows_of(PANEL), ["odds", "#REF!", "=1/0", 1], strict=True)]
    assert chances(workbook(path, Answers=rows), ignore="odds") == CLEAN


def test_the_zero_that_stands_in_for_a_result_is_not_read(path):
    def write(result):
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["question", "forecaster", "p"])
            sheet.write_row(1, 0, ["rain", "ann"])
            sheet.write_formula("C2", "=1/4", None, result)
        return path

    assert "without its result" in refusal(write(0))
    assert chances(write(0.25)) == {"rain": 0.25}


def test_merged_cells(path):
    assert chances(workbook(path, lambda sheet: sheet.merge_cells("A2:A3"), Answers=PANEL)) == CLEAN
    wide = "question,forecaster,p_a,p_b\nrain,ann,0.5,0.5"
    assert "cell C2: one number is merged" in refusal(
        workbook(path, lambda sheet: sheet.merge_cells("C2:D2"), A=wide)
    )


def test_a_cell_shown_as_a_percentage_is_divided_once(path):
    def shown(sheet):
        sheet["C2"].number_format = "0.0%"

    workbook(path, shown, Answers="question,forecaster,p\nrain,ann,0.25\nrain,bob,50\nsnow,ann,12.5")
    assert chances(path, percent=True) == CLEAN
    with pytest.warns(DaggWarning):
        assert chances(SAVED / "panel.ods", sheet="Answers", percent=True) == CLEAN
    assert "does not tell" in refusal(SAVED / "panel.xls", sheet="Answers", percent=True)


def test_choosing_a_sheet(path):
    with pytest.warns(DaggWarning, match='read the sheet "Answers"'):
        assert chances(workbook(path, Notes="Fill in p", Empty="", Answers=PANEL)) == CLEAN
    workbook(path, Old=PANEL.replace("0.5", "0.9"), New=PANEL)
    assert 'several sheets hold such a table: "Old", "New"' in refusal(path)
    assert 'there is no sheet "Nwe"' in refusal(path, sheet="Nwe")
    assert chances(path, sheet="New") == CLEAN


def test_a_hidden_sheet_is_read_only_by_name(path):
    def hide(sheet):
        sheet.sheet_state = "hidden"

    assert chances(workbook(path, hide, Old=PANEL.replace("0.5", "0.9"), New=PANEL)) == CLEAN
    assert "a hidden sheet is read only" in refusal(workbook(path, hide, Old=PANEL, Notes="none"))
    assert chances(path, sheet="Old") == CLEAN


@pytest.mark.parametrize(
    "sheets", [[], ["--sheet", "Forecasts"], ["--sheet", "Truths", "--sheet", "Forecasts"]]
)
def test_forecasts_and_truths_in_one_workbook(path, tmp_path, sheets):
    # These forecasts have the columns of truths too.
    long = (
        "question,forecaster,outcome,p\nrain,ann,yes,0.7\nrain,ann,no,0.3\nsnow,ann,yes,0.4\nsnow,ann,no,0.6"
    )
    workbook(path, Forecasts=long, Truths=TRUTHS)
    clean = dagg("learn", saved(tmp_path / "f.csv", long), "--truth", saved(tmp_path / "t.csv", TRUTHS))
    done = dagg("learn", path, "--truth", path, *sheets)
    assert (done.returncode, done.stdout) == (0, clean.stdout), done.stderr


def test_damaged_and_foreign_files(path):
    data = workbook(path, Answers=PANEL).read_bytes()
    for damaged in (
        data[: len(data) // 2],
        data[:700] + bytes(50) + data[750:],
        b"\xd0\xcf\x11\xe0" + bytes(600),
    ):
        path.write_bytes(damaged)
        assert "damaged workbook" in refusal(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("panel.csv", PANEL)
    assert "zip archive" in refusal(path)


def test_a_damaged_xls_file_never_shows_a_backtrace(path, capfd):
    data = (SAVED / "panel.xls").read_bytes()
    for start in range(1536, 4096, 7):
        path.write_bytes(data[:start] + b"\xff" + data[start + 1 :])
        with suppress(InputError, DaggWarning):
            api.pool(path, sheet="Answers")
    assert capfd.readouterr().err == ""


def test_oversized_workbooks(path):
    far = workbook(path, lambda sheet: sheet.__setitem__("XFD1048576", 1), Answers=PANEL)
    assert "cell XFD1048576, which is past the limit of 10,000,000" in refusal(far)
    with zipfile.ZipFile(SAVED / "panel.ods") as original, zipfile.ZipFile(path, "w") as changed:
        for name in original.namelist():
            repeated = b'<table:table-row table:number-rows-repeated="9000000" '
            changed.writestr(name, original.read(name).replace(b"<table:table-row ", repeated, 2))
    assert "limit of 10,000,000 cells" in refusal(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(60_000_000))
    assert "limit of 100 times its size" in refusal(path)


@pytest.mark.parametrize("padding", [0, 700_000])
def test_gzip(tmp_path, padding):
    path, packed = tmp_path / "panel.csv.gz", gzip.compress(PANEL.encode() + b"\n" * padding)
    path.write_bytes(packed)
    assert chances(path) == CLEAN
    path.write_bytes(packed[:-9])
    assert "incomplete gzip" in refusal(path)


def test_gzip_that_expands_enormously(path):
    path.write_bytes(gzip.compress(bytes(1_000_000)) * 200)
    assert "limit of 100 times its size" in refusal(path)
