"""Reading all of a file's reports, in as many passes as its precision takes to settle."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

from gmpy2 import mpq, mpz

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run
from dirichlet_cli.society.ledger import Ledger
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.questions import Account
from dirichlet_cli.society.read.readers import society_reader
from dirichlet_cli.society.read.records import Batch, Reader, Record
from dirichlet_cli.society.results.summary import Status, Summary, UnpinnedType
from dirichlet_cli.tables.source import Source

_MOST_NAMED = 10


class Surveyed(NamedTuple):
    """A society with no fault."""

    account: Account
    summary: Summary
    weight: mpz
    evidence: list[mpz]
    denominator: mpz
    """Σw and each Σw·cᵢ are over this."""

    @property
    def agents_per_weight(self) -> mpq:
        return self.summary.scale * self.denominator / self.weight


def survey(
    source: Source,
    options: Options,
    run: Run[Any],
    progress: Progress,
    *,
    keep_types: bool = False,
    thorough: bool = False,
) -> Iterator[Surveyed]:
    """The sound societies of a file. The faults of the others, and any notes, go into the run."""
    return totalled(sound_accounts(source, options, run, progress, keep_types, thorough), options, run)


def sound_accounts(
    source: Source,
    options: Options,
    run: Run[Any],
    progress: Progress,
    keep_types: bool,
    thorough: bool = False,
    is_shard: bool = False,
) -> Iterator[Account]:
    """The societies whose reports have no fault. Their weights are not yet checked."""
    reader = society_reader(source, options.file)
    ledger = Ledger(options, None, keep_types, thorough)
    _read(source, reader, ledger, run, progress)
    while ledger.is_outdated:
        ledger = Ledger(options, ledger, keep_types, thorough)
        _read(source, reader, ledger, run, progress)
    for account in ledger.sound(reader.remarks, run, is_shard):
        account.precision = ledger.reading.precision if account.tally.rounded else None
        yield account


def totalled(accounts: Iterable[Account], options: Options, run: Run[Any]) -> Iterator[Surveyed]:
    for account in accounts:
        try:
            yield _surveyed(account, options, run)
        except InputError as error:
            run.faults.append(error.at(account.place))


def _read(source: Source, reader: Reader, ledger: Ledger, run: Run[Any], progress: Progress) -> None:
    """One pass, which ends early if the reading turns out to be the wrong one."""
    done = 0
    with closing(_unproved(source, reader, ledger, run)) as batches:
        for size, records in batches:
            for record in records:
                if ledger.is_outdated:
                    break
                ledger.read(record)
            run.stopwatch.lap("prove")
            if ledger.is_outdated:
                return
            done += size
            progress(done / source.size)


def _unproved(
    source: Source, reader: Reader, ledger: Ledger, run: Run[Any]
) -> Generator[tuple[int, Iterable[Record]], None, None]:
    def batches() -> Iterator[Batch]:
        for batch in reader.batches():
            run.stopwatch.lap("read")
            yield batch

    if source.is_large:
        from dirichlet_cli.society.screen.bulk import BulkPass

        yield from BulkPass(ledger).unproved(batches())
    else:
        yield from ((batch.size, batch.records()) for batch in batches())


def _surveyed(account: Account, options: Options, run: Run[Any]) -> Surveyed:
    tally, heading = account.tally, account.heading
    denominator, (weight, *evidence) = tally.sums.total()
    total = mpq(weight, denominator)
    scale = account.scale(total, options.normalize, run.notes)
    status: Status = "exact"
    if options.reading.relaxed:
        status = "relaxed"
    elif tally.rounded:
        status = "bounded" if tally.unpinned else "recovered"
    unpinned = [
        UnpinnedType(name, heading.where(position), report.fewest, report.most)
        for position, name, _, report in sorted(tally.unpinned)
    ]
    run.notes += _unpinned_notes(account.place, unpinned)
    summary = Summary(
        file=run.file,
        question=account.question,
        outcomes=heading.outcomes.labels,
        prior=heading.prior,
        scale=scale,
        types=tally.types,
        status=status,
        precision=account.precision,
        normalized=account.weighting == "mass" and total != 1,
        capped=tally.capped,
        skipped=tally.skipped,
        negative=tally.negative,
        unpinned=unpinned,
    )
    return Surveyed(account, summary, weight, evidence, denominator)


def _unpinned_notes(place: str, unpinned: list[UnpinnedType]) -> list[str]:
    """Those that may take over q come first."""
    gravest = sorted(unpinned, key=lambda each: each.most is not None)[:_MOST_NAMED]
    notes = [f"{place}, {each.label}: {each.doubt}" for each in gravest]
    if len(unpinned) > _MOST_NAMED:
        notes.append(
            f"{place}: {len(unpinned) - _MOST_NAMED:,} more are not pinned; `dagg check` lists them all"
        )
    return notes
