"""The job of `dagg aggregate`."""

from gmpy2 import mpq

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.jobs import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.pipeline.options import Options, option
from dirichlet_cli.pipeline.survey import Surveyed, survey
from dirichlet_cli.rational import brief, stated
from dirichlet_cli.society.bounds import enclose
from dirichlet_cli.society.pooling import pooled_posterior
from dirichlet_cli.society.recovery import report_of
from dirichlet_cli.society.results import Aggregate, Sent, Share
from dirichlet_cli.society.rounding import Unpinned

_MOST_DRAWN = 1000


def aggregate(
    given: Input,
    options: Options,
    progress: Progress = no_progress,
    *,
    interval: object = None,
    with_reports: bool = False,
) -> Run[Aggregate]:
    level = option("--interval", _level, interval)

    def job(source: Source, run: Run[Aggregate]) -> None:
        for society in survey(source, options, run, progress, keep_types=with_reports):
            with run.catching(society.account.place):
                result = _aggregate(society, options)
                result.reports = _some_reports(society) if with_reports else ()
                run.results.append(result)
        run.stopwatch.lap("sum")
        if level is not None:
            from dirichlet_cli.society.intervals import credible_intervals

            for result in run.results:
                result.level, result.intervals = (
                    level,
                    credible_intervals(result.alpha, level) if result.alpha else None,
                )
            run.stopwatch.lap("intervals")

    return run_job(given, options.encoding, job)


def _level(given: object) -> mpq:
    level = stated(given).value
    if not 0 < level < 1:
        raise InputError(f"{brief(level)} is not between 0 and 1", "write it like 0.95 or 95%")
    return level


def _some_reports(society: Surveyed) -> list[Sent]:
    """The reports, or an even sample of them with the one that carries most."""
    prior, tally, entries = society.summary.prior, society.account.tally, society.account.entries
    carrier = [entry for entry in entries if tally.carrier and entry.position == tally.carrier.position]
    chosen = {
        entry.position: entry for entry in sorted(entries)[:: len(entries) // _MOST_DRAWN + 1] + carrier
    }
    evidence = 0 if tally.unpinned else mpq(sum(society.evidence), society.denominator)
    reports = []
    for _, _, weight, seen in chosen.values():
        if isinstance(seen, Unpinned):
            reports.append(Sent([float((low + high) / 2) for low, high in seen.p], 0))
        else:
            p, _ = report_of(seen.counts, prior)
            reports.append(
                Sent(list(map(float, p)), float(weight * sum(seen.counts) / evidence) if evidence > 0 else 0)
            )
    return reports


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
