#!/usr/bin/env python3
"""What `auto` loses to the mean on short histories of rare events, where there is little to learn.

Each history has 100 questions and 10 forecasters of equal skill. The loss is how far the expected Brier score
of `auto` on new questions, worked out from their true chances, lies above that of the mean.
"""

import argparse
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.auto import Auto
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.scores import squared_length
from dirichlet_cli.forecasts.engine.settings import Settings

FORECASTERS = 10
NEW_QUESTIONS = 3000
RATES = (0.01, 0.02)


class World(NamedTuple):
    chances: Literal["logit-normal", "beta"] = "logit-normal"
    spread: float = 0
    """The deviation of the true chance: in logits, or for beta as a multiple of the base rate."""
    errors: Literal["logit", "factor", "added"] = "logit"
    noise: float = 0.5
    """The deviation of a forecaster's error: in logits, in the logarithm of a factor, or in base rates."""
    bias: float = 0
    """The error that all forecasters share, on the same scale."""
    places: int = 6
    rare_outcomes: int = 1
    has_dates: bool = False
    has_events: bool = True
    """If not, no rare outcome happens in the history."""
    swaps_labels: bool = False
    """Whether the rare outcome goes by either label, as where either team may be the favourite."""


WORLDS = {
    "constant, small noise": World(noise=0.2),
    "constant, large noise, 2 places": World(noise=1, places=2),
    "constant, added noise, dates": World(errors="added", places=3, has_dates=True),
    "logit-normal": World(spread=1),
    "logit-normal, small noise, dates": World(spread=0.7, noise=0.2, places=3, has_dates=True),
    "wide logit-normal, large noise": World(spread=1.5, noise=1, places=3),
    "beta, factors, 2 places": World("beta", 1, "factor", 0.3, places=2),
    "wide beta, large factors, dates": World("beta", 1.5, "factor", 0.8, has_dates=True),
    "three outcomes": World(spread=0.8, rare_outcomes=2, places=3),
    "no events": World(spread=1, has_events=False),
    "either label": World(spread=1, swaps_labels=True),
}


def drawn(world: World, rate: float, questions: int, rng: np.random.Generator) -> tuple[Panel, Array]:
    """Forecasts, and the true chances."""
    shape = world.rare_outcomes, questions
    rate /= world.rare_outcomes
    if world.chances == "beta":
        rare = rng.beta(world.spread**-2, world.spread**-2 * (1 - rate) / rate, shape)
    else:
        odds = rate / (1 - rate) * np.exp(rng.normal(-(world.spread**2) / 2, world.spread, shape))
        rare = odds / (1 + odds.sum(axis=0))
    seen = np.repeat(rare, FORECASTERS, axis=1)
    errors = rng.normal(world.bias, world.noise, seen.shape)
    if world.errors == "logit":
        odds = seen / (1 - seen.sum(axis=0)) * np.exp(errors)
        said = odds / (1 + odds.sum(axis=0))
    elif world.errors == "factor":
        said = seen * np.exp(errors - world.noise**2 / 2)
    else:
        said = seen + rate * errors
    said = said.clip(0, 1 / world.rare_outcomes).round(world.places)
    chances, forecasts = (np.vstack((np.maximum(1 - each.sum(axis=0), 0), each)) for each in (rare, said))
    if world.swaps_labels:
        swapped = rng.random(questions) < 0.5
        chances = np.where(swapped, chances[::-1], chances)
        forecasts = np.where(swapped.repeat(FORECASTERS), forecasts[::-1], forecasts)
    names = [f"f{number}" for number in range(FORECASTERS)]
    who = np.tile(np.arange(FORECASTERS), questions)
    return Panel(forecasts, np.full(questions, FORECASTERS), who, names), chances


def history_of(world: World, rate: float, questions: int, rng: np.random.Generator) -> History:
    panel, chances = drawn(world, rate, questions, rng)
    truth = (rng.random(questions) > chances.cumsum(axis=0)[:-1]).sum(axis=0)
    if not world.has_events:
        truth[:] = 0
    numbers, outcomes = np.arange(questions), tuple("abc"[: len(chances)])
    return History(panel, outcomes, truth, numbers, numbers if world.has_dates else None)


def expected_brier(pooled: Array, chances: Array) -> float:
    return float(np.mean(squared_length(pooled - chances) + 1 - squared_length(chances)))


def losses(world: World, rate: float, seeds: range, questions: int = 100) -> Iterator[float]:
    """One for each seed's history, as a share of the mean's expected Brier score."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        model = Auto.learn(history_of(world, rate, questions, rng), Settings())
        panel, chances = drawn(world, rate, NEW_QUESTIONS, rng)
        yield expected_brier(model.predict(panel), chances) / expected_brier(pools.mean(panel), chances) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=200, help="for each world and rate")
    parser.add_argument("--seed", type=int, default=0, help="that of the first history")
    parser.add_argument("--world", action="append", choices=WORLDS)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.histories)
    print(f"{'loss to the mean':34}", *(f"{rate:.0%}: average  worst " for rate in RATES))
    for name in options.world or WORLDS:
        by_rate = (list(losses(WORLDS[name], rate, seeds)) for rate in RATES)
        print(f"{name:34}", *(f"{np.mean(each):+11.1%} {max(each):+6.1%} " for each in by_rate), flush=True)


if __name__ == "__main__":
    main()
