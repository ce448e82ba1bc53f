"""The jobs on worlds: `dagg simulate --world` and `dagg learning-curve`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, no_progress
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.forecasts.engine.curves import Curve, measure
from dirichlet_cli.forecasts.engine.methods import Failures, check_outcomes
from dirichlet_cli.forecasts.engine.settings import LEARNERS, POOLS, WORLDS, Settings
from dirichlet_cli.forecasts.engine.worlds import RECIPES, Sample, Shape, World, world_of
from dirichlet_cli.forecasts.options import one_of, settings_of, several, share
from dirichlet_cli.society.options import check_range, check_seed

_BATCH_CELLS = 1 << 18
_LENGTHS = (10, 30, 100, 300, 1000, 3000, 10_000)
_METHODS = (*(name for name in POOLS if name != "bayes"), *LEARNERS)


def simulate(
    world: str,
    questions: int,
    forecasters: int | None,
    seed: int,
    progress: Progress = no_progress,
    **shape: Any,
) -> Iterator[Sample]:
    """A history in batches, drawn as they are read."""
    name = one_of("--world", world, WORLDS)
    check_seed(seed)
    check_range("--questions", questions, 1, limits.SIMULATED_OBSERVATIONS)
    if shape.get("gamma") is not None and name != "weak":
        raise InputError(f"it does not apply to {name}", "leave it out", place="--gamma")
    drawn, rng = world_of(name, _shape([name], forecasters, **shape), seed), np.random.default_rng([seed, 3])
    batch = _BATCH_CELLS // (drawn.size * len(drawn.outcomes)) + 1

    def samples() -> Iterator[Sample]:
        for done in range(0, questions, batch):
            yield drawn.draw(min(batch, questions - done), rng)
            progress(min(1, (done + batch) / questions))

    return samples()


def learning_curve(
    *,
    worlds: Any = None,
    methods: Any = None,
    forecasters: Any = None,
    questions: Any = None,
    repeats: int = 5,
    epsilon: object = None,
    floor: object = None,
    seed: int = 0,
    progress: Progress = no_progress,
    **shape: Any,
) -> Run[Curve]:
    names = [one_of("--world", name, WORLDS) for name in several(worlds)] or ["independent"]
    chosen = [one_of("--method", name, _METHODS) for name in several(methods)]
    settings = settings_of(_METHODS, floor=floor, epsilon=epsilon, gamma=shape.get("gamma"))
    lengths = sorted(_whole_numbers("--questions", questions) or _LENGTHS)
    sizes: Sequence[int | None] = _whole_numbers("--forecasters", forecasters) or [None]
    check_seed(seed)
    check_range("--repeats", repeats, 1, limits.DEVIATIONS)
    plan: list[tuple[str, World, str]] = []
    for name in names:
        for size in sizes:
            world = world_of(name, _shape(names, size, **shape), seed)
            if lengths[-1] * world.size * len(world.outcomes) > limits.DRAWN_CELLS:
                problem = f"the longest history is past the limit of {limits.DRAWN_CELLS:,} probabilities"
                raise InputError(problem, "use fewer questions or forecasters")
            for method in chosen or [RECIPES[name].learner, *["mean"] * (len(sizes) == 1)]:
                check_outcomes(method, len(world.outcomes))
                plan.append((name, world, method))

    run: Run[Curve] = Run(listed(names))
    failures = Failures()
    done, total = 0, len(plan) * sum(lengths) * repeats

    def advance(length: int) -> None:
        nonlocal done
        done += length
        progress(done / total)

    for name, world, method in plan:
        own_floor = RECIPES[name].floor
        own = settings if floor is not None or own_floor is None else replace(settings, floor=own_floor)
        # The paper's loss for two outcomes is half the Brier score.
        target = settings.epsilon * (2 if len(world.outcomes) == 2 else 1)
        points = measure(world, method, lengths, own, repeats, seed, advance, failures)
        run.results.append(Curve(name, method, world.size, points, target))
    run.note(failures.notes())
    run.stopwatch.lap("learn")
    return run


def _shape(
    worlds: Sequence[str],
    forecasters: int | None,
    *,
    signals: int | None = None,
    outcomes: int | str | None = None,
    missing: object = None,
    gamma: object = None,
) -> Shape:
    for part, given in (("signals", signals), ("outcomes", outcomes), ("missing", missing)):
        if given is not None and (fixed := [name for name in worlds if part not in RECIPES[name].takes]):
            raise InputError(f"it does not apply to {listed(fixed)}", "leave it out", place=f"--{part}")
    count = None if outcomes is None else _whole_number("--outcomes", str(outcomes))
    check_range("--forecasters", forecasters, 1, limits.FORECASTERS)
    check_range("--signals", signals, 2, limits.WORLD_CELLS)
    check_range("--outcomes", count, 2, limits.OUTCOMES)
    skipped = float(share("--missing", missing, ends="[)") or 0)
    return Shape(forecasters, signals, count, skipped, share("--gamma", gamma, ends="(]") or Settings.gamma)


def _whole_numbers(flag: str, given: Any) -> list[int]:
    return [_whole_number(flag, text) for text in several(given)]


def _whole_number(flag: str, text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,17}", text):
        raise InputError(f"{quoted(text)} is not a whole number above 0", "write it like 1000", place=flag)
    return int(text)
