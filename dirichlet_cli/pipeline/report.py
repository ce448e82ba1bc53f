"""The job of `dagg report`: from counts to the reports that they give."""

import json
from typing import cast

from gmpy2 import mpz

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.readers import counts_reader
from dirichlet_cli.files.records import names_a_total
from dirichlet_cli.files.settings import per_outcome
from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.accounts import Account
from dirichlet_cli.pipeline.jobs import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.pipeline.load import members
from dirichlet_cli.pipeline.options import Options, option
from dirichlet_cli.society.models import CountedType
from dirichlet_cli.society.outcomes import folded
from dirichlet_cli.society.recovery import report_of
from dirichlet_cli.society.results import ReportedSociety, ReportedType
from dirichlet_cli.society.sums import total_of
from dirichlet_cli.wording import quoted

_ALWAYS_TOTALS = ("total", "totals", "subtotal", "grand total")


def report(given: Input, options: Options, progress: Progress = no_progress) -> Run[ReportedSociety]:
    def job(source: Source, run: Run[ReportedSociety]) -> None:
        for account, types in members(
            source, counts_reader(source, options.file), CountedType, run, progress
        ):
            with run.catching(account):
                run.results.append(_reported(account, types, options, run))

    return run_job(given, options.encoding, job)


def counts_of_one(counts: str, name: str | None) -> Source:
    """`--counts 7,1` or `--counts rain=7,sun=1` as a counts file."""
    values = option("--counts", per_outcome, counts)
    document = {"types": [{"name": name, "counts": [values] if isinstance(values, str) else values}]}
    return Source.of_bytes("--counts", json.dumps(document).encode())


def _reported(
    account: Account, types: dict[int, CountedType], options: Options, run: Run[ReportedSociety]
) -> ReportedSociety:
    heading = account.heading
    counts = [cast(list[mpz], member.counts) for member in types.values()]
    _refuse_totals(account, types, counts)
    total = total_of(member.weight for member in types.values())
    per_weight = account.scale(total, options.normalize, run.notes) / total
    reported = [
        ReportedType(member.name, member.weight * per_weight, *report_of(own, heading.prior))
        for member, own in zip(types.values(), counts, strict=True)
    ]
    return ReportedSociety(account.question, heading.outcomes.labels, heading.prior, reported)


def _refuse_totals(account: Account, types: dict[int, CountedType], counts: list[list[mpz]]) -> None:
    """Any counts give a reachable report, so totals would be counted twice without a sign."""
    for index, label in enumerate(account.heading.outcomes.labels):
        if names_a_total(label) and all(2 * own[index] == sum(own) for own in counts):
            raise InputError(f"the outcome {quoted(label)} is the total of the others", "delete it")
    totals = [sum(column) for column in zip(*counts, strict=True)]
    named = sum(member.name is not None for member in types.values())
    for (position, member), own in zip(types.items(), counts, strict=True):
        is_odd_one_out = member.name is None and named == len(counts) - 1 > 1
        is_sum = (is_odd_one_out or names_a_total(member.name)) and [2 * count for count in own] == totals
        if len(counts) > 1 and (is_sum or folded(member.name or "") in _ALWAYS_TOTALS):
            remedy = "delete the row, or rename it if it is an agent"
            raise InputError("this is a totals row", remedy, place=account.heading.where(position))
