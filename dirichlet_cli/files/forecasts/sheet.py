"""A table as whole columns, whether the standard library or polars cut it up."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

import numpy as np

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.header import NO_VALUE
from dirichlet_cli.files.table import label_in
from dirichlet_cli.forecasts.panel import Array, compact
from dirichlet_cli.rational import parse
from dirichlet_cli.society.outcomes import folded

if TYPE_CHECKING:
    import polars as pl

_Value = TypeVar("_Value")

Column: TypeAlias = "list[str] | pl.Series"

_PLAIN = re.compile(r" *[0-9]{1,9}(\.[0-9]{0,99})? *")


class Coded(NamedTuple):
    """A column of text as its distinct labels, and each row's index among them."""

    labels: Sequence[str]
    codes: Array

    def at(self, row: int) -> str:
        return self.labels[int(self.codes[row])]

    def relabelled(self, labels: Sequence[str]) -> "Coded":
        """With each label replaced, equal ones merged, and all in an order that no row decides."""
        distinct = sorted(sorted(set(labels)), key=str.casefold)
        index = {label: number for number, label in enumerate(distinct)}
        return Coded(distinct, np.array([index[label] for label in labels], np.int64).take(self.codes))

    def only(self, rows: Array) -> "Coded":
        used, codes = compact(self.codes[rows], len(self.labels))
        return Coded([self.labels[index] for index in used.tolist()], codes)

    def among(self, labels: Collection[str]) -> Array:
        """A mask of the rows that hold one of these."""
        return np.array([label in labels for label in self.labels], bool).take(self.codes)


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
        columns = [_rows_of(column, np.flatnonzero(rows)) for column in self.columns]
        return replace(self, columns=columns, positions=self.positions[rows])

    def with_columns(self, names: Sequence[str], columns: Sequence[Column]) -> "Sheet":
        return replace(self, names=names, columns=columns)

    def labels(self, column: int) -> Coded:
        """A blank cell has the label ""."""
        raw = coded(self.columns[column])
        return raw.relabelled([label_in(cell) or "" for cell in raw.labels])

    def filled_labels(self, column: int) -> Coded:
        labels = self.labels(column)
        if labels.labels and not labels.labels[0]:
            raise InputError(
                f"the {folded(self.names[column])} is blank",
                "fill it in on every row; if this is a totals row or a remark, delete it",
                place=self.place(int(labels.codes.argmin())),
            )
        return labels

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

    def probabilities(self, column: int, percent: bool) -> Array:
        """NaN where there is no value. Their range is not checked."""
        cells = self.columns[column]
        if isinstance(cells, list):
            values = np.array([float(cell) if _PLAIN.fullmatch(cell) else np.nan for cell in cells])
        else:
            from dirichlet_cli.files.forecasts.frames import plain_floats

            values = plain_floats(cells)
        if percent:
            values = values / 100
        if (is_odd := np.isnan(values)).any():
            odd = self.with_columns([self.names[column]], [cells]).only(is_odd)
            texts = coded(odd.columns[0])
            values = values.copy()
            values[is_odd] = np.take(
                odd.converted(0, texts, lambda text: _probability(text, percent)), texts.codes
            )
        return values


def coded(column: Column) -> Coded:
    if not isinstance(column, list):
        from dirichlet_cli.files.forecasts.frames import categories_of

        return Coded(*categories_of(column))
    index: dict[str, int] = {}
    codes = np.array([index.setdefault(cell, len(index)) for cell in column], np.int64)
    return Coded(list(index), codes)


def _rows_of(column: Column, rows: Array) -> Column:
    return [column[row] for row in rows.tolist()] if isinstance(column, list) else column.gather(rows)


def _probability(text: str, percent: bool) -> float:
    if folded(text) in NO_VALUE:
        return np.nan
    # No probability has a thousands separator, so a comma is a decimal mark.
    number = parse(text.replace(",", ".") if text.count(",") == 1 and "." not in text else text)
    value = number.value / (100 if percent and "%" not in text else 1)
    return float(value) if abs(value) < 1e300 else np.inf
