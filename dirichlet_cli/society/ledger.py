"""One pass over a file's reports, under one reading."""

from collections.abc import Sequence
from typing import cast

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError
from dirichlet_cli.core.numbers import Stated
from dirichlet_cli.society.engine.diagnosis import PriorSearch, diagnose, sums_to_one
from dirichlet_cli.society.engine.precision import Precision, Shown, has_decimals
from dirichlet_cli.society.engine.reading import Evidence, Reading
from dirichlet_cli.society.engine.recovery import implied_posterior
from dirichlet_cli.society.engine.roster import Entry
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.models import Type
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.questions import Account, Accounts, Fault
from dirichlet_cli.society.read.records import Record


class Ledger(Accounts):
    """Takes reports to the engine, and notices when the file turns out to need another reading."""

    def __init__(
        self, options: Options, earlier: "Ledger | None", keeps_types: bool, is_thorough: bool
    ) -> None:
        super().__init__(options.file.exact_labels, is_thorough)
        self.options, self.keeps_types = options, keeps_types
        self._shown: tuple[Shown, Shown] = earlier._shown if earlier else (Shown(), Shown())
        self.reading: Reading = earlier._due if earlier else options.reading
        self._due: Reading = self.reading

    @property
    def is_outdated(self) -> bool:
        return self._due is not self.reading

    def see(self, p: Shown, b: Shown) -> None:
        shown = self._shown[0].joined(p), self._shown[1].joined(b)
        if shown != self._shown and self.options.infers_rounding:
            self._shown, due = shown, Reading(Precision.inferred(*shown))
            self._due = self.reading if due == self.reading else due

    def read(self, record: Record) -> None:
        account, report = self.admitted(record, Type)
        if report is None:
            return
        p, b, prior = cast(list[Stated], report.p), report.b, record.heading.prior
        if has_decimals((b, *p)):
            self.see(Shown.by(p), Shown.by([b]))
        if self.is_outdated:
            return
        if (evidence := self.reading.evidence(p, b, prior)) is not None:
            account.tally.rounded |= isinstance(evidence, Unpinned) or not self.reading.is_exact(p, b, prior)
            self._enter(account, record.position, report.name, report.weight, evidence)
            return
        if self.options.skip_unreachable and sums_to_one(p, b, self.reading):
            account.tally.skip(report.weight, len(p))
        else:
            self._unreachable(account, record, p, b)

    def _enter(
        self, account: Account, position: int, name: str | None, weight: mpq, evidence: Evidence | Unpinned
    ) -> None:
        tally, cap = account.tally, self.options.cap
        if isinstance(evidence, Unpinned):
            tally.add_unpinned(weight, evidence, position, name)
            tally.capped += cap is not None and (evidence.most is None or evidence.most > cap)
        else:
            if cap is not None and (capped := evidence.capped(cap)) is not evidence:
                evidence = capped
                tally.capped += 1
            tally.add(weight, evidence, position, name)
        if self.keeps_types:
            account.roster.singles.append(Entry(position, name, weight, evidence))

    def _unreachable(self, account: Account, record: Record, p: Sequence[Stated], b: Stated) -> None:
        heading, reading = record.heading, self.reading

        def word() -> DaggError:
            return record.placed(diagnose(p, b, heading.outcomes.labels, heading.prior, reading))

        self.refuse(account, Fault(record.position, True, word))
        account.prior_search = account.prior_search or PriorSearch()
        # A decimal may be rounded, and the prior that it implies would then give wrong counts.
        alpha = None if has_decimals((b, *p)) else implied_posterior(reading.report(p, b))
        account.prior_search.show(alpha)
