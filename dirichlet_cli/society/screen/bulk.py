"""Batches of a large file through the screen, on several threads, in order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.threads import in_order
from dirichlet_cli.society.engine.block import Block, WordPrior
from dirichlet_cli.society.engine.precision import Shown
from dirichlet_cli.society.engine.prior import Prior
from dirichlet_cli.society.ledger import Ledger
from dirichlet_cli.society.questions import Account
from dirichlet_cli.society.read.records import Batch, Record
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.society.screen.digits import shown_in
from dirichlet_cli.society.screen.groups import Groups, GroupSum, Proved
from dirichlet_cli.society.screen.numbering import Numbering
from dirichlet_cli.society.screen.proofs import Screen, Verdict

_screen_for = lru_cache(maxsize=4)(Screen)


class _Screened(NamedTuple):
    size: int
    rest: Iterable[Record]
    shown: tuple[Shown, Shown] = (Shown(), Shown())
    groups: Groups | None = None
    held: tuple[Array, Block] | None = None
    """The proved types and their societies, if the ledger wants each of them."""


class BulkPass:
    """Enters in the ledger what the screen proves, and gives back the rest."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._numbering = Numbering(ledger)

    def unproved(self, batches: Iterable[Batch]) -> Iterator[tuple[int, Iterable[Record]]]:
        """For each batch, its size and the records that are left for the engine."""
        # By the number of outcomes, which may differ from one JSON line to the next.
        sums: defaultdict[int, GroupSum] = defaultdict(GroupSum)
        held: defaultdict[int, list[tuple[Array, Block]]] = defaultdict(list)
        for screened in in_order(self._screened, batches):
            self._ledger.see(*screened.shown)
            if screened.groups:
                sums[len(screened.groups.sums)].add(screened.groups)
            if screened.held:
                held[len(screened.held[1].counts)].append(screened.held)
            yield screened.size, screened.rest
        for number, first, is_decimal, tally in chain.from_iterable(map(GroupSum.tallies, sums.values())):
            account = self._numbering.account(number, first, is_decimal)
            account.members += tally.types
            account.tally = account.tally.merged(tally)
        for account, block in chain.from_iterable(map(self._numbering.shared_out, held.values())):
            account.roster.block = block
        self._numbering.finish()

    def _screened(self, batch: Batch) -> _Screened:
        columns = batch.columns()
        if (
            columns is None
            or "b" not in columns.numbers
            or not WordPrior.can_take(prior := columns.headings[0].prior)
        ):
            return _Screened(batch.size, batch.records())
        ledger, p, b = self._ledger, columns.vector, columns.numbers["b"]
        is_sound, societies = columns.well_formed(), self._numbering.of(columns)
        (counts, divisors, is_proved, rounded), capped = self._judged(columns, is_sound, prior)
        shown, rest = (
            (shown_in(p, is_sound), shown_in(b, is_sound))
            if ledger.options.infers_rounding
            else (Shown(), Shown()),
            self._rest(columns, is_proved, is_sound, societies),
        )
        if not is_proved.any():
            return _Screened(batch.size, rest, shown)
        some = slice(None) if is_proved.all() else np.flatnonzero(is_proved)
        positions = columns.positions[columns.rows]
        types = Proved(societies, columns.weights, counts, divisors, positions, rounded, capped)
        types = types.only(some)
        groups = Groups.of(types).collapsed()
        carriers = np.flatnonzero(is_proved)[groups.carrier_name]
        held = None
        if ledger.keeps_types:
            held = types.societies, columns.block(some, types.counts, types.divisors)
        self._numbering.names(columns, societies, some)
        return _Screened(batch.size, rest, shown, groups._replace(carrier_name=columns.names(carriers)), held)

    def _rest(
        self, columns: Columns, is_proved: Array, is_sound: Array, societies: Array
    ) -> Iterator[Record]:
        """It runs in its turn, when the ledger has seen all the batches before."""
        if self._ledger.has_faults_enough:
            doubtful = np.flatnonzero(is_sound & ~is_proved)
            numbers, firsts = np.unique(societies[doubtful], return_index=True)
            positions = columns.positions[columns.rows[doubtful[firsts]]].tolist()
            accounts = (
                self._numbering.account(*each, False) for each in zip(numbers, positions, strict=True)
            )
            is_lost = np.fromiter(map(Account.give_up, accounts), bool)
            is_proved = is_proved | (is_sound & np.isin(societies, numbers[is_lost]))
        yield from columns.records_except(columns.rows[is_proved])

    def _judged(self, columns: Columns, is_sound: Array, prior: Prior) -> tuple[Verdict, Array]:
        """The verdict, and where the cap changed it."""
        screen, reading, cap = _screen_for(prior), self._ledger.reading, self._ledger.options.cap
        verdict = screen.judge(columns.vector, columns.numbers["b"], reading)
        is_proved = verdict.proved & is_sound
        verdict = verdict._replace(proved=is_proved)
        return (verdict, np.zeros(len(is_proved), bool)) if cap is None else verdict.capped(cap)
