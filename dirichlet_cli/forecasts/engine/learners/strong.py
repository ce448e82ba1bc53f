"""A vote among many forecasters whose signals are all strong, for two outcomes (Lin and Chen, 2023)."""

from collections.abc import Iterator, Sized
from math import log
from typing import Any, Literal

import numpy as np
from pydantic import Field

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.assumptions import doubts_about_independence
from dirichlet_cli.forecasts.engine.learners.model import Coefficient, Fact, Model, Stored
from dirichlet_cli.forecasts.engine.learners.moment import log_prior_odds
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.sample_size import fewest_voters, vote_margin
from dirichlet_cli.forecasts.engine.scores import one_hot
from dirichlet_cli.forecasts.engine.settings import Settings


class Vote(Stored):
    log_odds: Coefficient = Field(
        description="ln ρ. A forecast votes for the side of ρ that its odds are on."
    )
    outcome: Literal[0, 1] = Field(description="The outcome whose votes are counted.")
    usual_share: float = Field(ge=0, le=1, description="Its mean share of the votes when it is the truth.")


class Strong(Model):
    """Certainty, by a vote."""

    method: Literal["strong"]
    epsilon: float = Field(gt=0, lt=1)
    vote: Vote | None = Field(description="Null where the mean is good enough.")

    @classmethod
    def fit(cls, history: History, settings: Settings) -> dict[str, Any]:
        panel, truth = history.panel, history.truth
        if np.mean((truth == 0) * panel.means(panel.forecasts[1])) < 3 * settings.epsilon / 8:
            return {"epsilon": settings.epsilon, "vote": None}
        log_odds = log_prior_odds(history, settings.floor)
        usual = [float(_share(panel, log_odds, side)[truth == side].mean()) for side in (0, 1)]
        side = int(usual[1] >= usual[0])
        vote = {"log_odds": log_odds, "outcome": side, "usual_share": usual[side]}
        return {"epsilon": settings.epsilon, "vote": vote}

    def by_outcome(self) -> list[Sized]:
        return [(0, 1)]

    def predict(self, panel: Panel) -> Array:
        if (vote := self.vote) is None:
            return pools.mean(panel)
        needed = vote.usual_share - np.sqrt(2 * log(2 / self.epsilon) / panel.sizes)
        wins = _share(panel, vote.log_odds, vote.outcome) > needed
        return one_hot(np.where(wins, vote.outcome, 1 - vote.outcome), 2)

    def facts(self) -> list[Fact]:
        if (vote := self.vote) is None:
            return [("rule", "take the mean: the forecasters are so seldom wrong that it is good enough")]
        outcome, rate = self.outcomes[vote.outcome], pools.softmax(np.array([0, vote.log_odds]))[vote.outcome]
        usual = f"{vote.usual_share:.1%} of the forecasts give it more than {rate:.4g}"
        return [("rule", f"be certain of {outcome} when about {usual}, and else of the other outcome")]

    def doubts(self, history: History) -> Iterator[str]:
        if self.vote is None:
            return
        yield from doubts_about_independence(history)
        fewest = int(history.panel.sizes.min())
        least_margin = float(vote_margin(fewest, self.epsilon))
        if least_margin >= 1:
            needed = fewest_voters(self.epsilon)
            yield f"it needs {needed:,} forecasters on each question, and one has only {fewest:,}"
            return
        weakest = np.abs(_log_ratios(history.panel, self.vote.log_odds)).min()
        # γ/(1 + γ) ≥ margin means 1 + γ ≥ 1/(1 − margin). Half its logarithm allows for the error in ρ.
        if weakest < -log(1 - least_margin) / 2:
            yield (
                f"it needs every likelihood ratio beyond {1 / (1 - least_margin):.3g} either way, "
                f"and one is only about {np.exp(weakest):.3g}"
            )


def _log_ratios(panel: Panel, log_odds: float) -> Array:
    against, in_favour = panel.logarithms(0)
    return np.asarray(in_favour - against - log_odds)


def _share(panel: Panel, log_odds: float, side: int) -> Array:
    ratios = _log_ratios(panel, log_odds)
    return panel.means((ratios > 0 if side else ratios < 0).astype(float))
