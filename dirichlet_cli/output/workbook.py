"""Results as an Excel workbook, in which users' text and fractions stay text."""

import io
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from itertools import islice
from math import isfinite
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import columns_taken, printable, quoted
from dirichlet_cli.output.description import Kind, Rows

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767
"""Excel's limits for a sheet and for a cell."""
_DIGITS_KEPT, _MOST_PLACES, _LARGEST_EXPONENT = 15, 30, 300
_NARROWEST, _WIDEST, _NUMBER_WIDTH = 8, 60, 12
_ROWS_MEASURED = 1000
_CREATED = datetime(2000, 1, 1)
"""A fixed date, so that the same result gives the same bytes."""


def write_workbook(rows: Rows, stream: IO[bytes]) -> None:
    """The stream gets nothing until all of the workbook is made."""
    header_row = 0 if rows.setting is None else 1
    if len(rows.columns) > MOST_COLUMNS:
        raise _too_large(f"the result has {len(rows.columns):,} columns, and a sheet holds {MOST_COLUMNS:,}")
    rows = _held(rows, MOST_ROWS - header_row - 1)
    made = io.BytesIO()
    # Finished rows wait on disk, in a folder that goes even if the run is stopped.
    with TemporaryDirectory(prefix="dagg-", ignore_cleanup_errors=True) as folder:
        book = Workbook(made, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"created": _CREATED})
        _Sheet(book).fill(rows, header_row)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
    stream.write(made.getvalue())


def _held(rows: Rows, room: int) -> Rows:
    """Counting is far quicker than writing, so a refusal comes at once."""
    batches = []
    for batch in rows.batches:
        room -= len(batch[0])
        if room < 0:
            raise _too_large(f"the result has more than the {MOST_ROWS:,} rows that a sheet holds")
        batches.append(batch)
    return rows._replace(batches=batches)


def _too_large(problem: str) -> InputError:
    return InputError(problem, "write .csv or .json, which have no such limit")


class _Double(float):
    """xlsxwriter formats a number to 16 digits, and some doubles need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).upper().removesuffix(".0")


class _Sheet:
    def __init__(self, book: Workbook) -> None:
        self._sheet = book.add_worksheet("dagg")
        # The format @ keeps a cell text even after someone edits it.
        self._plain = book.add_format({"num_format": "@"})
        self._header = book.add_format({"num_format": "@", "bold": True, "bottom": 1})
        self._book = book
        self._by_places: dict[int, object] = {}

    def fill(self, rows: Rows, header_row: int) -> None:
        if rows.setting is not None:
            self._text(0, 0, f"# {rows.setting}")
        measured = list(islice(rows.one_by_one(), _ROWS_MEASURED))
        for column, (name, kind) in enumerate(rows.columns):
            self._text(header_row, column, name, self._header)
            self._sheet.set_column(column, column, _width(name, kind, [row[column] for row in measured]))
        self._sheet.freeze_panes(header_row + 1, 0)
        # Fractions are text on purpose, so Excel need not flag each one.
        everywhere = "A1:XFD1048576"
        self._sheet.ignore_errors({"number_stored_as_text": everywhere})
        by_kind = {"text": self._text, "exact": self._text, "decimal": self._decimal, "number": self._number}
        writers: list[Any] = [by_kind[kind] for _, kind in rows.columns]
        for row, cells in enumerate(rows.one_by_one(), header_row + 1):
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    writers[column](row, column, cell)

    def _text(self, row: int, column: int, given: str, style: object = None) -> None:
        text, style = printable(given), style or self._plain
        # Excel counts in UTF-16, where an emoji takes two.
        if len(text) > MOST_CHARACTERS // 2 and len(text.encode("utf-16-le")) // 2 > MOST_CHARACTERS:
            raise _too_large(f"{quoted(text)} is too long for a cell, which holds {MOST_CHARACTERS:,}")
        if text.startswith("<r>") and text.endswith("</r>"):
            # xlsxwriter would take this for its own markup, and copy it unescaped.
            if self._sheet.write_rich_string(row, column, text[0], text[1], text[2:], style):
                raise _too_large(f"{quoted(text)} is too long for a cell")
        else:
            self._sheet.write_string(row, column, text, style)

    def _number(self, row: int, column: int, number: float) -> None:
        if isfinite(number):
            self._sheet.write_number(row, column, _Double(number))
        else:
            self._text(row, column, str(number))

    def _decimal(self, row: int, column: int, text: str) -> None:
        """A number that shows its places as written, unless Excel would lose some of its digits."""
        value = Decimal(text)
        _, digits, exponent = value.as_tuple()
        if (
            not isinstance(exponent, int)
            or len(digits) > _DIGITS_KEPT
            or abs(exponent) > _LARGEST_EXPONENT - _DIGITS_KEPT
        ):
            self._text(row, column, text)
            return
        places = -exponent if -_MOST_PLACES <= exponent < 0 else 0
        if places not in self._by_places:
            pattern = "0." + "0" * places if places else "General"
            self._by_places[places] = self._book.add_format({"num_format": pattern})
        self._sheet.write_number(row, column, _Double(value), self._by_places[places])


def _width(name: str, kind: Kind, cells: Sequence[Any]) -> int:
    needs = [_NUMBER_WIDTH] if kind == "number" else [columns_taken(cell[:_WIDEST]) for cell in cells if cell]
    return min(max(_NARROWEST, columns_taken(name), *needs), _WIDEST) + 2
