"""A batch of types as columns, which is what the screen works on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dirichlet_cli.files.bulk.cells import Array, Cells
from dirichlet_cli.files.bulk.numbers import Numbers
from dirichlet_cli.files.records import Heading, Record


@dataclass(frozen=True)
class Columns:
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
    labels: dict[str, Cells]
    decode: Callable[[bytes], str | None]

    def records_except(self, done: Array) -> Iterator[Record]:
        left = np.ones(len(self.positions), bool)
        left[done] = False
        for row in np.flatnonzero(left).tolist():
            yield from self.record(row)
