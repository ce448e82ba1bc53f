"""The job of `dagg report`: from counts to the reports that they give."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from gmpy2 import mpz

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.readers import counts_reader
from dirichlet_cli.files.records import Heading, Record, names_a_total, total_names
from dirichlet_cli.files.settings import per_outcome
from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.accounts import Account, Accounts
from dirichlet_cli.pipeline.jobs import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.pipeline.options import Options, option
from dirichlet_cli.society.models import CountedType
from dirichlet_cli.society.reading import Evidence
from dirichlet_cli.society.results import ReportedSociety, Reporter
from dirichlet_cli.society.roster import Entry, Roster
from dirichlet_cli.wording import folded, quoted

_ALWAYS_TOTALS = ("total", "totals", "subtotal", "grand total")
_TOTAL_WORD = re.compile(r"(?i)tota|\bsum|gesamt|итого|всего|合[計计]|総計|总计|합계")
_FEW = 12
"""With no more observations than this, one type may well equal the sum of the others by chance."""


def report(given: Input, options: Options, progress: Progress = no_progress) -> Run[ReportedSociety]:
    def job(source: Source, run: Run[ReportedSociety]) -> None:
        for account in _sound_accounts(source, options, run, progress):
            with run.catching(account.place):
                heading, roster = account.heading, account.roster
                _check_totals(heading, roster, run)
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
    reader, accounts = counts_reader(source, options.file), Accounts(is_thorough=True)
    batches: Iterator[tuple[int, Iterable[Record]]] = (
        (each.size, each.records()) for each in reader.batches()
    )
    if source.is_large:
        from dirichlet_cli.pipeline.counts import unheld

        batches = unheld(reader.batches(), accounts)
    for account, position, member in accounts.members(
        batches, CountedType, lambda done: progress(done / source.size)
    ):
        counts = Evidence(cast(list[mpz], member.counts))
        account.roster.singles.append(Entry(position, member.name, member.weight, counts))
    run.stopwatch.lap("read")
    return accounts.sound(reader.remarks, run)


def _check_totals(heading: Heading, roster: Roster, run: Run[Any]) -> None:
    """Any counts give a reachable report, so totals would be counted twice without a sign."""
    for index, label in enumerate(heading.outcomes.labels):
        if names_a_total(label) and all(2 * counts[index] == sum(counts) for counts in map(_counts, roster)):
            raise InputError(f"the outcome {quoted(label)} is the total of the others", "delete it")
    if len(roster) == 1:
        return
    names, totals, last = roster.names(), roster.total_counts(), roster.last()
    suspects = total_names(names) | ({None} if names.count(None) == 1 < len(names) - 1 else set())
    for entry in roster if suspects else [last]:
        is_sum = [2 * count for count in _counts(entry)] == totals
        is_suspect = entry.name in suspects or (is_sum and _TOTAL_WORD.search(entry.name or ""))
        if is_suspect and (is_sum or folded(entry.name or "") in _ALWAYS_TOTALS):
            remedy = "delete the row, or rename it if it is an agent"
            raise InputError("this is a totals row", remedy, place=heading.where(entry.position))
        if is_sum and entry == last and len(roster) > 2 and sum(totals) > _FEW:
            run.note(
                [f"{heading.where(entry.position)} is the sum of the others; if it is their total, delete it"]
            )


def _counts(entry: Entry) -> Sequence[mpz]:
    assert isinstance(entry.evidence, Evidence)
    return entry.evidence.numerators
