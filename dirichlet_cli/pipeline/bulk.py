"""Batches of a large file through the screen, on several threads, in order."""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.files.bulk.cells import Array
from dirichlet_cli.files.bulk.columns import Columns
from dirichlet_cli.files.bulk.numbers import FRACTION, POWERS_OF_TEN, Numbers
from dirichlet_cli.files.records import Batch, Heading, Record
from dirichlet_cli.pipeline.groups import Groups, GroupSum
from dirichlet_cli.pipeline.ledger import Ledger
from dirichlet_cli.pipeline.screen import Screen
from dirichlet_cli.society.precision import MACHINE_PLACES, Shown
from dirichlet_cli.society.reading import Evidence

_THREADS = min(os.cpu_count() or 1, 4)
_screen_for = lru_cache(maxsize=4)(Screen)


class _Society(NamedTuple):
    heading: Heading
    question: str | None
    weighting: str | None


class _Numbering(dict[bytes | None, int]):
    """From the bytes of a question's cell to the number of its society, under one heading."""

    def __init__(self, register: Callable[[bytes | None], int]) -> None:
        self._register = register

    def __missing__(self, cell: bytes | None) -> int:
        self[cell] = number = self._register(cell)
        return number


class _Proved(NamedTuple):
    """Types whose counts the screen proved."""

    societies: Array
    weights: Numbers
    counts: Array
    positions: Array
    rounded: Array

    def only(self, some: Array) -> "_Proved":
        return _Proved(
            self.societies[some],
            self.weights[some],
            self.counts[:, some],
            self.positions[some],
            self.rounded[some],
        )


class _Screened(NamedTuple):
    size: int
    rest: Iterable[Record]
    shown: tuple[Shown, Shown] = (Shown(), Shown())
    groups: Groups | None = None
    singly: Callable[[], None] | None = None
    """Enters the proved types that the ledger wants one by one."""


class BulkPass:
    """Enters in the ledger what the screen proves, and gives back the rest."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._sums: defaultdict[int, GroupSum] = defaultdict(GroupSum)
        """By the number of outcomes, which may differ from one JSON line to the next."""
        self._societies: list[_Society] = []
        self._numberings: dict[tuple[Heading, str | None], _Numbering] = {}
        self._lock = threading.Lock()
        # Once it has freed one large block, glibc keeps smaller ones instead of mapping fresh pages for each.
        np.empty(1 << 24, np.uint8)

    def unproved(self, batches: Iterable[Batch]) -> Iterator[tuple[int, Iterable[Record]]]:
        """For each batch, its size and the records that are left for the engine."""
        with ThreadPoolExecutor(_THREADS) as pool:
            waiting: deque[Future[_Screened]] = deque()
            for batch in batches:
                waiting.append(pool.submit(self._screened, batch))
                if len(waiting) > _THREADS + 1:
                    yield self._entered(waiting.popleft().result())
            while waiting:
                yield self._entered(waiting.popleft().result())
        for number, first, is_decimal, tally in chain.from_iterable(
            map(GroupSum.tallies, self._sums.values())
        ):
            heading, question, weighting = self._societies[number]
            self._ledger.account(heading, question, first).weighed(weighting, first, is_decimal).tally.merge(
                tally
            )

    def _entered(self, screened: _Screened) -> tuple[int, Iterable[Record]]:
        self._ledger.see(*screened.shown)
        if screened.groups:
            self._sums[len(screened.groups.sums)].add(screened.groups)
        if screened.singly:
            screened.singly()
        return screened.size, screened.rest

    def _screened(self, batch: Batch) -> _Screened:
        columns = batch.columns()
        if (
            columns is None
            or "b" not in columns.numbers
            or not Screen.can_take(prior := columns.headings[0].prior)
        ):
            return _Screened(batch.size, batch.records())
        p, b, precision = columns.vector, columns.numbers["b"], self._ledger.reading.precision
        counts, is_proved = _screen_for(prior).judge(p, b, precision)
        weighting, weights = columns.weighting, columns.weights
        is_proved &= columns.well_formed()
        if not is_proved.any():
            return _Screened(batch.size, batch.records())

        rounded = (p.is_decimal.any(axis=0) | b.is_decimal) if precision else np.zeros(len(is_proved), bool)
        types = _Proved(
            self._society_numbers(columns, weighting),
            weights,
            counts,
            columns.positions[columns.rows],
            rounded,
        )
        is_summed = is_proved & self._can_be_summed(counts)
        summed, single = np.flatnonzero(is_summed), np.flatnonzero(is_proved & ~is_summed)
        groups = None
        if len(summed):
            groups = Groups.of(*(types if is_summed.all() else types.only(summed))).collapsed()
            groups = groups._replace(
                carrier_name=np.array(columns.texts("name", summed[groups.carrier_name]), object)
            )

        def singly() -> None:
            self._enter_singly(types.only(single), columns.texts("name", single))
            if self._ledger.is_thorough and "name" in columns.labels:
                self._enter_names(types.only(is_proved), columns.texts("name", np.flatnonzero(is_proved)))

        return _Screened(
            batch.size,
            columns.records_except(columns.rows[is_proved]),
            (_shown(p, is_proved), _shown(b, is_proved)),
            groups,
            singly,
        )

    def _can_be_summed(self, counts: Array) -> Array | bool:
        cap = self._ledger.options.cap
        if self._ledger.keeps_types:
            return False
        return True if cap is None else counts.sum(axis=0) <= min(int(cap), 2**62)

    def _enter_singly(self, types: _Proved, names: list[str | None]) -> None:
        weights = types.weights
        arrays = (
            types.societies,
            weights.top,
            weights.bottom,
            weights.places,
            types.counts.T,
            types.positions,
            types.rounded,
        )
        for name, number, top, bottom, places, counts, position, rounded in zip(
            names, *(array.tolist() for array in arrays), strict=True
        ):
            heading, question, weighting = self._societies[number]
            account = self._ledger.account(heading, question, position).weighed(
                weighting, position, places > 0
            )
            account.tally.rounded |= rounded
            self._ledger.enter(
                account, position, name, mpq(top, bottom * 10 ** max(places, 0)), Evidence(counts)
            )

    def _enter_names(self, types: _Proved, names: list[str | None]) -> None:
        known = {number: self._societies[number] for number in np.unique(types.societies).tolist()}
        last = int(types.positions.max())
        places = {
            number: self._ledger.account(each.heading, each.question, last).names
            for number, each in known.items()
        }
        for name, number, position in zip(
            names, types.societies.tolist(), types.positions.tolist(), strict=True
        ):
            if name is not None:
                places[number].setdefault(name, []).append(position)

    def _society_numbers(self, columns: Columns, weighting: str | None) -> Array:
        questions = columns.labels.get("question")
        numbers = np.empty(len(columns.rows), np.uint64)
        bounds = columns.rows.searchsorted(columns.heading_bounds).tolist()
        for heading, start, stop in zip(columns.headings, bounds, bounds[1:], strict=False):
            numbering = self._numbering(heading, weighting, columns.decode)
            if questions is None:
                numbers[start:stop] = numbering[None]
            else:
                numbers[start:stop] = np.fromiter(
                    map(numbering.__getitem__, questions[start:stop].tolist()), np.int64
                )
        return numbers

    def _numbering(
        self, heading: Heading, weighting: str | None, decode: Callable[[bytes], str | None]
    ) -> _Numbering:
        def register(cell: bytes | None) -> int:
            society = _Society(heading, heading.question_of(cell and decode(cell)), weighting)
            with self._lock:
                self._societies.append(society)
                return len(self._societies) - 1

        return self._numberings.setdefault((heading, weighting), _Numbering(register))


def _shown(numbers: Numbers, among: Array) -> Shown:
    if numbers.places.max() == FRACTION or not (counted := numbers.is_decimal & among).any():
        return Shown()
    top = numbers.top * counted
    shown = Shown(int((numbers.places * counted).max()), len(str(top.max())))
    if shown.digits >= MACHINE_PLACES:
        return shown
    zeros = numbers.places - POWERS_OF_TEN.searchsorted(top, "right")
    return shown._replace(zeros=max(int(zeros.min(initial=MACHINE_PLACES, where=top > 0)), 0))
