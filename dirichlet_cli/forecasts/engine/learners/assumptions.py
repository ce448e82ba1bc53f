"""Whether a history looks as if its forecasters were Bayesians with independent signals."""

from collections.abc import Iterator

import numpy as np

from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.scores import one_hot, squared_length

_CLEAR = 4
"""Standard errors beyond which a departure is not put down to chance."""


def doubts_about_independence(history: History) -> Iterator[str]:
    if (overlap := _overlap(history)) is not None:
        yield (
            f"the forecasters are not independent given the truth: they stray together {overlap:.1f} times "
            "as much as independent ones would, so this method counts their information many times over"
        )
    # A Bayesian's forecasts average to the base rate, and so do the truths.
    panel = history.panel
    gaps = panel.means(panel.forecasts) - one_hot(history.truth, len(history.outcomes))
    if (np.abs(gaps.sum(axis=1)) > _CLEAR * np.sqrt(squared_length(gaps.T))).any():
        yield (
            "the forecasters do not share the true base rate: on average their forecasts miss an "
            f"outcome's frequency by {np.abs(gaps.mean(axis=1)).max():.2g}"
        )


def _overlap(history: History) -> float | None:
    """The variance of a question's summed deviations over the sum of their variances, if clearly above 1."""
    panel = history.panel
    cell = panel.who * len(history.outcomes) + panel.spread(history.truth)
    seen = np.bincount(cell)[cell]
    deviations = np.array([row - np.bincount(cell, row)[cell] / seen for row in panel.forecasts])
    together, apart = squared_length(panel.sums(deviations)), panel.sums(squared_length(deviations))
    excess = together - apart
    if excess.sum() <= max(_CLEAR * np.sqrt(squared_length(excess)), 1e-12):
        return None
    return float(together.sum() / apart.sum())
