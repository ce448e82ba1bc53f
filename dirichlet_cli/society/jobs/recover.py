"""`dagg recover`: the counts behind each report."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, only, python_call
from dirichlet_cli.output.tabular import Results
from dirichlet_cli.society.keywords import CombineKeywords
from dirichlet_cli.society.options import CombineOptions
from dirichlet_cli.society.read.objects import GivenSociety, Input, as_inputs
from dirichlet_cli.society.results.recovery import Recovery, RecoveryDescription
from dirichlet_cli.society.results.summary import summed
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal


def recover(society: GivenSociety | Iterable[GivenSociety], **keywords: Unpack[CombineKeywords]) -> Recovery:
    """The counts behind each report of a society."""
    with python_call(CombineOptions, keywords) as call:
        return only(call.results([run_recover(as_inputs(society), call.options)]), "recover_all")


def recover_all(
    societies: GivenSociety | Iterable[GivenSociety], **keywords: Unpack[CombineKeywords]
) -> Results[Recovery]:
    """The counts behind each report, for each question."""
    with python_call(CombineOptions, keywords) as call:
        return Results(
            call.results([run_recover(as_inputs(societies), call.options)]), RecoveryDescription.rows_of
        )


def run_recover(
    inputs: Sequence[Input], options: CombineOptions, progress: Progress = no_progress
) -> Run[Recovery]:
    if options.combine:
        from dirichlet_cli.society.combine import combined, scanned_here

        run, societies = combined(inputs, scanned_here(inputs, options, Goal.COUNTS, progress), options)
    elif len(inputs) > 1:
        raise InputError(f"there are {len(inputs):,} files", "give one, or pass --combine to join them")
    else:
        run, societies, _ = scan(inputs[0], options, Goal.COUNTS, progress)
    run.results += map(Recovery.of, summed(societies, options, run))
    run.lap("sum")
    return run
