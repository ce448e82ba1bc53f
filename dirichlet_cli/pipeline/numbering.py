"""The societies that the rows of a large file belong to, as numbers."""

import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dirichlet_cli.files.bulk.cells import Array
from dirichlet_cli.files.bulk.columns import Columns
from dirichlet_cli.files.records import Heading
from dirichlet_cli.pipeline.accounts import Account, Accounts
from dirichlet_cli.society.block import Block


class _Society(NamedTuple):
    heading: Heading
    question: str | None
    weighting: str | None


class _ByLabel(dict[str | None, int]):
    def __init__(self, register: Callable[[str | None], int]) -> None:
        self._register = register

    def __missing__(self, label: str | None) -> int:
        self[label] = number = self._register(label)
        return number


class Numbering:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._societies: list[_Society] = []
        self._numbers: dict[_Society, int] = {}
        self._by_label: dict[tuple[Heading, str | None], _ByLabel] = {}
        self._lock = threading.Lock()

    def of(self, columns: Columns) -> Array:
        """One number for each of the usual rows. Any thread may ask."""
        numbers = np.empty(len(columns.rows), np.int64)
        questions = columns.texts("question", slice(None)) if "question" in columns.labels else None
        spans = pairwise(columns.rows.searchsorted(columns.heading_bounds).tolist())
        for heading, (start, stop) in zip(columns.headings, spans, strict=True):
            if questions is None:
                numbers[start:stop] = self._number(_Society(heading, heading.question, columns.weighting))
            else:
                number_of = self._labels_under(heading, columns.weighting).__getitem__
                numbers[start:stop] = np.fromiter(map(number_of, questions[start:stop]), np.int64)
        return numbers

    def account(self, number: int, position: int, has_decimal_weights: bool) -> Account:
        heading, question, weighting = self._societies[number]
        account = self._accounts.account(heading, question, position)
        return account.weighed(weighting, position, has_decimal_weights)

    def shared_out(self, held: Sequence[tuple[Array, Block]]) -> Iterator[tuple[Account, Block]]:
        """From blocks and the numbers of their types to one block for each society."""
        if not held:
            return
        numbers, block = np.concatenate([each for each, _ in held]), Block.joined([each for _, each in held])
        if (numbers[1:] < numbers[:-1]).any():
            order = numbers.argsort(kind="stable")
            numbers, block = numbers[order], block[order]
        for start, stop in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]):
            yield self.account(numbers[start], int(block.positions[start]), False), block[start:stop]

    def _labels_under(self, heading: Heading, weighting: str | None) -> _ByLabel:
        by_label = _ByLabel(
            lambda label: self._number(_Society(heading, heading.question_of(label), weighting))
        )
        return self._by_label.setdefault((heading, weighting), by_label)

    def _number(self, society: _Society) -> int:
        with self._lock:
            number = self._numbers.setdefault(society, len(self._societies))
            if number == len(self._societies):
                self._societies.append(society)
        return number
