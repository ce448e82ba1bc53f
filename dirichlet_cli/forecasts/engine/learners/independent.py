"""The base rate of `bayes` with the least Brier score on the history (Lin and Chen, 2023)."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.base_rate import BaseRateModel, implied_log_base_rate
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.scores import at_truth, one_hot, squared_length
from dirichlet_cli.forecasts.engine.settings import Settings

_SEARCHED_CELLS = 12_000
_GRID = 64
_SEARCHED_OUTCOMES = 8
_SWEEPS = 3


class Independent(BaseRateModel):
    """The `bayes` pool, with the base rate that scored best."""

    method: Literal["independent"]

    @classmethod
    def fit(cls, history: History, settings: Settings) -> dict[str, Any]:
        panel, outcomes = history.panel, len(history.outcomes)
        others = panel.sizes - 1
        loss = _Loss(panel, history.truth, settings.floor)
        frequencies = np.bincount(history.truth, minlength=outcomes) + 0.5
        starts = [np.log(frequencies), implied_log_base_rate(panel, settings.floor), np.zeros(outcomes)]
        if not others.any():
            return {"log_base_rate": np.log(pools.normalized(frequencies)).tolist()}
        # With many forecasters the loss is nearly a staircase, where a gradient alone would stall.
        is_sampled = np.zeros(len(history), bool)
        is_sampled[np.flatnonzero(others)[:: len(history) * outcomes // _SEARCHED_CELLS + 1]] = True
        sample = _Loss(panel.only(is_sampled), history.truth[is_sampled], settings.floor)
        commonest = np.argsort(-frequencies, kind="stable")[: 1 if outcomes == 2 else _SEARCHED_OUTCOMES]
        found = [sample.swept(start, commonest) for start in starts]
        best = min(map(loss.polished, [starts[0], *found]), key=loss.value)
        return {"log_base_rate": (best - np.logaddexp.reduce(best)).tolist()}


class _Loss:
    """The mean Brier score as a function of ln π."""

    def __init__(self, panel: Panel, truth: Array, floor: float) -> None:
        self.panel, self.truth, self.floor = panel, truth, floor
        self.others = panel.sizes - 1
        self._has_low_forecasts = panel.forecasts.min(axis=1) < floor
        self._floors = np.full((len(panel.forecasts), 1), floor)
        self._evidence = panel.sums(panel.logarithms(floor))

    def logits(self, point: Array) -> Array:
        """Those of `pools.bayes`. An outcome's evidence is summed again only when its floor has moved."""
        floors = pools.bayes_floors(self.floor, point)
        if (moved := (floors != self._floors)[:, 0] & self._has_low_forecasts).any():
            part = replace(self.panel, forecasts=self.panel.forecasts[moved])
            self._evidence[moved], self._floors = part.sums(part.logarithms(floors[moved])), floors
        return np.asarray(self._evidence - np.outer(point, self.others))

    def gradient(self, point: Array, pull: Array) -> Array:
        """From the gradient in the logits to that in ln π."""
        floors = pools.bayes_floors(self.floor, point)
        lowered = (floors < self.floor)[:, 0]
        # A forecast that is raised to its base rate moves with that rate, which is the softmax of the point.
        raised = self.panel.sums(self.panel.forecasts[lowered] < floors[lowered])
        through_floors = np.zeros(len(point))
        through_floors[lowered] = (pull[lowered] * raised).sum(axis=1)
        return np.asarray(through_floors - through_floors.sum() * pools.softmax(point) - pull @ self.others)

    def value(self, point: Array) -> float:
        pooled = pools.softmax(self.logits(point))
        return float(np.mean(squared_length(pooled) - 2 * at_truth(pooled, self.truth)))

    def swept(self, point: Array, outcomes: Array) -> Array:
        """Move each coordinate in turn to the best of the places where a question's favourite changes."""
        for outcome in np.tile(outcomes, 1 if len(outcomes) == 1 else _SWEEPS):
            logits = self.logits(point)
            rest = np.logaddexp.reduce(np.delete(logits, outcome, axis=0), axis=0)
            turns = (logits[outcome] - rest) / self.others
            turns = np.append(turns[np.isfinite(turns)], 0)
            grid = np.quantile(turns, np.linspace(0, 1, _GRID * _SEARCHED_OUTCOMES // len(outcomes) // 2))
            steps = np.outer([0, grid[0] - 1, *grid, grid[-1] + 1], np.arange(len(point)) == outcome)
            point = min(point + steps, key=self.value)
        return point

    def polished(self, start: Array) -> Array:
        from scipy.optimize import minimize

        happened, unit = one_hot(self.truth, len(start)), self.others.mean()

        def value_and_gradient(scaled: Array) -> tuple[float, Array]:
            pooled = pools.softmax(self.logits(scaled / unit))
            errors = pooled - happened
            pull = pooled * (errors - (pooled * errors).sum(axis=0))
            return squared_length(errors).mean(), 2 * self.gradient(scaled / unit, pull) / (
                unit * len(self.truth)
            )

        # Where one truth is rare every loss is small, so the tolerances shrink with its frequency.
        rarity = max(1 - happened.mean(axis=1).max(), 1 / len(self.truth))
        options = {"ftol": 1e-13 * rarity, "gtol": 1e-9 * rarity, "maxiter": 100}
        found = minimize(value_and_gradient, start * unit, jac=True, method="L-BFGS-B", options=options)
        return np.asarray(found.x / unit)
