"""`dagg check`: every fault of a file."""

from typing import Unpack

from dirichlet_cli.core.job import Progress, Run, fault_in_keywords, no_progress, python_call
from dirichlet_cli.society.options import CheckKeywords, CheckOptions
from dirichlet_cli.society.read.objects import GivenSociety, Input, as_input
from dirichlet_cli.society.results.findings import Findings
from dirichlet_cli.society.results.summary import summed
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal


def check(society: GivenSociety, **keywords: Unpack[CheckKeywords]) -> Findings:
    """Every fault of a file. They are the result, so they are not raised."""
    with python_call(CheckOptions, keywords) as call:
        run = run_check(as_input(society), call.options)
        [findings] = call.results([Run(run.file, run.results, notes=run.notes)])
        return findings._replace(faults=[fault_in_keywords(fault, CheckOptions) for fault in findings.faults])


def run_check(given: Input, options: CheckOptions, progress: Progress = no_progress) -> Run[Findings]:
    run, societies, file = scan(given, options, Goal.SUM, progress, every_fault=True)
    summaries = [society.summary for society in summed(societies, options, run)]
    run.results.append(Findings(run.file, summaries, run.faults))
    if file:
        run.lap("sum")
    return run
