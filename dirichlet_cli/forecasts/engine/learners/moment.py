"""The prior odds ρ from two means, for two outcomes (Lin and Chen, 2023).

For a Bayesian, Pr(ω = 0)·E[r | ω = 0] = E[r(1 − r)] = Pr(ω = 1)·E[1 − r | ω = 1].
"""

from math import log
from typing import Any, Literal

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.forecasts.engine.learners.base_rate import BaseRateModel
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.settings import Settings


class Moment(BaseRateModel):
    """The `bayes` pool, with the base rate at which the forecasters' misses balance."""

    method: Literal["moment"]

    @classmethod
    def fit(cls, history: History, settings: Settings) -> dict[str, Any]:
        return {"log_base_rate": [0.0, log_prior_odds(history, settings.floor)]}


def log_prior_odds(history: History, floor: float) -> float:
    truths = history.panel.spread(history.truth)
    misses = []
    for truth, outcome in enumerate(history.outcomes):
        given_to_the_other = history.panel.forecasts[1 - truth, truths == truth]
        if not len(given_to_the_other):
            raise InputError(
                f"no question resolved as {quoted(outcome)}, and the prior odds need both truths",
                "add history, or use --method auto",
            )
        misses.append(given_to_the_other.mean() or floor)
        if not misses[-1]:
            raise InputError(
                f"no forecast ever doubted a true {quoted(outcome)}, so the prior odds are unknown",
                "use a --floor above 0",
            )
    return log(misses[0]) - log(misses[1])
