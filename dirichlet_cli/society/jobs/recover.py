"""`dagg recover`: the counts behind each report."""

from typing import Unpack

from dirichlet_cli.core.job import Progress, Run, no_progress, only, python_call
from dirichlet_cli.society.options import ScanKeywords, ScanOptions
from dirichlet_cli.society.read.objects import GivenSociety, Input, as_input
from dirichlet_cli.society.results.recovery import Recovery
from dirichlet_cli.society.results.summary import summed
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal


def recover(society: GivenSociety, **keywords: Unpack[ScanKeywords]) -> Recovery:
    """The counts behind each report of a society."""
    with python_call(ScanOptions, keywords) as call:
        return only(call.results([run_recover(as_input(society), call.options)]), "recover_all")


def recover_all(societies: GivenSociety, **keywords: Unpack[ScanKeywords]) -> list[Recovery]:
    """The counts behind each report, for each question."""
    with python_call(ScanOptions, keywords) as call:
        return call.results([run_recover(as_input(societies), call.options)])


def run_recover(given: Input, options: ScanOptions, progress: Progress = no_progress) -> Run[Recovery]:
    run, societies, _ = scan(given, options, Goal.COUNTS, progress)
    run.results += map(Recovery.of, summed(societies, options, run))
    run.lap("sum")
    return run
