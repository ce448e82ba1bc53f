"""The job of `dagg report`: from counts to the reports that they give."""

import json

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.readers import counts_reader
from dirichlet_cli.files.records import Heading, names_a_total
from dirichlet_cli.files.settings import per_outcome
from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.accounts import Account
from dirichlet_cli.pipeline.jobs import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.pipeline.options import Options, option
from dirichlet_cli.pipeline.rows import Row, read_rows
from dirichlet_cli.society.models import CountedType
from dirichlet_cli.society.outcomes import folded
from dirichlet_cli.society.recovery import report_of
from dirichlet_cli.society.results import ReportedSociety, ReportedType
from dirichlet_cli.society.sums import total_of
from dirichlet_cli.wording import quoted

_ALWAYS_TOTALS = ("total", "totals", "subtotal", "grand total")


def report(given: Input, options: Options, progress: Progress = no_progress) -> Run[ReportedSociety]:
    def job(source: Source, run: Run[ReportedSociety]) -> None:
        for account, rows in read_rows(
            source, counts_reader(source, options.file), CountedType, run, progress
        ):
            with run.catching(account.place):
                run.results.append(_reported(account, rows, options, run))

    return run_job(given, options.encoding, job)


def counts_of_one(counts: str, name: str | None) -> Source:
    """`--counts 7,1` or `--counts rain=7,sun=1` as a counts file."""
    values = option("--counts", per_outcome, counts)
    document = {"types": [{"name": name, "counts": [values] if isinstance(values, str) else values}]}
    return Source.of_bytes("--counts", json.dumps(document).encode())


def _reported(
    account: Account, rows: list[Row], options: Options, run: Run[ReportedSociety]
) -> ReportedSociety:
    heading = account.heading
    _refuse_totals(heading, rows)
    total = total_of(row.weight for row in rows)
    per_weight = account.scale(total, options.normalize, run.notes) / total
    reported = (
        ReportedType(row.name, row.weight * per_weight, *report_of(row.vector, heading.prior)) for row in rows
    )
    return ReportedSociety(account.question, heading.outcomes.labels, heading.prior, reported)


def _refuse_totals(heading: Heading, rows: list[Row]) -> None:
    """Any counts give a reachable report, so totals would be counted twice without a sign."""
    for index, label in enumerate(heading.outcomes.labels):
        if names_a_total(label) and all(2 * row.vector[index] == sum(row.vector) for row in rows):
            raise InputError(f"the outcome {quoted(label)} is the total of the others", "delete it")
    unnamed = [row for row in rows if row.name is None]
    suspects = [row for row in rows if names_a_total(row.name)] + (
        unnamed if len(unnamed) == 1 < len(rows) - 1 else []
    )
    totals = [sum(column) for column in zip(*(row.vector for row in rows), strict=True)] if suspects else []
    for row in suspects:
        is_sum = [2 * count for count in row.vector] == totals
        if len(rows) > 1 and (is_sum or folded(row.name or "") in _ALWAYS_TOTALS):
            remedy = "delete the row, or rename it if it is an agent"
            raise InputError("this is a totals row", remedy, place=heading.where(row.position))
