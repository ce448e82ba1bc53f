"""The base rate of `bayes` with the least Brier score on the history (Lin and Chen, 2023)."""

from typing import Any, Literal, NamedTuple

import numpy as np

from dirichlet_cli.arrays import Array
from dirichlet_cli.forecasts import pools
from dirichlet_cli.forecasts.learners.base_rate import BaseRateModel
from dirichlet_cli.forecasts.panel import History
from dirichlet_cli.forecasts.scores import at_truth, one_hot, squared_length
from dirichlet_cli.forecasts.settings import Settings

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
        loss = _Loss(panel.sums(panel.logarithms(settings.floor)), others, history.truth)
        frequencies = np.bincount(history.truth, minlength=outcomes) + 0.5
        starts = np.log([frequencies, panel.forecasts.mean(axis=1) + 1e-9, np.ones(outcomes)])
        if not others.any():
            return {"log_base_rate": np.log(pools.normalized(frequencies)).tolist()}
        # With many forecasters the loss is nearly a staircase, where a gradient alone would stall.
        sample = loss.only(np.flatnonzero(others)[:: len(history) * outcomes // _SEARCHED_CELLS + 1])
        commonest = np.argsort(-frequencies, kind="stable")[: 1 if outcomes == 2 else _SEARCHED_OUTCOMES]
        found = [sample.swept(start, commonest) for start in starts]
        best = min(map(loss.polished, [starts[0], *found]), key=loss.value)
        return {"log_base_rate": (best - np.logaddexp.reduce(best)).tolist()}


class _Loss(NamedTuple):
    """The mean Brier score as a function of ln π."""

    evidence: Array
    others: Array
    truth: Array

    def only(self, questions: Array) -> "_Loss":
        return _Loss(self.evidence[:, questions], self.others[questions], self.truth[questions])

    def logits(self, point: Array) -> Array:
        return np.asarray(self.evidence - np.outer(point, self.others))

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
            return squared_length(errors).mean(), -2 * (pull @ self.others) / (unit * len(self.truth))

        options = {"ftol": 1e-13, "gtol": 1e-9, "maxiter": 100}
        found = minimize(value_and_gradient, start * unit, jac=True, method="L-BFGS-B", options=options)
        return np.asarray(found.x / unit)
