"""The societies that the rows of a large file belong to, as numbers."""

from functools import cache, lru_cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Integers
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.codebook import Codebook


class Numbered(NamedTuple):
    heading: Heading
    topic: Topic
    weighting: str | None
    is_stated: bool


class Numbering:
    def __init__(self) -> None:
        self.societies: dict[int, Numbered] = {}
        self._numbers: dict[Numbered, int] = {}
        self._unused = count()
        self._number = cache(self._new_number)
        self._codebook = lru_cache(maxsize=2)(lambda *alike: Codebook(partial(self._number, *alike)))

    def of(self, columns: Columns) -> Integers:
        """One number for each of the usual rows. Any thread may ask."""
        alike, headings = (columns.weighting, "n" in columns.numbers), columns.headings
        questions = columns.labels.get("question")
        if isinstance(questions, Cells) and len(headings) == 1 and "round" not in columns.labels:
            return self._codebook(*alike, headings[0], None).numbers(questions)
        # A society's rows mostly stand together, so only the first of each stretch is looked up.
        heading = np.arange(len(headings)).repeat(np.diff(columns.rows.searchsorted(columns.heading_bounds)))
        is_first = np.diff(heading, prepend=-1) != 0
        for cells in (columns.labels[field] for field in Topic._fields if field in columns.labels):
            is_first[1:] |= cells.changes() if isinstance(cells, Cells) else cells[1:] != cells[:-1]
        firsts = np.flatnonzero(is_first)
        numbers = map(
            partial(self._number, *alike),
            map(headings.__getitem__, heading[firsts].tolist()),
            columns.texts("round", firsts),
            columns.texts("question", firsts),
        )
        return np.fromiter(numbers, np.int64).repeat(np.diff(firsts, append=len(heading)))

    def _new_number(
        self,
        weighting: str | None,
        is_stated: bool,
        heading: Heading,
        round: str | None,
        question: str | None,
    ) -> int:
        society = Numbered(heading, heading.topic_of(question, round), weighting, is_stated)
        # setdefault is atomic, so threads that meet a society together get the same number.
        number = self._numbers.setdefault(society, next(self._unused))
        self.societies[number] = society
        return number
