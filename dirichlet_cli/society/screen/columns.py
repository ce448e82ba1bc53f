"""A batch of types as columns, which is what the screen works on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dirichlet_cli.core.arrays import Array, times
from dirichlet_cli.society.engine.block import Block
from dirichlet_cli.society.models import Heading
from dirichlet_cli.society.read.records import WEIGHTS, Record
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.numbers import FRACTION, Numbers


@dataclass(frozen=True)
class Columns:
    size: int
    headings: Sequence[Heading]
    heading_bounds: Array
    """The rows of headings[i] are those from heading_bounds[i] up to heading_bounds[i + 1]."""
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
