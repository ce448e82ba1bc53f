"""`dagg learning-curve`: excess loss against the length of a history."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, progress_of_part, python_call
from dirichlet_cli.core.wording import listed
from dirichlet_cli.forecasts.engine.curves import Curve, measure
from dirichlet_cli.forecasts.engine.methods import Failures, check_outcomes
from dirichlet_cli.forecasts.engine.worlds import RECIPES, World
from dirichlet_cli.forecasts.jobs.simulate import shaped_world
from dirichlet_cli.forecasts.keywords import CurveKeywords
from dirichlet_cli.forecasts.options import CurveOptions
from dirichlet_cli.forecasts.results.curves import CurveDescription
from dirichlet_cli.output.tabular import Results
from dirichlet_cli.tables.source import FilePath


def learning_curve(
    world: str | Sequence[str] | None = None,
    method: str | Sequence[str] | None = None,
    *,
    plot: FilePath | None = None,
    **keywords: Unpack[CurveKeywords],
) -> Results[Curve]:
    """A curve of excess loss for each world, number of forecasters and method."""
    with python_call(CurveOptions, {"world": world, "method": method, **keywords}) as call:
        run = run_learning_curve(call.options)
        if plot is not None:
            CurveDescription([run]).plot(Path(plot))
        return Results(call.results([run]), CurveDescription.rows_of)


def run_learning_curve(options: CurveOptions, progress: Progress = no_progress) -> Run[Curve]:
    lengths, failures = sorted(options.questions), Failures()
    if not lengths or not options.world:
        raise InputError("there is nothing to measure", "give at least one world and one length of history")
    plan = list(_plan(options))
    run: Run[Curve] = Run(listed(options.world))
    for number, (name, world, method) in enumerate(plan):
        settings = options.settings
        if (own_floor := RECIPES[name].floor) is not None and not options.is_given("floor"):
            settings = replace(settings, floor=own_floor)
        own_progress = progress_of_part(progress, number, len(plan))
        points = measure(
            world, method, lengths, settings, options.repeats, options.seed, own_progress, failures
        )
        # The paper's loss for two outcomes is half the Brier score.
        target = settings.epsilon * (2 if len(world.outcomes) == 2 else 1)
        run.results.append(Curve(name, method, world.size, points, target))
    run.note(failures.notes())
    run.lap("learn")
    return run


def _plan(options: CurveOptions) -> Iterator[tuple[str, World, str]]:
    """Each world's name, the world, and a method to try on it."""
    for name in options.world:
        usual = [RECIPES[name].learner] if len(options.forecasters) > 1 else [RECIPES[name].learner, "mean"]
        for size in options.forecasters or [None]:
            world = shaped_world(name, size, options)
            if max(options.questions) * world.size * len(world.outcomes) > limits.DRAWN_CELLS:
                problem = f"the longest history is past the limit of {limits.DRAWN_CELLS:,} probabilities"
                raise InputError(problem, "use fewer questions or forecasters")
            for method in options.method or usual:
                check_outcomes(method, len(world.outcomes))
                yield name, world, method
