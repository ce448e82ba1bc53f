"""The job of `dagg aggregate`."""

from gmpy2 import mpq

from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.jobs import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.pipeline.options import Options
from dirichlet_cli.pipeline.survey import Surveyed, survey
from dirichlet_cli.society.bounds import enclose
from dirichlet_cli.society.pooling import pooled_posterior
from dirichlet_cli.society.results import Aggregate, Share


def aggregate(given: Input, options: Options, progress: Progress = no_progress) -> Run[Aggregate]:
    def job(source: Source, run: Run[Aggregate]) -> None:
        for society in survey(source, options, run, progress):
            with run.catching(society.account):
                run.results.append(_aggregate(society, options))
        run.stopwatch.lap("sum")

    return run_job(given, options.encoding, job)


def _aggregate(society: Surveyed, options: Options) -> Aggregate:
    summary, account = society.summary, society.account
    beta, denominator = pooled_posterior(
        summary.prior, summary.scale, society.weight, society.evidence, summary.outcomes
    )
    alpha = tuple([mpq(numerator, denominator) for numerator in beta])
    if account.tally.unpinned:
        unpinned = [(weight * society.agents_per_weight, report) for weight, report in account.tally.unpinned]
        return Aggregate(summary, None, None, enclose(alpha, unpinned, summary.prior, options.cap), None)
    total = sum(beta)
    largest = None
    if (carrier := account.tally.carrier) and (evidence := sum(society.evidence)) > 0:
        share = carrier.evidence * society.denominator / evidence
        largest = Share(carrier.name, account.heading.where(carrier.position), share, carrier.ties)
    return Aggregate(summary, tuple([mpq(numerator, total) for numerator in beta]), alpha, None, largest)
