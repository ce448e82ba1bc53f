"""A batch of types as columns, which is what the screen works on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, times
from dirichlet_cli.society.engine.block import Block
from dirichlet_cli.society.heading import Heading
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.records import KEYS, WEIGHTS, Record
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.csv_grid import CsvGrid
from dirichlet_cli.tables.tokeniser.numbers import FRACTION, Numbers

FEWEST_FOR_ARRAYS = 8
"""With fewer types to a set of outcomes or a prior, the engine is faster."""


@dataclass(frozen=True)
class Columns:
    size: int
    headings: Sequence[Heading]
    heading_bounds: Array
    """The rows of headings[i] are those from heading_bounds[i] up to heading_bounds[i + 1].

    All have one prior. With no headings, every row is left to the engine.
    """
    positions: Array
    record: Callable[[int], Iterator[Record]]
    """Reads one row in the ordinary way."""

    rows: Array
    """The rows that have the batch's usual shape. What follows has one entry for each of them."""
    vector: Numbers
    """p or the counts, one array row an outcome."""
    numbers: dict[str, Numbers]
    labels: Mapping[str, Cells | Array]
    """As cells, or already as text."""

    @property
    def weighting(self) -> str | None:
        return next((field for field in WEIGHTS if field in self.numbers), None)

    @cached_property
    def weights(self) -> Numbers:
        if self.weighting:
            return self.numbers[self.weighting]
        ones = np.ones(len(self.rows), np.uint64)
        return Numbers(ones, ones, np.full(len(ones), FRACTION), np.ones(len(ones), bool))

    def well_formed(self) -> Array:
        """Where every number was read, and the weight is positive."""
        sound: Array = self.vector.readable.all(axis=0) & (self.weights.top > 0)
        for numbers in self.numbers.values():
            sound &= numbers.readable
        return sound

    def texts(self, label: str, some: Array | slice) -> list[str | None]:
        if label not in self.labels:
            return [None] * len(self.rows[some])
        cells = self.labels[label][some]
        return cells.texts() if isinstance(cells, Cells) else list(cells)

    def names(self, some: Array | slice) -> Array:
        if "name" not in self.labels:
            return np.empty(len(self.rows[some]), object)
        return np.array(self.texts("name", some), object)

    def block(self, some: Array | slice, counts: Array, divisors: Array) -> Block:
        weights, names = self.weights[some], self.names(some)
        bottoms = weights.whole_bottoms()
        return Block(self.positions[self.rows[some]], names, times(weights.top, 1), bottoms, counts, divisors)

    def records(self) -> Iterator[Record]:
        return self.records_except(self.rows[:0])

    def records_except(self, done: Array) -> Iterator[Record]:
        left = np.ones(len(self.positions), bool)
        left[done] = False
        for row in np.flatnonzero(left).tolist():
            yield from self.record(row)


class ScreenedFields(NamedTuple):
    """Where a table has the fields that the screen takes, beside p or the counts."""

    labels: dict[str, int]
    numbers: dict[str, int]
    percent: bool

    @classmethod
    def of(cls, table: CsvFields) -> "ScreenedFields | None":
        """None for ranges, and where the types may give their confidence in different ways."""
        known = table.header.fields
        if known.keys() & {"low", "high"} or known.keys() >= {"b", "n"}:
            return None
        return cls(
            {field: known[field] for field in KEYS if field in known},
            {field: known[field] for field in (*WEIGHTS, "b", "n") if field in known},
            table.percent,
        )

    def numbers_in(self, grid: CsvGrid, field: str, cells: Cells) -> Numbers:
        numbers = grid.numbers_in(cells)
        if field == "n":
            numbers.readable[_has_percent_sign(cells)] = False
        return _as_percentages(numbers, cells, is_alone=True) if self.percent and field == "b" else numbers


def vector_in(grid: CsvGrid, cells: Cells, heading: Heading | None, percent: bool) -> Numbers:
    """As `read.shares` has it. What that would refuse is marked unreadable."""
    is_yes_or_no = bool(heading and heading.is_yes_or_no)
    p = grid.numbers_in(cells)
    p = _as_percentages(p, cells, is_yes_or_no) if percent else p
    if not is_yes_or_no:
        return p
    whole = p.denominators()
    no = replace(p, top=whole - p.top, readable=p.readable & (p.top <= whole) & (whole > 0))
    return Numbers(*map(np.vstack, zip(vars(p).values(), vars(no).values(), strict=True)))


def _as_percentages(numbers: Numbers, cells: Cells, is_alone: bool) -> Numbers:
    is_bare = numbers.is_decimal & ~_has_percent_sign(cells)
    is_doubtful = is_bare & (numbers.top > 0) & (numbers.top < numbers.denominators()) if is_alone else False
    readable = numbers.readable & ~np.asarray(is_doubtful) & (numbers.denominators() > 0)
    return replace(numbers, places=numbers.places + 2 * is_bare.astype(np.int16), readable=readable)


def _has_percent_sign(cells: Cells) -> Array:
    inner = cells.unquoted().stripped() if b"%" in cells.text.data else None
    return (
        np.zeros(cells.starts.shape, bool)
        if inner is None
        else np.asarray(cells.text.codes.take(inner.ends - 1) == ord("%"))
    )
