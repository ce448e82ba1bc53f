"""The batches of a large file through the screen, on several threads, in order.

It adds to the file's societies the types that it can vouch for, and leaves all others to the engine.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, Integers, Mask
from dirichlet_cli.core.threads import in_order
from dirichlet_cli.society.engine.block import Block, WordPrior
from dirichlet_cli.society.engine.precision import Digits
from dirichlet_cli.society.read.csv import CsvBatch
from dirichlet_cli.society.read.json import JsonBatch
from dirichlet_cli.society.read.records import Batch, Record
from dirichlet_cli.society.scanned import Goal, Scanned, Written
from dirichlet_cli.society.scanned_file import ScannedFile
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.society.screen.csv_columns import csv_columns
from dirichlet_cli.society.screen.digits import shown_in
from dirichlet_cli.society.screen.groups import Groups, GroupSum, Proved
from dirichlet_cli.society.screen.json_columns import json_columns
from dirichlet_cli.society.screen.numbering import Numbering
from dirichlet_cli.society.screen.proofs import Prover
from dirichlet_cli.society.screen.stretches import StretchBatch, stretch_columns
from dirichlet_cli.tables.tokeniser.fingerprints import NameColumn

_prover_for = lru_cache(maxsize=4)(Prover)


class _Left(NamedTuple):
    """A batch with rows that the screen did not take. Societies are given by their numbers."""

    columns: Columns
    societies: Integers
    is_well_formed: Mask
    is_taken: Mask


class _Taken(NamedTuple):
    """What a thread made of some columns. It holds them only if the engine needs them too."""

    left: _Left | None
    digits: Digits | None = None
    groups: Groups | None = None
    block: tuple[Integers, Block] | None = None
    names: NameColumn | None = None


class Screen:
    def __init__(self, file: ScannedFile) -> None:
        self._file, self._numbering = file, Numbering()
        self._societies: dict[int, Scanned] = {}
        # By the number of outcomes, which may differ from one JSON line to the next.
        self._sums: defaultdict[int, GroupSum] = defaultdict(GroupSum)
        self._blocks: defaultdict[int, list[tuple[Integers, Block]]] = defaultdict(list)

    def sift(self, batches: Iterable[Batch]) -> Iterator[tuple[int, Digits | None, Iterable[Record]]]:
        """For each batch: its size, the digits that it shows, and the records left for the engine."""
        for size, parts in in_order(self._sifted, batches):
            for part in parts:
                if isinstance(part, _Taken):
                    self._keep(part)
                    yield size // len(parts), part.digits, self._rest(part.left) if part.left else ()
                else:
                    yield size // len(parts), None, part.records()
        self._hand_over()

    def _sifted(self, batch: Batch) -> tuple[int, list[_Taken | Batch]]:
        """Any thread may do this, since it changes nothing in the file."""
        return batch.size, [self._take(columns) or columns for columns in _columns_of(batch)] or [batch]

    def _take(self, columns: Columns) -> _Taken | None:
        file = self._file
        is_stated = "n" in columns.numbers and file.goal is not Goal.REPORTS
        if not columns.headings or not (
            is_stated or "b" in columns.numbers or file.goal is Goal.GIVEN_COUNTS
        ):
            return None
        is_well_formed, societies = columns.well_formed(), self._numbering.of(columns)
        if file.goal is Goal.REPORTS:
            return _Taken(_Left(columns, societies, is_well_formed, is_well_formed))
        if not WordPrior.can_take(prior := columns.headings[0].prior):
            return None
        digits = None
        if file.goal is Goal.GIVEN_COUNTS:
            proof = _prover_for(prior).given(columns.vector)
        elif is_stated:
            proof = _prover_for(prior).as_if_seen(columns.vector, columns.numbers["n"])
        else:
            p, b = columns.vector, columns.numbers["b"]
            proof = _prover_for(prior).recovered(p, b, file.reading)
            if file.infers_precision:
                written = p[: len(columns.headings[0].written_outcomes)]
                digits = Digits(shown_in(written, is_well_formed), shown_in(b, is_well_formed))
        (counts, divisors, is_proved, is_rounded), is_capped = proof.capped(file.options.cap)
        rows = np.flatnonzero(is_taken := is_proved & is_well_formed)
        left = (
            _Left(columns, societies, is_well_formed, is_taken)
            if len(rows) < len(columns.positions)
            else None
        )
        if not len(rows):
            return _Taken(left, digits)
        some = slice(None) if len(rows) == len(societies) else rows
        positions = columns.positions[columns.rows]
        types = Proved(societies, columns.weights, counts, divisors, positions, is_rounded, is_capped).only(
            some
        )
        groups = Groups.of(types).collapsed()
        names = columns.labels.get("name")
        return _Taken(
            left,
            digits,
            groups._replace(carrier_name=columns.names(rows[groups.carrier_name])),
            None
            if file.goal is Goal.SUM
            else (types.societies, columns.block(some, types.counts, types.divisors)),
            None if names is None else NameColumn.of(types.societies, types.positions, names[some]),
        )

    def _keep(self, taken: _Taken) -> None:
        if self._file.goal is Goal.REPORTS and taken.left:
            self._keep_reports(taken.left)
        if taken.groups:
            self._sums[len(taken.groups.sums)].add(taken.groups)
        if taken.block:
            self._blocks[len(taken.block[1].counts)].append(taken.block)
        if taken.names:
            self._file.name_columns.append((taken.names, self._societies))

    def _keep_reports(self, taken: _Left) -> None:
        columns, rows = taken.columns, np.flatnonzero(taken.is_taken)
        p = columns.vector[:, rows]
        reports = map(
            Written,
            columns.positions[columns.rows[rows]].tolist(),
            columns.texts("name", rows),
            columns.weights[rows].stated() if columns.weighting else [None] * len(rows),
            columns.numbers["b"][rows].stated(),
            *(array.T.tolist() for array in (p.top, p.whole_bottoms(), p.places)),
        )
        for number, report in zip(taken.societies[rows].tolist(), reports, strict=True):
            society, weight = self._society(number, report.position), report.stated_weight
            society.enrol(report.position, report.name, columns.weighting, bool(weight and weight.places))
            society.keep_report(report)

    def _rest(self, taken: _Left) -> Iterator[Record]:
        columns, is_done = taken.columns, taken.is_taken
        if self._file.has_faults_enough:
            doubtful = np.flatnonzero(taken.is_well_formed & ~is_done)
            numbers, firsts = np.unique(taken.societies[doubtful], return_index=True)
            positions = columns.positions[columns.rows[doubtful[firsts]]].tolist()
            is_lost = [society.give_up() for society in map(self._society, numbers.tolist(), positions)]
            is_done = is_done | (
                taken.is_well_formed & np.isin(taken.societies, numbers[np.array(is_lost, bool)])
            )
        return columns.records_except(columns.rows[is_done])

    def _hand_over(self) -> None:
        for number, first, has_decimal_weights, tally in chain.from_iterable(
            map(GroupSum.tallies, self._sums.values())
        ):
            society, (_, _, weighting, is_stated) = (
                self._society(number, first),
                self._numbering.societies[number],
            )
            society.enrol(first, None, weighting, has_decimal_weights, tally.types)
            tally.stated = tally.types if is_stated else 0
            society.add_tally(tally)
        for number, block in chain.from_iterable(map(_by_society, self._blocks.values())):
            self._societies[number].keep_block(block)

    def _society(self, number: int, position: int) -> Scanned:
        heading, topic, *_ = self._numbering.societies[number]
        society = self._societies[number] = self._file.society(heading, topic, position)
        return society


def _columns_of(batch: Batch) -> list[Columns]:
    match batch:
        case CsvBatch():
            return csv_columns(batch)
        case StretchBatch():
            return stretch_columns(batch)
        case JsonBatch():
            return [columns] if (columns := json_columns(batch)) else []
    return [batch] if isinstance(batch, Columns) else []


def _by_society(held: Sequence[tuple[Array, Block]]) -> Iterator[tuple[int, Block]]:
    """From blocks and the numbers of their types' societies to one block for each society."""
    numbers, block = np.concatenate([each for each, _ in held]), Block.joined([each for _, each in held])
    if (numbers[1:] < numbers[:-1]).any():
        order = numbers.argsort(kind="stable")
        numbers, block = numbers[order], block[order]
    for start, stop in pairwise([*np.flatnonzero(np.diff(numbers, prepend=-1)).tolist(), len(numbers)]):
        yield int(numbers[start]), block[start:stop]
