"""The job of `dagg check`."""

from dirichlet_cli.core.job import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.summary import Findings, Summary
from dirichlet_cli.society.scan import survey
from dirichlet_cli.tables.source import Source


def check(given: Input, options: Options, progress: Progress = no_progress) -> Run[Summary]:
    def job(source: Source, run: Run[Summary]) -> None:
        run.results += (society.summary for society in survey(source, options, run, progress, thorough=True))
        run.stopwatch.lap("sum")

    return run_job(given, options.encoding, job)


def findings_of(run: Run[Summary]) -> Findings:
    return Findings(run.file, run.results, run.faults)
