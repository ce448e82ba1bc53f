"""A whole table in memory, as columns, whether it came from text, Parquet, Arrow or a data frame."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import lookalike_fault, lookalikes
from dirichlet_cli.core.numbers import parse
from dirichlet_cli.core.wording import folded
from dirichlet_cli.tables.csv_text import with_point
from dirichlet_cli.tables.header import NO_VALUE, repeated_header_fault
from dirichlet_cli.tables.request import Taken
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.coded import Coded
from dirichlet_cli.tables.tokeniser.column_reader import Values
from dirichlet_cli.tables.tokeniser.numbers import Numbers

_Value = TypeVar("_Value")

Column = Coded | Values

_PLAIN = re.compile(r"[0-9]\.[0-9]{1,99}([eE]-[0-9]{1,3})?")


@dataclass(frozen=True)
class Table:
    file: str
    names: Sequence[str]
    columns: Sequence[Column]
    positions: Array
    describe: Callable[[int, int | None], str]
    """From a row's position, and perhaps a column, to its place, such as its file and line."""
    notes: list[str] = field(default_factory=list)
    number_text: Callable[[str], str] = str
    """A cell's number with a decimal point, unless its mark is ambiguous."""
    taken: Taken = field(default_factory=Taken)

    def __len__(self) -> int:
        return len(self.positions)

    def place(self, row: int, column: int | None = None) -> str:
        return self.describe(int(self.positions[row]), column)

    def only(self, rows: Array) -> "Table":
        columns = [column.only(rows) for column in self.columns]
        return replace(self, columns=columns, positions=self.positions[rows])

    def with_columns(self, names: Sequence[str], columns: Sequence[Column]) -> "Table":
        return replace(
            self, names=names, columns=columns, describe=lambda position, _: self.describe(position, None)
        )

    def labels(self, column: int) -> Coded:
        """A blank cell has the label ""."""
        if isinstance(cells := self.columns[column], Values):
            raise InputError(
                f"the column {self.names[column]} holds numbers, not labels", "use another", place=self.file
            )
        return cells

    def filled_labels(self, column: int) -> Coded:
        labels = self.labels(column)
        if labels.labels and not labels.labels[0]:
            raise InputError(
                f"the {folded(self.names[column])} is blank",
                "fill it in on every row; if this is a totals row or a remark, delete it",
                place=self.place(int(labels.codes.argmin()), column),
            )
        return labels

    def first_place(self, cells: Coded, label: str) -> str:
        return self.place(int(cells.among({label}).argmax()))

    def refuse_lookalikes(self, kind: str, cells: Coded) -> None:
        for pair in lookalikes(cells.labels):
            earlier, later = sorted(pair, key=lambda label: cells.among({label}).argmax())
            fault = lookalike_fault(kind, later, earlier, self.first_place(cells, earlier))
            raise fault.at(self.first_place(cells, later))

    def refuse_repeated_header(self) -> None:
        names = {folded(name) for name in self.names} - {""}
        named = [cells for name, cells in zip(self.names, self.columns, strict=True) if name]
        is_header = np.ones(len(self), bool)
        # The column with the fewest labels nearly always shows at once that no row is a header.
        for cells in sorted(
            named, key=lambda cells: len((cells.odd if isinstance(cells, Values) else cells).labels)
        ):
            coded = cells.odd if isinstance(cells, Values) else cells
            if not (found := {label for label in coded.labels if folded(label) in names}):
                return
            is_header &= self._rows_among(cells, found)
        if is_header.any():
            raise repeated_header_fault().at(self.place(int(is_header.argmax())))

    def _rows_among(self, cells: Column, texts: Collection[str]) -> Array:
        """Of a column of numbers, only the cells that were not plain numbers still have their text."""
        if isinstance(cells, Coded):
            return cells.among(texts)
        is_among = np.zeros(len(self), bool)
        is_among[cells.odd_rows] = cells.odd.among(texts)
        return is_among

    def converted(self, column: int, cells: Coded, convert: Callable[[str], _Value]) -> list[_Value]:
        """The value of each distinct label. A fault is placed at the first row that has one."""
        values, faults = [], {}
        for code, label in enumerate(cells.labels):
            try:
                values.append(convert(label))
            except InputError as error:
                faults[code] = error
        if faults:
            row = int(np.isin(cells.codes, list(faults)).argmax())
            raise faults[cells.codes[row]].at(self.place(row, column), self.names[column])
        return values

    def per_row(self, column: int, convert: Callable[[str], int]) -> Array:
        """The whole number that each row's label stands for."""
        cells = self.labels(column)
        return np.array(self.converted(column, cells, convert), np.int64)[cells.codes]

    def probabilities(self, column: int, percent: bool) -> Array:
        """NaN where there is no value. Their range is not checked."""
        cells = self.columns[column]
        assert isinstance(cells, Values)
        values = cells.values
        if len(cells.odd_rows):
            odd, values = replace(self, positions=self.positions[cells.odd_rows]), values.copy()
            read = odd.converted(column, cells.odd, lambda text: _probability(text, percent))
            values[cells.odd_rows] = np.take(read, cells.odd.codes)
        return values

    def has_percent_sign(self, column: int) -> Array:
        """For each row, when the table was read as percentages."""
        cells = self.columns[column]
        assert isinstance(cells, Values)
        return self._rows_among(cells, {text for text in cells.odd.labels if "%" in text})


def floats_of(numbers: Numbers, cells: Cells, percent: bool) -> tuple[Array, Array]:
    values, is_right = numbers.nearest_floats()
    if percent and b"%" in cells.text.data:
        is_right &= numbers.places < 2  # the others may have a sign of their own
    return values / 100 if percent else values, is_right


def _probability(text: str, percent: bool) -> float:
    if folded(text) in NO_VALUE:
        return np.nan
    if _PLAIN.fullmatch(text):
        return float(text) / (100 if percent else 1)
    # No probability has a thousands separator, so a comma is a decimal mark.
    number = parse(with_point(text))
    value = float(number.value) if abs(number.value) < 1e300 else np.inf
    return value / (100 if percent and "%" not in text else 1)
