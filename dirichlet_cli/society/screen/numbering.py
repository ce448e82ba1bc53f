"""The societies that the rows of a large file belong to, as numbers."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import count, pairwise
from operator import call

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.society.engine.block import Block
from dirichlet_cli.society.questions import Account, Accounts
from dirichlet_cli.society.read.records import Heading
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.society.screen.fingerprints import NameColumn
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.codebook import Codebook

_Society = tuple[Heading, str | None, str | None]
"""A heading, a question and a way of weighing types."""


class _Register:
    def __init__(self) -> None:
        self.societies: dict[int, _Society] = {}
        self._numbers: dict[_Society, int] = {}
        self._unused = count()

    def number(self, heading: Heading, weighting: str | None, label: str | None) -> int:
        # setdefault is atomic, so threads that meet a society together get the same number.
        society = heading, heading.question_of(label), weighting
        self.societies[number := self._numbers.setdefault(society, next(self._unused))] = society
        return number

    def numberer(self, heading: Heading, weighting: str | None) -> Callable[[str | None], int]:
        return cache(partial(self.number, heading, weighting))

    def codebook(self, heading: Heading, weighting: str | None) -> Codebook:
        return Codebook(self.numberer(heading, weighting))


class Numbering:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts, self._register = accounts, _Register()
        self._codebook = lru_cache(maxsize=2)(self._register.codebook)

    def of(self, columns: Columns) -> Array:
        """One number for each of the usual rows. Any thread may ask."""
        cells, weighting, headings = columns.labels.get("question"), columns.weighting, columns.headings
        if isinstance(cells, Cells) and len(headings) == 1:
            return self._codebook(headings[0], weighting).numbers(cells)
        lengths = np.diff(columns.rows.searchsorted(columns.heading_bounds))
        if cells is None:
            return np.repeat([self._register.number(each, weighting, None) for each in headings], lengths)
        numberers = np.array([self._register.numberer(each, weighting) for each in headings]).repeat(lengths)
        return np.fromiter(map(call, numberers, columns.texts("question", slice(None))), np.int64)

    def account(self, number: int, position: int, has_decimal_weights: bool) -> Account:
        heading, question, weighting = self._register.societies[number]
        account = self._accounts.account(heading, question, position)
        return account.weighed(weighting, position, has_decimal_weights)

    def names(self, columns: Columns, societies: Array, some: Array | slice) -> None:
        """Enter the names of some of the usual rows. Any thread may."""
        if "name" in columns.labels and len(positions := columns.positions[columns.rows[some]]):
            column = NameColumn.of(societies[some], positions, columns.labels["name"][some])
            self._accounts.names.columns.append(column)

    def finish(self) -> None:
        self._accounts.names.parts = {
            number: society[:2] for number, society in self._register.societies.items()
        }

    def shared_out(self, held: Sequence[tuple[Array, Block]]) -> Iterator[tuple[Account, Block]]:
        """From blocks and the numbers of their types to one block for each society."""
        numbers, block = np.concatenate([each for each, _ in held]), Block.joined([each for _, each in held])
        if (numbers[1:] < numbers[:-1]).any():
            order = numbers.argsort(kind="stable")
            numbers, block = numbers[order], block[order]
        for start, stop in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]):
            yield self.account(numbers[start], int(block.positions[start]), False), block[start:stop]
