"""`dagg simulate --world`: a history from a world whose best aggregator is known."""

from collections.abc import Iterator
from typing import Unpack

import numpy as np

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, python_call
from dirichlet_cli.core.wording import listed
from dirichlet_cli.forecasts.engine.worlds import RECIPES, Sample, Shape, World, world_of
from dirichlet_cli.forecasts.keywords import WorldKeywords
from dirichlet_cli.forecasts.options import HistoryOptions, WorldOptions
from dirichlet_cli.forecasts.results.simulated import DrawnHistory, Simulated

_BATCH_CELLS = 1 << 18


def simulate_history(
    world: str,
    questions: int | None = None,
    forecasters: int | None = None,
    **keywords: Unpack[WorldKeywords],
) -> Simulated:
    """A history from a world, with the best possible aggregate of each question."""
    given = {"world": world, "questions": questions, "forecasters": forecasters}
    with python_call(HistoryOptions, {**given, **keywords}) as call:
        [drawn] = run_simulate(call.options).results
        drawn = drawn._replace(samples=list(drawn.samples))
        return Simulated(drawn.by_column("forecasts"), drawn.by_column("truth"), drawn.by_column("best"))


def run_simulate(options: HistoryOptions, progress: Progress = no_progress) -> Run[DrawnHistory]:
    if options.world is None:
        raise InputError("no world is named", f"give one of {listed(RECIPES)}", place="--world")
    if options.is_given("gamma") and options.world != "weak":
        raise InputError(f"it does not apply to {options.world}", "leave it out", place="--gamma")
    world = shaped_world(options.world, options.forecasters, options)
    return Run(
        "", [DrawnHistory(_samples(world, options.questions, options.seed, progress), options.questions)]
    )


def shaped_world(name: str, forecasters: int | None, options: WorldOptions) -> World:
    for part in ("signals", "outcomes", "missing"):
        if options.is_given(part) and part not in RECIPES[name].takes:
            raise InputError(f"it does not apply to {name}", "leave it out", place=options.flag_of(part))
    shape = Shape(forecasters, options.signals, options.outcomes, float(options.missing or 0), options.gamma)
    return world_of(name, shape, options.seed)


def _samples(world: World, questions: int, seed: int, progress: Progress) -> Iterator[Sample]:
    rng, batch = np.random.default_rng([seed, 3]), _BATCH_CELLS // (world.size * len(world.outcomes)) + 1
    for done in range(0, questions, batch):
        yield world.draw(min(batch, questions - done), rng)
        progress(min(1, (done + batch) / questions))
