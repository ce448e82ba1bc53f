"""The prior odds ρ from products of many weak signals, for two outcomes (Lin and Chen, 2023).

A forecast's odds are ρ times a likelihood ratio whose mean is 1 given ω = 0, so a product of g has mean ρᵍ.
"""

from collections.abc import Iterator
from math import log, log1p
from typing import Any, Literal

import numpy as np
from pydantic import Field

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.base_rate import BaseRateModel, implied_log_base_rate
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.settings import Settings


class Weak(BaseRateModel):
    """The `bayes` pool, with the base rate that groups of weak forecasts imply."""

    method: Literal["weak"]
    gamma: float = Field(gt=0, le=1)

    @classmethod
    def fit(cls, history: History, settings: Settings) -> dict[str, Any]:
        truth, group = int(2 * history.truth.sum() > len(history)), 1 // settings.gamma
        floors = pools.bayes_floors(settings.floor, implied_log_base_rate(history.panel, settings.floor))
        logarithms = history.panel.only(history.truth == truth).logarithms(floors)
        odds_against = logarithms[1 - truth] - logarithms[truth]
        groups = len(odds_against) // group
        if not groups:
            raise InputError(
                f"a group needs {group:,} forecasts, and the commoner truth has only {len(odds_against):,}",
                "add history, or use a larger --gamma",
            )
        with np.errstate(invalid="ignore"):
            products = odds_against[: groups * group].reshape(groups, group).sum(axis=1)
            estimate = float(np.logaddexp.reduce(products) - log(groups)) / group
        if not np.isfinite(estimate):
            raise InputError("forecasts of 0 and 1 leave the prior odds unknown", "use a --floor above 0")
        return {"log_base_rate": [0.0, -estimate if truth else estimate], "gamma": float(settings.gamma)}

    def doubts(self, history: History) -> Iterator[str]:
        yield from super().doubts(history)
        against, in_favour = history.panel.logarithms(1e-100)
        # Whatever ρ is, all the odds must lie within 1 + γ of it. The margin is for rounded forecasts.
        if (strongest := np.ptp(in_favour - against) / 2) > 1.05 * log1p(self.gamma):
            yield (
                f"it needs every likelihood ratio within {1 + self.gamma:.4g} either way, "
                f"and one is at least {np.exp(strongest):.3g}"
            )
