"""The job of `dagg report`: from counts to the reports that they give."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from gmpy2 import mpz

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.core.labels import names_a_total, totals_fault
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.reading import Evidence
from dirichlet_cli.society.engine.roster import Entry, Roster
from dirichlet_cli.society.models import CountedType
from dirichlet_cli.society.options import Options, option
from dirichlet_cli.society.questions import Account, Accounts, Fault
from dirichlet_cli.society.read.readers import counts_reader
from dirichlet_cli.society.read.records import Heading, Record
from dirichlet_cli.society.read.settings import per_outcome
from dirichlet_cli.society.results.summary import ReportedSociety, Reporter
from dirichlet_cli.tables.source import Source

_TOTAL_WORD = re.compile(r"(?i)tota|\bsum|gesamt|итого|всего|合[計计]|総計|总计|합계")
_FEW = 12
"""With no more observations than this, one type may well equal the sum of the others by chance."""


def report(given: Input, options: Options, progress: Progress = no_progress) -> Run[ReportedSociety]:
    def job(source: Source, run: Run[ReportedSociety]) -> None:
        accounts = list(_sound_accounts(source, options, run, progress))
        if not options.file.exact_labels:
            _refuse_sums(accounts)
        for account in accounts:
            with run.catching(account.place):
                heading, roster = account.heading, account.roster
                _refuse_total_outcome(heading, roster)
                total = roster.total_weight()
                roster = roster.scaled(account.scale(total, options.normalize, run.notes) / total)
                run.results.append(
                    ReportedSociety(
                        account.question, heading.outcomes.labels, Reporter(heading.prior), [roster]
                    )
                )

    return run_job(given, options.encoding, job)


def counts_of_one(counts: str, name: str | None) -> Source:
    """`--counts 7,1` or `--counts rain=7,sun=1` as a counts file."""
    values = option("--counts", per_outcome, counts)
    document = {"types": [{"name": name, "counts": [values] if isinstance(values, str) else values}]}
    return Source.of_bytes("--counts", json.dumps(document).encode())


def _sound_accounts(source: Source, options: Options, run: Run[Any], progress: Progress) -> Iterator[Account]:
    reader, accounts = counts_reader(source, options.file), Accounts(options.file.exact_labels)
    batches: Iterator[tuple[int, Iterable[Record]]] = (
        (each.size, each.records()) for each in reader.batches()
    )
    if source.is_large:
        from dirichlet_cli.society.screen.counts import unheld

        batches = unheld(reader.batches(), accounts)
    for account, position, member in accounts.members(
        batches, CountedType, lambda done: progress(done / source.size)
    ):
        if member.counts is None:
            fault = InputError(
                "its counts are not known", "recover them from more digits, or delete the type"
            )
            record = Record(account.heading, position, {"name": member.name, "question": account.question})
            accounts.refuse(account, Fault(position, False, record.placed(fault).at))
            continue
        counts = Evidence(cast(list[mpz], member.counts))
        account.roster.singles.append(Entry(position, member.name, member.weight, counts))
    run.stopwatch.lap("read")
    return accounts.sound(reader.remarks, run)


def _refuse_total_outcome(heading: Heading, roster: Roster) -> None:
    """Any counts give a reachable report, so totals would be counted twice without a sign."""
    for index, label in enumerate(heading.outcomes.labels):
        if names_a_total(label) and all(2 * counts[index] == sum(counts) for counts in map(_counts, roster)):
            raise InputError(f"the outcome {quoted(label)} is the total of the others", "delete it")


def _refuse_sums(accounts: Sequence[Account]) -> None:
    """A totals row under another name, or none. It stands first or last, and is the sum of the others."""
    sums = {account: _sum_of_the_others(account.roster) for account in accounts if len(account.roster) > 1}
    # A name that gives no hint needs more: such a row in every question, which chance does not explain.
    unhinted = [entry for account, entry in sums.items() if len(account.roster) > 2]
    is_pattern = all(unhinted) and sum(sum(_counts(entry)) for entry in unhinted if entry) > _FEW
    for account, entry in sums.items():
        if entry and (
            _hints_at_a_total(entry.name, account.roster) or (is_pattern and len(account.roster) > 2)
        ):
            raise totals_fault("it is the sum of the others").at(account.heading.where(entry.position))


def _sum_of_the_others(roster: Roster) -> Entry | None:
    totals = roster.total_counts()
    for entry in (roster.last(), roster.first()):
        if any(totals) and [2 * count for count in _counts(entry)] == totals:
            return entry
    return None


def _hints_at_a_total(name: str | None, roster: Roster) -> bool:
    if name is None:
        return len(roster) > 2 and roster.names().count(None) == 1
    return bool(_TOTAL_WORD.search(name))


def _counts(entry: Entry) -> Sequence[mpz]:
    assert isinstance(entry.evidence, Evidence)
    return entry.evidence.numerators
