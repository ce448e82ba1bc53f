"""Multinomial logistic regression with Gaussian priors. The members differ only in their terms."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.panel import Panel
from dirichlet_cli.forecasts.engine.scores import at_truth, one_hot, squared_length

_CURVATURE = 0.2
"""About p(1 − p). It only scales the search, and does not move the optimum."""


class Term(Protocol):
    """A part of the logits that is linear in some coefficients."""

    def logits(self, coefficients: Array) -> Array: ...

    def gradient(self, errors: Array) -> Array: ...

    def squares(self) -> Array:
        """For each coefficient, the sum of the squares of what it multiplies."""


class Slope(NamedTuple):
    """One coefficient for a value of each outcome and question."""

    values: Array

    def logits(self, coefficients: Array) -> Array:
        return np.asarray(coefficients[0] * self.values)

    def gradient(self, errors: Array) -> Array:
        return np.array([np.vdot(errors, self.values)])

    def squares(self) -> Array:
        return np.array([self.values.var(axis=0).sum() * len(self.values)])


class Offsets(NamedTuple):
    """One coefficient for each outcome, times a value for each question."""

    values: Array
    outcomes: int

    def logits(self, coefficients: Array) -> Array:
        return np.outer(coefficients, self.values)

    def gradient(self, errors: Array) -> Array:
        return np.asarray(errors @ self.values)

    def squares(self) -> Array:
        return np.full(self.outcomes, squared_length(self.values))


class ForecasterSlopes:
    """One coefficient for each forecaster, times a value for each outcome of their forecasts."""

    def __init__(self, panel: Panel, values: Array) -> None:
        from scipy.sparse import csr_array

        outcomes = len(values)
        row_ends = np.append(0, np.tile(panel.sizes, outcomes).cumsum())
        shape = outcomes * len(panel.sizes), len(panel.forecasters)
        self._matrix = csr_array((values.ravel(), np.tile(panel.who, outcomes), row_ends), shape)
        self._panel, self._values = panel, values

    def logits(self, coefficients: Array) -> Array:
        return np.reshape(self._matrix @ coefficients, (len(self._values), -1))

    def gradient(self, errors: Array) -> Array:
        return np.asarray(errors.ravel() @ self._matrix)

    def squares(self) -> Array:
        return np.bincount(self._panel.who, squared_length(self._values), len(self._panel.forecasters))


def predicted(start: Array, terms: Sequence[Term], coefficients: Sequence[Array]) -> Array:
    return pools.softmax(_logits(start, terms, coefficients))


def fitted(start: Array, terms: Sequence[Term], deviations: Sequence[float], truth: Array) -> list[Array]:
    """The most probable coefficients of each term, under a prior of mean 0 and the given deviation."""
    from scipy.optimize import minimize

    squares, happened = [term.squares() for term in terms], one_hot(truth, len(start))
    lengths = list(map(len, squares))
    precision, cuts = np.repeat(np.power(deviations, -2.0), lengths), np.cumsum(lengths)[:-1]
    step = (precision + _CURVATURE * np.concatenate(squares)) ** -0.5

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        coefficients = point * step
        logits = _logits(start, terms, np.split(coefficients, cuts))
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals, pull = odds.sum(axis=0), precision * coefficients
        errors = odds / totals - happened
        loss = np.log(totals).sum() - at_truth(logits, truth).sum() + pull @ coefficients / 2
        return loss, (np.concatenate([term.gradient(errors) for term in terms]) + pull) * step

    options = {"ftol": 1e-9, "gtol": 0.01, "maxiter": 200}
    found = minimize(loss_and_gradient, np.zeros(len(step)), jac=True, method="L-BFGS-B", options=options)
    return np.split(found.x * step, cuts)


def _logits(start: Array, terms: Sequence[Term], coefficients: Sequence[Array]) -> Array:
    return sum((term.logits(own) for term, own in zip(terms, coefficients, strict=True)), start)
