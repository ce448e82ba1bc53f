"""The job of `dagg aggregate`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.core.numbers import brief, stated
from dirichlet_cli.core.wording import counted
from dirichlet_cli.core.workers import Workers
from dirichlet_cli.society.engine.bounds import enclose
from dirichlet_cli.society.engine.posterior import pooled_posterior
from dirichlet_cli.society.engine.recovery import report_of
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.options import Options, option
from dirichlet_cli.society.questions import Account
from dirichlet_cli.society.results.summary import Aggregate, Sent
from dirichlet_cli.society.scan import Surveyed, sound_accounts, totalled
from dirichlet_cli.tables.source import Source

_MOST_DRAWN = 1000


def aggregate(
    given: Sequence[Input],
    options: Options,
    progress: Progress = no_progress,
    *,
    interval: object = None,
    with_reports: bool = False,
    combine: bool = False,
    workers: Workers = Workers(),  # noqa: B008
) -> list[Run[Aggregate]]:
    """A run for each input, or one for them all if they are combined."""
    task = _Task(options, option("--interval", _level, interval), with_reports)
    if not combine:
        return list(workers.run(task.whole, given, options.encoding, progress))
    from dirichlet_cli.society.combine import combined, refuse_repeats

    refuse_repeats(given)
    run: Run[Aggregate] = Run(counted(len(given), "file") + " combined")
    task.finish(
        combined(workers.run(task.shard, given, options.encoding, progress), run, options.file.exact_labels),
        run,
    )
    return [run]


class _Task(NamedTuple):
    """All that a worker needs to know beside its file."""

    options: Options
    level: mpq | None
    with_reports: bool

    def whole(self, given: Input, progress: Progress) -> Run[Aggregate]:
        def job(source: Source, run: Run[Aggregate]) -> None:
            self.finish(sound_accounts(source, self.options, run, progress, self.with_reports), run)

        return run_job(given, self.options.encoding, job)

    def shard(self, given: Input, progress: Progress) -> Run[Account]:
        def job(source: Source, run: Run[Account]) -> None:
            run.results += sound_accounts(
                source, self.options, run, progress, self.with_reports, is_shard=True
            )

        return run_job(given, self.options.encoding, job)

    def finish(self, accounts: Iterable[Account], run: Run[Aggregate]) -> None:
        for society in totalled(accounts, self.options, run):
            try:
                result = _aggregate(society, self.options)
            except DaggError as error:
                run.faults.append(error.at(society.account.place))
            else:
                result.reports = _some_reports(society) if self.with_reports else ()
                run.results.append(result)
        run.stopwatch.lap("sum")
        if self.level is not None:
            from dirichlet_cli.society.engine.intervals import credible_intervals

            for result in run.results:
                result.level = self.level
                result.intervals = credible_intervals(result.alpha, self.level) if result.alpha else None
            run.stopwatch.lap("intervals")


def _level(given: object) -> mpq:
    level = stated(given).value
    if not 0 < level < 1:
        raise InputError(f"{brief(level)} is not between 0 and 1", "write it like 0.95 or 95%")
    return level


def _some_reports(society: Surveyed) -> list[Sent]:
    """The reports, or an even sample of them with the one that carries most."""
    prior, tally, roster = society.summary.prior, society.account.tally, society.account.roster
    chosen = roster.sample(len(roster) // _MOST_DRAWN + 1, tally.carrier.position if tally.carrier else None)
    evidence = 0 if tally.unpinned else mpq(sum(society.evidence), society.denominator)
    reports = []
    for _, _, weight, seen in chosen:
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
    beta, q = pooled_posterior(
        summary.prior, summary.scale, society.weight, society.evidence, summary.outcomes
    )
    carried = account.tally.carrier, (sum(society.evidence), society.denominator), account.heading.where
    if not account.tally.unpinned:
        return Aggregate(summary, q, beta, None, *carried)
    unpinned = [
        (weight * society.agents_per_weight, report) for _, _, weight, report in account.tally.unpinned
    ]
    return Aggregate(
        summary, None, None, enclose(beta.values, unpinned, summary.prior, options.cap), *carried
    )
