"""Learning curves: a learner's excess loss E‖f − f*‖² against the length of its history."""

from collections.abc import Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.job import Progress
from dirichlet_cli.forecasts.engine.methods import Failures
from dirichlet_cli.forecasts.engine.scores import squared_length
from dirichlet_cli.forecasts.engine.settings import Settings
from dirichlet_cli.forecasts.engine.worlds import World

_TEST_QUESTIONS = 20_000
_TEST_CELLS = 2_000_000


class Point(NamedTuple):
    questions: int
    excess_loss: float
    standard_error: float | None
    """Between the histories that were drawn."""


class Curve(NamedTuple):
    world: str
    method: str
    forecasters: int
    points: list[Point]
    target: float
    """The excess loss that counts as enough, on the scale of the Brier score."""

    @property
    def needed(self) -> int | None:
        """The questions from which on the curve stays under the target; None if it ends above it."""
        if self.points[-1].excess_loss > self.target:
            return None
        for before, after in reversed(list(pairwise(self.points))):
            if before.excess_loss > self.target:
                # Between two points the curve is taken as a power law.
                fall = log(before.excess_loss / max(after.excess_loss, self.target / 1000))
                way = log(before.excess_loss / self.target) / fall
                return round(float(before.questions * (after.questions / before.questions) ** way))
        return self.points[0].questions


def measure(
    world: World,
    method: str,
    lengths: Sequence[int],
    settings: Settings,
    repeats: int,
    seed: int,
    progress: Progress,
    failures: Failures,
) -> list[Point]:
    """Every method meets the same histories and the same test questions."""
    cells_each = world.size * len(world.outcomes)
    test = world.draw(min(_TEST_QUESTIONS, _TEST_CELLS // cells_each + 1), np.random.default_rng([seed, 1]))
    points, done = [], 0
    for length in lengths:
        losses = []
        for repeat in range(repeats):
            history = world.draw(length, np.random.default_rng([seed, 2, length, repeat])).history
            pooled = failures.trained(method, history, settings)(test.history.panel)
            losses.append(squared_length(pooled - test.best).mean())
            done += length
            progress(done / (repeats * sum(lengths)))
        error = float(np.std(losses, ddof=1) / np.sqrt(repeats)) if repeats > 1 else None
        points.append(Point(length, float(np.mean(losses)), error))
    return points
