"""Tables that dagg has written out as CSV text, and the way back from that text to the user's own rows."""

import csv
import io
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.tables.source import Places


class CsvWriter:
    def __init__(self, separator: str = ",") -> None:
        self._text = io.StringIO()
        self._writer = csv.writer(self._text, delimiter=separator, lineterminator="\n")
        self._lines = 0
        self.continued: list[int] = []
        """The lines that start no row, because a cell holds a line break."""

    def add_line(self, line: str) -> None:
        self._text.write(line + "\n")
        self._lines += 1

    def add_row(self, cells: Sequence[str]) -> None:
        joined, breaks = "".join(cells), 0
        if "\n" in joined or "\r" in joined:
            cells = [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
            breaks = "".join(cells).count("\n")
            self.continued += range(self._lines + 2, self._lines + 2 + breaks)
        self._writer.writerow(cells)
        self._lines += 1 + breaks
        if self._text.tell() > limits.UNPACKED_BYTES:
            raise InputError(
                f"its table is past the limit of {limits.UNPACKED_BYTES:,} characters",
                "give it as a long table in CSV",
            )

    def data(self) -> bytes:
        return self._text.getvalue().encode(errors="replace")


@dataclass(frozen=True)
class RowPlaces(Places):
    continued: Sequence[int]
    """The lines that start no row, in order."""

    def row_of(self, line: int) -> int:
        return line - bisect_right(self.continued, line)

    def of_lines(self, lines: Iterable[int]) -> str:
        return listed(dict.fromkeys(map(self.of, lines)))


@dataclass(frozen=True)
class FramePlaces(RowPlaces):
    def of(self, line: int, column: int | None = None) -> str:
        row = self.row_of(line) - 1
        return f"row {row}" if row else "the header"


@dataclass(frozen=True)
class SheetPlaces(RowPlaces):
    sheet: str
    first_column: int

    def of(self, line: int, column: int | None = None) -> str:
        row = self.row_of(line)
        return sheet_place(self.sheet, row - 1, None if column is None else self.first_column + column)


def sheet_place(sheet: str, row: int, column: int | None) -> str:
    """The row and the column count from 0."""
    where = f"row {row + 1}" if column is None else f"cell {column_letters(column)}{row + 1}"
    return f"sheet {quoted(sheet)}, {where}"


def column_letters(column: int) -> str:
    return "" if column < 0 else column_letters(column // 26 - 1) + chr(ord("A") + column % 26)
