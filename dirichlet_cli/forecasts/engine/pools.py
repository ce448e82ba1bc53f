"""The fixed pools. Each gives one distribution for each question, or NaN where every outcome is vetoed."""

from fractions import Fraction

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine.panel import Panel

_EVEN_SPLIT = 1e-12
"""Weights this near to half their total split evenly: 0.1 + 0.2 does against 0.3."""


def mean(panel: Panel, weights: Array | None = None) -> Array:
    return normalized(panel.sums(panel.forecasts if weights is None else panel.forecasts * weights))


def median(panel: Panel, weights: Array | None = None) -> Array:
    """For each outcome, and then rescaled. Where the weights split evenly it is the midpoint."""
    if weights is None:
        return _middle(panel, (panel.sizes - 1) // 2)
    medians = np.empty((len(panel.forecasts), len(panel.sizes)))
    for questions, columns in panel.by_size():
        values = panel.forecasts[:, columns]
        order = values.argsort(axis=-1, kind="stable")
        values = np.take_along_axis(values, order, -1)
        below = np.take_along_axis(weights[columns][None], order, -1).cumsum(axis=-1)
        halves = (below[..., -1:] * (0.5 + slack) for slack in (-_EVEN_SPLIT, _EVEN_SPLIT))
        low, high = (np.take_along_axis(values, (below < half).sum(-1, keepdims=True), -1) for half in halves)
        medians[:, questions] = (low + high)[..., 0] / 2
    return _rescaled(medians, panel, weights)


def trimmed(panel: Panel, trim: Fraction) -> Array:
    """For each outcome, the mean without the ⌊trim·n⌋ values at each end, and then rescaled."""
    # In floats 0.29 × 100 would round down to 28.
    dropped = np.array([size * trim.numerator // trim.denominator for size in range(panel.sizes.max() + 1)])
    return _middle(panel, dropped[panel.sizes])


def geometric(panel: Panel, floor: float, weights: Array | None = None) -> Array:
    logarithms = panel.logarithms(floor)
    if weights is None:
        return softmax(panel.means(logarithms))
    # A forecaster with no weight has no veto.
    return from_logarithms(panel, np.where(weights > 0, logarithms, 0), weights)


def from_logarithms(panel: Panel, logarithms: Array, weights: Array) -> Array:
    return softmax(panel.sums(logarithms * weights) / panel.sums(weights))


def neyman(panel: Panel, floor: float) -> Array:
    """The geometric pool to the power n(√(3n² − 3n + 1) − 2)/(n² − n − 1) (Neyman and Roughgarden, 2022)."""
    n = panel.sizes.astype(float)
    power = n * (np.sqrt(3 * n * n - 3 * n + 1) - 2) / (n * n - n - 1)
    return softmax(power * panel.means(panel.logarithms(floor)))


def bayes(panel: Panel, floor: float, log_base_rate: Array) -> Array:
    """fⱼ ∝ Πᵢ rᵢⱼ / πⱼⁿ⁻¹, the best there is when forecasters are independent given the truth."""
    evidence = panel.sums(panel.logarithms(bayes_floors(floor, log_base_rate)))
    return softmax(evidence - np.outer(log_base_rate, panel.sizes - 1))


def bayes_floors(floor: float, log_base_rate: Array) -> Array:
    """One row an outcome. A floor above its base rate would turn a forecast against it into one for it."""
    return np.asarray(np.minimum(floor, softmax(log_base_rate))[:, None])


def recency_weights(panel: Panel, times: Array) -> Array:
    """exp(√i − √n) for the i-th oldest of n. Forecasts of the same time share their weights equally."""
    question = panel.spread(np.arange(len(panel.sizes)))
    order = np.lexsort((times, question))
    rank = np.arange(1, len(order) + 1) - panel.spread(panel.starts)
    in_order = np.exp(np.sqrt(rank) - np.sqrt(panel.spread(panel.sizes)))
    tie = np.cumsum((rank == 1) | (np.diff(times[order], prepend=0) != 0)) - 1
    weights = np.empty(len(order))
    weights[order] = (np.bincount(tie, in_order) / np.bincount(tie))[tie]
    return weights


def normalized(values: Array) -> Array:
    return np.asarray(values / values.sum(axis=0))


def softmax(logarithms: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return normalized(np.exp(logarithms - logarithms.max(axis=0)))


def _middle(panel: Panel, dropped: Array) -> Array:
    middles = np.empty((len(panel.forecasts), len(panel.sizes)))
    for questions, columns in panel.by_size():
        values, each_end = panel.forecasts[:, columns], dropped[questions[0]]
        values.sort(axis=-1)
        middles[:, questions] = values[..., each_end : values.shape[-1] - each_end].mean(axis=-1)
    return _rescaled(middles, panel, None)


def _rescaled(values: Array, panel: Panel, weights: Array | None) -> Array:
    all_zero = ~values.any(axis=0)
    return normalized(np.where(all_zero, mean(panel, weights), values) if all_zero.any() else values)
