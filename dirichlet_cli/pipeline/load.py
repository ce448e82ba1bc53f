"""A file's societies as models, checked for their form but not for reachability."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeVar

from dirichlet_cli.files.readers import society_reader
from dirichlet_cli.files.records import Reader
from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.accounts import Account, Accounts
from dirichlet_cli.pipeline.jobs import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.pipeline.options import Options
from dirichlet_cli.society.models import Member, Society, Type

_Member = TypeVar("_Member", bound=Member)


def members(
    source: Source, reader: Reader, model: type[_Member], run: Run[Any], progress: Progress
) -> Iterator[tuple[Account, dict[int, _Member]]]:
    """Each well-formed society, with its types by their positions. The others' faults go into the run."""
    accounts, done = Accounts(), 0
    found: defaultdict[Account, dict[int, _Member]] = defaultdict(dict)
    for batch in reader.batches():
        for record in batch.records():
            account, member = accounts.admitted(record, model)
            if member is not None:
                found[account][record.position] = member
        done += batch.size
        progress(done / source.size)
    run.stopwatch.lap("read")
    run.note(reader.remarks.notes)
    for account in accounts.sound(reader.remarks, run.faults):
        yield account, found[account]


def load(given: Input, options: Options) -> Run[Society]:
    def job(source: Source, run: Run[Society]) -> None:
        reader = society_reader(source, options.without_needing_prior().file)
        for account, types in members(source, reader, Type, run, no_progress):
            heading = account.heading
            society = Society(
                question=account.question,
                outcomes=list(heading.outcomes.labels),
                prior=list(heading.known_prior.values) if heading.known_prior else None,
                scale=heading.scale,
                types=list(types.values()),
            )
            run.results.append(society)

    return run_job(given, options.encoding, job)
