"""The societies that the rows of a large file belong to, as numbers."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import count
from operator import call
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Integers
from dirichlet_cli.society.models import Heading
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.codebook import Codebook


class Numbered(NamedTuple):
    heading: Heading
    question: str | None
    weighting: str | None


class Numbering:
    def __init__(self) -> None:
        self.societies: dict[int, Numbered] = {}
        self._numbers: dict[Numbered, int] = {}
        self._unused = count()
        self._codebook = lru_cache(maxsize=2)(lambda *alike: Codebook(self._numberer(*alike)))

    def of(self, columns: Columns) -> Integers:
        """One number for each of the usual rows. Any thread may ask."""
        cells, weighting, headings = columns.labels.get("question"), columns.weighting, columns.headings
        if isinstance(cells, Cells) and len(headings) == 1:
            return self._codebook(headings[0], weighting).numbers(cells)
        lengths = np.diff(columns.rows.searchsorted(columns.heading_bounds))
        if cells is None:
            return np.repeat([self._number(each, weighting, None) for each in headings], lengths)
        numberers = np.array([self._numberer(each, weighting) for each in headings]).repeat(lengths)
        return np.fromiter(map(call, numberers, columns.texts("question", slice(None))), np.int64)

    def _numberer(self, heading: Heading, weighting: str | None) -> Callable[[str | None], int]:
        return cache(partial(self._number, heading, weighting))

    def _number(self, heading: Heading, weighting: str | None, question: str | None) -> int:
        society = Numbered(heading, question or heading.question, weighting)
        # setdefault is atomic, so threads that meet a society together get the same number.
        number = self._numbers.setdefault(society, next(self._unused))
        self.societies[number] = society
        return number
