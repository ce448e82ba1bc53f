"""One sheet as CSV text. A cell that the text would misrepresent is refused."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any

from python_calamine import CalamineSheet, CellError

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.tables.csv_text import THOUSANDS, CsvText, is_comment
from dirichlet_cli.tables.rewritten import CsvWriter, SheetPlaces, sheet_place
from dirichlet_cli.tables.source import Source
from dirichlet_cli.tables.workbook.markup import Markup

_ROWS_AT_THE_TOP = limits.LINES_ABOVE_HEADER + 2
_BREAKS_A_COMMENT = re.compile('[,"\r\n]')


class _Uncalculated:
    def __str__(self) -> str:
        return "=formula"


class Sheet:
    def __init__(self, file: str, cells: CalamineSheet, markup: Markup, percent: bool) -> None:
        self.name, self._file = cells.name, file
        self._cells, self._markup, self._percent = cells, markup, percent
        columns = [column for _, column in markup.uncalculated]
        self._left = min([*columns, cells.start[1]] if cells.start else columns, default=0)

    @property
    def has_data(self) -> bool:
        return self._cells.start is not None

    def top(self) -> Source:
        """As far down as a header may stand."""
        writer = CsvWriter()
        for row in islice(self._rows(), _ROWS_AT_THE_TOP):
            writer.add_row(_from_the_comment(list(map(_text, row))))
        return self._source(writer)

    def table(self, top: CsvText, used: Collection[int], numeric: Collection[int]) -> Source:
        """The whole sheet, once the header and the columns that will be read are known."""
        assert isinstance(top.source.places, SheetPlaces)
        header = top.source.places.row_of(top.header_line) - 1
        writer, decimals = CsvWriter(), set()
        for number, row in enumerate(self._with_merged_cells(header, numeric)):
            texts = list(map(_text, row))
            if number < header:
                writer.add_row(_from_the_comment(texts))
            elif number > header and (comment := _lone_comment(row, texts)):
                writer.add_line(comment)
            else:
                for index, value in enumerate(row):
                    if index in used or number == header:
                        self._refuse_unless_known(value, number, index)
                    if type(value) is float and len(texts[index]) > 4 and THOUSANDS.fullmatch(texts[index]):
                        decimals.add(texts[index])
                if self._percent:
                    self._add_percent_signs(row, texts, number, numeric)
                writer.add_row(texts)
        return self._source(writer, frozenset(decimals))

    def _source(self, writer: CsvWriter, decimals: frozenset[str] = frozenset()) -> Source:
        places = SheetPlaces(writer.continued, self.name, self._left)
        return Source.rewritten(self._file, writer.data(), places, decimals)

    def _rows(self) -> Iterator[list[Any]]:
        """From the sheet's first row, and from its first column that holds anything."""
        formulas: dict[int, list[int]] = {}
        for row, column in self._markup.uncalculated:
            formulas.setdefault(row, []).append(column - self._left)
        (_, left), (bottom, right) = self._cells.start or (0, 0), self._cells.end or (0, 0)
        indent, width = [None] * (left - self._left), max(right + 1, self._markup.width) - self._left
        stored = self._cells.iter_rows(preserve_errors=True, empty_as_none=True)
        for number in range(max([bottom, *formulas]) + 1):
            try:
                cells: list[Any] = [*indent, *next(stored, ())]
            except OverflowError:
                raise InputError(
                    "a number is formatted as a duration, and is too large for one",
                    "format it as a number",
                    place=sheet_place(self.name, number, None),
                ) from None
            cells += [None] * (width - len(cells))
            for index in formulas.get(number, ()):
                cells[index] = _Uncalculated()
            yield cells

    def _with_merged_cells(self, header: int, numeric: Collection[int]) -> Iterator[list[Any]]:
        """Below the header, a cell that is merged downwards counts on each row that has cells of its own."""
        starting: dict[int, list[tuple[int, int, int]]] = {}
        for (top, left), (bottom, right) in self._markup.merged or ():
            if top > header and left >= self._left:
                starting.setdefault(top, []).append((left - self._left, right - self._left, bottom))
        spanning: dict[int, tuple[Any, int]] = {}
        for number, row in enumerate(self._rows()):
            if spanning := {index: span for index, span in spanning.items() if span[1] >= number}:
                is_filled = any(cell is not None for index, cell in enumerate(row) if index not in spanning)
                for index, (value, _) in spanning.items():
                    row[index] = value if is_filled else None
            for left, right, bottom in starting.get(number, ()):
                if left < len(row) and row[left] is not None:
                    spanning[left] = (row[left], bottom)
                    if type(row[left]) in (int, float) and any(left < index <= right for index in numeric):
                        raise InputError(
                            "one number is merged across several columns",
                            "unmerge the cells, and give each its own number",
                            place=self._place(number, left),
                        )
            yield row

    def _refuse_unless_known(self, value: object, row: int, index: int) -> None:
        if isinstance(value, CellError):
            raise InputError(
                f"the cell shows the error {quoted(value.value)}",
                "correct its formula, or clear the cell if there is no value",
                place=self._place(row, index),
            )
        if isinstance(value, _Uncalculated):
            raise InputError(
                "the formula was saved without its result",
                "open the workbook in a spreadsheet, have it recalculate, and save it again",
                place=self._place(row, index),
            )

    def _add_percent_signs(
        self, row: list[Any], texts: list[str], number: int, numeric: Collection[int]
    ) -> None:
        """A cell that shows 25% holds 0.25, which --percent would divide again."""
        shown = self._markup.percentages
        for index in numeric:
            if type(row[index]) not in (int, float):
                continue
            if shown is None and 0 < row[index] <= 1:
                raise InputError(
                    f"an .xls file does not tell whether {texts[index]} is shown as a percentage",
                    "if the cells show a % sign, leave out --percent; else save the workbook as .xlsx",
                    place=self._place(number, index),
                )
            if shown and (number, self._left + index) in shown:
                texts[index] = f"{Decimal(texts[index]).scaleb(2):f}%"

    def _place(self, row: int, index: int) -> str:
        return sheet_place(self.name, row, self._left + index)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return value.value if isinstance(value, CellError) else str(value)


def _from_the_comment(texts: list[str]) -> list[str]:
    """A line such as `# prior: 1` counts in whichever column it starts."""
    start = next((index for index, text in enumerate(texts) if text), 0)
    return texts[start:] if texts[start].startswith("# ") else texts


def _lone_comment(row: list[Any], texts: list[str]) -> str | None:
    """As a line that needs no quotes, which would make it a label."""
    if texts.count("") == len(texts) - 1 and is_comment(text := max(texts)) and text in row:
        return _BREAKS_A_COMMENT.sub(" ", text)
    return None
