"""`dagg check`: every fault of a file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Unpack

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import (
    Progress,
    Run,
    fault_in_keywords,
    no_progress,
    progress_of_part,
    python_call,
)
from dirichlet_cli.society.keywords import CheckKeywords
from dirichlet_cli.society.options import CheckOptions
from dirichlet_cli.society.read.objects import GivenSociety, Input, as_inputs
from dirichlet_cli.society.results.findings import Findings
from dirichlet_cli.society.results.summary import summed
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal, Scanned


def check(society: GivenSociety | Iterable[GivenSociety], **keywords: Unpack[CheckKeywords]) -> Findings:
    """Every fault of a file, or of several to combine. They are the result, so they are not raised."""
    with python_call(CheckOptions, keywords) as call:
        if len(inputs := as_inputs(society)) > 1 and not call.options.combine:
            raise InputError(f"there are {len(inputs):,} files", "check each, or pass --combine to join them")
        [run] = run_check(inputs, call.options)
        [findings] = call.results([Run(run.file, run.results, notes=run.notes)])
        return replace(findings, faults=[fault_in_keywords(fault, CheckOptions) for fault in findings.faults])


def run_check(
    inputs: Sequence[Input], options: CheckOptions, progress: Progress = no_progress
) -> list[Run[Findings]]:
    """A run for each input, or one for them all if they are combined."""
    if options.combine:
        from dirichlet_cli.society.combine import combined, scanned_here

        shards = scanned_here(inputs, options, Goal.SUM, progress, every_fault=True)
        return [_with_findings(*combined(inputs, shards, options), options)]
    scans = (
        scan(given, options, Goal.SUM, progress_of_part(progress, number, len(inputs)), every_fault=True)
        for number, given in enumerate(inputs)
    )
    return [_with_findings(run, societies, options) for run, societies, _ in scans]


def _with_findings(run: Run[Findings], societies: list[Scanned], options: CheckOptions) -> Run[Findings]:
    summaries = [society.summary for society in summed(societies, options, run)]
    run.results.append(Findings(run.file, summaries, run.faults))
    if run.seconds:
        run.lap("sum")
    return run
