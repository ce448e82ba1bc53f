"""`dagg aggregate`: the exact q of each society."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Unpack

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, only, progress_of_part, python_call
from dirichlet_cli.core.numbers import brief, to_float
from dirichlet_cli.output.tabular import Results
from dirichlet_cli.society.engine.bounds import enclose
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.engine.tally import pooled_posterior
from dirichlet_cli.society.keywords import AggregateKeywords
from dirichlet_cli.society.options import AggregateOptions
from dirichlet_cli.society.read.objects import GivenSociety, Input, as_inputs
from dirichlet_cli.society.results.aggregate import Aggregate, aggregate_rows
from dirichlet_cli.society.results.aggregate_description import AggregateDescription
from dirichlet_cli.society.results.summary import Summed, summed
from dirichlet_cli.society.scan import Scan, scan
from dirichlet_cli.society.scanned import Goal, Scanned
from dirichlet_cli.tables.source import FilePath

_LEVEL_IN_FIGURES = mpq(95, 100)
_MOST_DRAWN = 1000


def aggregate(
    society: GivenSociety | Iterable[GivenSociety], **keywords: Unpack[AggregateKeywords]
) -> Aggregate:
    """The exact q of a society, given as a model, a dictionary or a path, or as several to combine."""
    with python_call(AggregateOptions, keywords) as call:
        return only(call.results(run_aggregate(as_inputs(society), call.options)), "aggregate_all")


def aggregate_all(
    societies: GivenSociety | Iterable[GivenSociety], **keywords: Unpack[AggregateKeywords]
) -> Results[Aggregate]:
    """The exact q of each question of each input, in order of first appearance."""
    with python_call(AggregateOptions, keywords) as call:
        results = call.results(run_aggregate(as_inputs(societies), call.options))
        return Results(results, aggregate_rows)


def plot(
    societies: GivenSociety | Iterable[GivenSociety], path: FilePath, **keywords: Unpack[AggregateKeywords]
) -> None:
    """Draw q, its intervals and the reports, as PNG or SVG. It needs the plot extra."""
    with python_call(AggregateOptions, keywords) as call:
        runs = run_aggregate(as_inputs(societies), call.options, for_plot=True)
        call.results(runs)
        AggregateDescription(runs).plot(Path(path))


def run_aggregate(
    inputs: Sequence[Input],
    options: AggregateOptions,
    progress: Progress = no_progress,
    for_plot: bool = False,
    for_report: bool = False,
) -> list[Run[Aggregate]]:
    """A run for each input, or one for them all if they are combined."""
    if (for_plot or for_report) and options.interval is None:
        options = options.model_copy(update={"interval": _LEVEL_IN_FIGURES})
    # An interval allows for conflict, which only the types' own counts can show.
    goal = Goal.ANSWERS if for_report else Goal.COUNTS if options.interval else Goal.SUM
    if options.combine:
        return [_combined(inputs, options, goal, for_plot, progress)]
    one_file = partial(_one_file, options=options, goal=goal, for_plot=for_plot)
    if not _is_spread(inputs, options):
        return [
            one_file(given, progress=progress_of_part(progress, number, len(inputs)))
            for number, given in enumerate(inputs)
        ]
    from dirichlet_cli.society.spread import spread

    runs = spread(one_file, inputs, options, progress)
    return [Run("", faults=[run]) if isinstance(run, InputError) else run for run in runs]


def _is_spread(inputs: Sequence[Input], options: AggregateOptions) -> bool:
    return options.scheduler is not None or min(options.jobs, len(inputs)) > 1


def _one_file(
    given: Input, options: AggregateOptions, goal: Goal, for_plot: bool, progress: Progress = no_progress
) -> Run[Aggregate]:
    run, societies, _ = scan(given, options, goal, progress)
    return _finished(run, societies, options, for_plot)


def _combined(
    inputs: Sequence[Input], options: AggregateOptions, goal: Goal, for_plot: bool, progress: Progress
) -> Run[Aggregate]:
    from dirichlet_cli.society.combine import combined

    with closing(_shards(inputs, options, goal, progress)) as shards:
        run, societies = combined(inputs, shards, options)
    return _finished(run, societies, options, for_plot)


def _shards(
    inputs: Sequence[Input], options: AggregateOptions, goal: Goal, progress: Progress
) -> Generator[Scan, None, None]:
    from dirichlet_cli.society.combine import scanned_here

    if not _is_spread(inputs, options):
        yield from scanned_here(inputs, options, goal, progress)
        return
    from dirichlet_cli.society.spread import spread

    with closing(
        spread(partial(scan, options=options, goal=goal, is_shard=True), inputs, options, progress)
    ) as shards:
        for shard in shards:
            yield Scan(Run("", faults=[shard]), [], None) if isinstance(shard, InputError) else shard


def _finished(
    run: Run[Aggregate], societies: list[Scanned], options: AggregateOptions, for_plot: bool
) -> Run[Aggregate]:
    for society in summed(societies, options, run):
        try:
            result = _aggregate_of(society, options.cap)
        except DaggError as error:
            run.faults.append(error.at(society.scanned.place))
            continue
        run.results.append(result)
        if options.interval:
            run.lap("sum")
            _add_intervals(result, society, options.interval)
            run.lap("intervals")
        if for_plot:
            result.reports = _some_reports(society)
        if answers := society.scanned.answers:
            per_weight = to_float(society.agents_per_weight)
            result.answers = [each._replace(agents=each.agents * per_weight) for each in answers]
        if society.summary.stated and society.scanned.weighting is None and society.agents_per_weight > 1:
            run.notes.append(
                f"{society.scanned.place}: the scale is {brief(society.summary.scale)}, but only "
                f"{society.summary.types:,} answered, so each counts more than once"
            )
        if society.summary.status == "relaxed" and _lies_outside_every_report(result, society):
            run.notes.append(
                f"{society.scanned.place}: q lies outside all the reports, since --relaxed takes the prior "
                "out of each; for people's own estimates, give n in place of b"
            )
    run.lap("sum")
    return run


def _add_intervals(result: Aggregate, society: Summed, level: mpq) -> None:
    from dirichlet_cli.society.engine.conflict import conflict_of
    from dirichlet_cli.society.engine.intervals import credible_intervals

    result.level = level
    if result.alpha:
        conflict = result.conflict = conflict_of(society.scanned.roster.scaled(society.agents_per_weight))
        result.intervals = credible_intervals(
            conflict.widened(result.alpha) if conflict else result.alpha, level
        )


def _lies_outside_every_report(result: Aggregate, society: Summed) -> bool:
    answers = society.scanned.answers
    if result.q is None or len(answers) < max(society.summary.types, 2):
        return False
    by_outcome = zip(*(answer.p for answer in answers), strict=True)
    return any(not min(p) <= float(share) <= max(p) for share, p in zip(result.q, by_outcome, strict=True))


def _aggregate_of(society: Summed, cap: mpq | None) -> Aggregate:
    summary, tally = society.summary, society.scanned.tally
    beta, q = pooled_posterior(
        summary.prior, summary.scale, society.weight, society.evidence, summary.outcomes
    )
    carried = tally.carrier, (sum(society.evidence), society.denominator), society.scanned.heading.where
    if not tally.unpinned:
        return Aggregate(summary, q, beta, None, *carried)
    unpinned = [
        (weight * society.agents_per_weight, report)
        for _, _, weight, report in tally.unpinned
        if isinstance(report, Unpinned)
    ]
    return Aggregate(summary, None, None, enclose(beta.values, unpinned, summary.prior, cap), *carried)


def _some_reports(society: Summed) -> list[tuple[list[float], float]]:
    """The reports, or an even sample of them with the one that carries most."""
    prior, tally, roster = society.summary.prior, society.scanned.tally, society.scanned.roster
    chosen = roster.sample(len(roster) // _MOST_DRAWN + 1, tally.carrier.position if tally.carrier else None)
    evidence = mpq(0) if tally.unpinned else mpq(sum(society.evidence), society.denominator)
    reports = []
    for _, _, weight, seen in chosen:
        if isinstance(seen, Unpinned):
            reports.append(([float((low + high) / 2) for low, high in seen.p], 0.0))
        else:
            alpha = [start + count for start, count in zip(prior.values, seen.counts, strict=True)]
            total, share = sum(alpha), float(weight * sum(seen.counts) / evidence) if evidence > 0 else 0.0
            reports.append(([float(each / total) for each in alpha], share))
    return reports
