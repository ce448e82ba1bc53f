"""Worlds whose best aggregator f* is known, to draw histories from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dirichlet_cli.core import limits
from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.settings import Settings

CHECKERBOARD_EPSILON = 1 / 50
TWINS_EPSILON = 2.0**-20


class Sample(NamedTuple):
    history: History
    best: Array
    """f* for each question."""


class World(ABC):
    posteriors: Array
    """What each forecaster says on each signal: outcomes by forecasters by signals."""

    @abstractmethod
    def draw(self, questions: int, rng: Generator) -> Sample: ...

    @property
    def size(self) -> int:
        return int(self.posteriors.shape[1])

    @property
    def outcomes(self) -> tuple[str, ...]:
        count = len(self.posteriors)
        return ("no", "yes") if count == 2 else numbered("", count)

    def _history(self, signals: Array, truth: Array, answers: Array) -> History:
        who = np.nonzero(answers)[1]
        forecasts = self.posteriors[:, who, signals[answers]]
        panel = Panel(np.ascontiguousarray(forecasts), answers.sum(axis=1), who, numbered("f", self.size))
        return History(panel, self.outcomes, truth, np.arange(len(truth)))


class IndependentWorld(World):
    """Signals independent given the truth. A forecaster skips each question with the chance `missing`."""

    def __init__(self, prior: Array, likelihoods: Array, missing: float = 0) -> None:
        self.prior, self._missing = prior, missing
        self._cumulative = likelihoods.cumsum(axis=2)
        self.posteriors = pools.normalized(prior[:, None, None] * likelihoods)

    def draw(self, questions: int, rng: Generator) -> Sample:
        truth = rng.choice(len(self.prior), questions, p=self.prior)
        chance, signals = rng.random((questions, self.size)), np.zeros((questions, self.size), np.int32)
        for signal in range(self._cumulative.shape[2] - 1):
            signals += chance >= self._cumulative[truth, :, signal]
        answers = rng.random(signals.shape) >= self._missing
        unanswered = np.flatnonzero(~answers.any(axis=1))
        answers[unanswered, rng.integers(self.size, size=len(unanswered))] = True
        history = self._history(signals, truth, answers)
        return Sample(history, pools.bayes(history.panel, 0, np.log(self.prior)))


class JointWorld(World):
    """Any joint law: outcomes by the first forecaster's signal by the second's, and so on."""

    def __init__(self, joint: Array) -> None:
        self.joint = joint
        marginals = [
            np.moveaxis(joint, axis, 1).reshape(*joint.shape[:2], -1).sum(axis=2)
            for axis in range(1, joint.ndim)
        ]
        self.posteriors = pools.normalized(np.stack(marginals, axis=1))

    def draw(self, questions: int, rng: Generator) -> Sample:
        cells = rng.choice(self.joint.size, questions, p=self.joint.ravel())
        truth, *signals = np.unravel_index(cells, self.joint.shape)
        history = self._history(np.transpose(signals), truth, np.ones((questions, self.size), bool))
        return Sample(
            history, pools.normalized(self.joint.reshape(len(self.joint), -1)[:, cells % self.joint[0].size])
        )


@dataclass(frozen=True)
class Shape:
    """What was asked of a world. None leaves it to the world."""

    forecasters: int | None = None
    signals: int | None = None
    outcomes: int | None = None
    missing: float | None = None
    gamma: Fraction = Settings.gamma


def _independent(shape: Shape, rng: Generator) -> World:
    outcomes, size, signals = shape.outcomes or 2, shape.forecasters or 5, shape.signals or 3
    _check_table(outcomes * size * signals)
    prior = rng.dirichlet([8] * outcomes)
    # Drawn forecaster by forecaster, so that a larger panel only adds to a smaller one.
    likelihoods = rng.dirichlet([3] * signals, (size, outcomes)).swapaxes(0, 1)
    return IndependentWorld(prior, likelihoods, shape.missing or 0)


def _strong(shape: Shape, rng: Generator) -> World:
    return _with_ratios(np.full(shape.forecasters or 1000, 10.0), shape, rng)


def _weak(shape: Shape, rng: Generator) -> World:
    return _with_ratios(1 + float(shape.gamma) * rng.uniform(0.5, 1, shape.forecasters or 50), shape, rng)


def _with_ratios(ratios: Array, shape: Shape, rng: Generator) -> World:
    right, chance = ratios / (1 + ratios), rng.uniform(0.3, 0.7)
    likelihoods = np.array([[right, 1 - right], [1 - right, right]]).swapaxes(1, 2)
    return IndependentWorld(np.array([1 - chance, chance]), likelihoods, shape.missing or 0)


def _correlated(shape: Shape, rng: Generator) -> World:
    outcomes, size, signals = shape.outcomes or 2, shape.forecasters or 3, shape.signals or 3
    _check_table(outcomes * signals ** min(size, 64))
    table = rng.exponential(size=(outcomes, *[signals] * size))
    return JointWorld(table / table.sum())


def _checkerboard(shape: Shape, rng: Generator) -> World:
    """The general lower bound: no forecast shows the signs z, so each must be learned on its own."""
    size, signals = shape.forecasters or 4, shape.signals or 2
    if size < 2 or signals % 2:
        raise InputError(
            "checkerboard needs 2 forecasters or more, and an even number of signals", "change them"
        )
    _check_table(2 * signals ** min(size, 64))
    profiles = signals**size
    weights = (1 + 1 / profiles) ** np.arange(1, profiles + 1)
    half = np.repeat([1, -1], signals // 2)
    signs = np.outer(rng.choice([-1, 1], profiles // signals**2), np.outer(half, half))
    given_yes = pools.normalized(weights + 20 * CHECKERBOARD_EPSILON * signs.ravel())
    return JointWorld(
        np.array([np.full(profiles, 1 / profiles), given_yes]).reshape(2, *[signals] * size) / 2
    )


def _twins(shape: Shape, rng: Generator) -> World:
    """The lower bound under independence: two priors so near that only a long history tells them apart."""
    size = shape.forecasters or 4
    chance = 1 / 2 - 1 / (16 * size) + rng.choice([-1, 1]) * 32 * sqrt(TWINS_EPSILON) / size
    odds = chance / (1 - chance)
    likelihoods = np.repeat([[[odds, 1 - odds]], [[1, 0]]], size, axis=1)
    return IndependentWorld(np.array([1 - chance, chance]), likelihoods)


class Recipe(NamedTuple):
    build: Callable[[Shape, Generator], World]
    takes: tuple[str, ...]
    """The parts of a shape that it can vary, beside the forecasters."""
    learner: str
    """The learner that is made for it."""
    floor: float | None = None


RECIPES = {
    "independent": Recipe(_independent, ("signals", "outcomes", "missing"), "independent"),
    "strong": Recipe(_strong, ("missing",), "strong"),
    "weak": Recipe(_weak, ("missing",), "weak"),
    "correlated": Recipe(_correlated, ("signals", "outcomes"), "empirical"),
    "checkerboard": Recipe(_checkerboard, ("signals",), "empirical"),
    "twins": Recipe(_twins, (), "independent", floor=0),
}


def world_of(name: str, shape: Shape, seed: int) -> World:
    return RECIPES[name].build(shape, np.random.default_rng([seed, 0]))


def numbered(prefix: str, count: int) -> tuple[str, ...]:
    """Labels that sort as their numbers do."""
    return tuple(f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1))


def _check_table(cells: int) -> None:
    if cells > limits.WORLD_CELLS:
        raise InputError(
            f"the world's table of signals is past the limit of {limits.WORLD_CELLS:,} cells",
            "use fewer forecasters, signals or outcomes",
        )
