"""The job of `dagg recover`."""

from gmpy2 import mpq

from dirichlet_cli.core.job import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.summary import Recovery
from dirichlet_cli.society.scan import Surveyed, survey
from dirichlet_cli.tables.source import Source


def recover(given: Input, options: Options, progress: Progress = no_progress) -> Run[Recovery]:
    def job(source: Source, run: Run[Recovery]) -> None:
        run.results += map(recovery_of, survey(source, options, run, progress, keep_types=True))
        run.stopwatch.lap("sum")

    return run_job(given, options.encoding, job)


def recovery_of(society: Surveyed) -> Recovery:
    account, per_weight = society.account, society.agents_per_weight
    observations = (
        mpq(0) if account.tally.unpinned else per_weight * sum(society.evidence) / society.denominator
    )
    roster = account.roster.scaled(per_weight)
    return Recovery(society.summary, account.weighting, roster, observations, account.heading.where)
