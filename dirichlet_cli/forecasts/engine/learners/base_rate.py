"""What the learners that end in the `bayes` pool share: they differ only in how they find its base rate."""

from collections.abc import Iterator, Sized

import numpy as np
from pydantic import Field

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.wording import listed
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.assumptions import doubts_about_independence
from dirichlet_cli.forecasts.engine.learners.model import Coefficient, Fact, Model
from dirichlet_cli.forecasts.engine.panel import History, Panel

_LEAST_RATE = 1e-12


def implied_log_base_rate(panel: Panel, floor: float) -> Array:
    """A first guess, since a Bayesian's forecasts average to the base rate. Zeros alone imply the floor."""
    usual = panel.forecasts.mean(axis=1)
    return np.asarray(np.log(np.where(usual > 0, usual, max(floor, _LEAST_RATE))))


class BaseRateModel(Model):
    log_base_rate: list[Coefficient] = Field(description="ln π for each outcome, up to a constant.")

    def by_outcome(self) -> list[Sized]:
        return [self.log_base_rate]

    def predict(self, panel: Panel) -> Array:
        return pools.bayes(panel, self.floor, np.array(self.log_base_rate))

    def floors_in_use(self) -> Array:
        return pools.bayes_floors(self.floor, np.array(self.log_base_rate))

    def facts(self) -> list[Fact]:
        rates = zip(self.outcomes, pools.softmax(np.array(self.log_base_rate)), strict=True)
        return [
            ("rule", "multiply the forecasts, and divide by the base rate for all but one of them"),
            ("base rate", listed(f"{outcome} {rate:.4g}" for outcome, rate in rates)),
        ]

    def doubts(self, history: History) -> Iterator[str]:
        return doubts_about_independence(history)
