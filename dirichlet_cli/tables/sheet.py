"""A table as whole columns, whether it came from text, Parquet, Arrow or a data frame."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import lookalike_fault, lookalikes
from dirichlet_cli.core.numbers import parse
from dirichlet_cli.core.wording import folded
from dirichlet_cli.tables.header import NO_VALUE
from dirichlet_cli.tables.table import with_point
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.coded import Coded
from dirichlet_cli.tables.tokeniser.numbers import Numbers
from dirichlet_cli.tables.tokeniser.table_columns import Values

_Value = TypeVar("_Value")

Column = Coded | Values

_PLAIN = re.compile(r"[0-9]\.[0-9]{1,99}([eE]-[0-9]{1,3})?")


@dataclass(frozen=True)
class Sheet:
    file: str
    names: Sequence[str]
    columns: Sequence[Column]
    positions: Array
    describe: Callable[[int], str]
    """From a row's position to its place, such as its file and line."""
    notes: list[str] = field(default_factory=list)
    number_text: Callable[[str], str] = str
    """A cell's number with a decimal point, unless its mark is ambiguous."""

    def __len__(self) -> int:
        return len(self.positions)

    def place(self, row: int) -> str:
        return self.describe(int(self.positions[row]))

    def only(self, rows: Array) -> "Sheet":
        columns = [column.only(rows) for column in self.columns]
        return replace(self, columns=columns, positions=self.positions[rows])

    def with_columns(self, names: Sequence[str], columns: Sequence[Column]) -> "Sheet":
        return replace(self, names=names, columns=columns)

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
                place=self.place(int(labels.codes.argmin())),
            )
        return labels

    def first_place(self, cells: Coded, label: str) -> str:
        return self.place(int(cells.among({label}).argmax()))

    def refuse_lookalikes(self, kind: str, cells: Coded) -> None:
        for pair in lookalikes(cells.labels):
            earlier, later = sorted(pair, key=lambda label: cells.among({label}).argmax())
            fault = lookalike_fault(kind, later, earlier, self.first_place(cells, earlier))
            raise fault.at(self.first_place(cells, later))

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
            raise faults[cells.codes[row]].at(self.place(row), self.names[column])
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
        has_sign = np.zeros(len(self), bool)
        has_sign[cells.odd_rows] = cells.odd.among({text for text in cells.odd.labels if "%" in text})
        return has_sign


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
