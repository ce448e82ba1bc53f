"""The job of `dagg recover`."""

from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.jobs import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.pipeline.options import Options
from dirichlet_cli.pipeline.survey import Surveyed, survey
from dirichlet_cli.society.results import RecoveredType, Recovery
from dirichlet_cli.society.rounding import Unpinned


def recover(given: Input, options: Options, progress: Progress = no_progress) -> Run[Recovery]:
    def job(source: Source, run: Run[Recovery]) -> None:
        run.results += map(recovery_of, survey(source, options, run, progress, keep_types=True))
        run.stopwatch.lap("sum")

    return run_job(given, options.encoding, job)


def recovery_of(society: Surveyed) -> Recovery:
    per_weight, where = society.agents_per_weight, society.account.heading.where
    types = []
    for position, name, weight, evidence in sorted(society.account.entries):
        if isinstance(evidence, Unpinned):
            types.append(
                RecoveredType(
                    name, where(position), weight * per_weight, None, evidence.fewest, evidence.most
                )
            )
        else:
            counts = tuple(evidence.counts)
            observations = sum(counts)
            types.append(
                RecoveredType(name, where(position), weight * per_weight, counts, observations, observations)
            )
    return Recovery(society.summary, society.account.weighting, types)
