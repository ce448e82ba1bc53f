"""A stack of simple aggregators, mixed by how they did on questions that they had not seen."""

from collections.abc import Collection, Sized
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.auto import summary
from dirichlet_cli.forecasts.engine.learners.auto.members import AnyMember, fitters
from dirichlet_cli.forecasts.engine.learners.auto.mixing import mix
from dirichlet_cli.forecasts.engine.learners.auto.view import LIMIT, Lesson, View
from dirichlet_cli.forecasts.engine.learners.model import Fact, Model, Stored
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.settings import Settings


class Ingredient(Stored):
    share: float = Field(gt=0, le=1)
    member: AnyMember


class Auto(Model):
    """A mix of pools that weigh forecasters by their records, and of recalibrations of those pools."""

    method: Literal["auto"]
    floors: list[Annotated[float, Field(gt=0, lt=1)]] = Field(
        description="The floor for each outcome, in every member but `independent`."
    )
    records: dict[str, Annotated[float, Field(ge=-LIMIT, le=LIMIT)]] = Field(
        min_length=1,
        description="How far each forecaster beat the others, in standard deviations. A newcomer has 0.",
    )
    mix: list[Ingredient] = Field(min_length=1)
    smallest_panel: int = Field(ge=1, le=2**53, description="The fewest forecasts that a past question had.")
    turnover: float = Field(
        ge=0, le=1, description="The share of past forecasts that were someone's only one."
    )

    @classmethod
    def fit(cls, history: History, settings: Settings) -> dict[str, Any]:
        lesson = Lesson.of(history, settings.floor)
        candidates = fitters(lesson)
        shares = mix(history, candidates, settings.floor).tolist()
        ingredients = [
            Ingredient(share=share, member=fitter(lesson))
            for fitter, share in zip(candidates, shares, strict=True)
            if share
        ]
        return {
            "floors": lesson.view.floors.tolist(),
            "records": lesson.named(lesson.records),
            "mix": sorted(ingredients, key=lambda ingredient: -ingredient.share),
            "smallest_panel": int(history.panel.sizes.min()),
            "turnover": np.count_nonzero(np.bincount(history.panel.who) == 1) / len(history.panel.who),
        }

    def by_outcome(self) -> list[Sized]:
        return [self.floors, *(values for each in self.mix for values in each.member.by_outcome())]

    def predict(self, panel: Panel) -> Array:
        records = np.array([self.records.get(name, 0) for name in panel.forecasters], float)
        view = View(panel, records[panel.who], np.array(self.floors), self.floor)
        # Boldness was learned from how these people overlap. Less of it holds for others, or for fewer.
        is_new = np.array([name not in self.records for name in panel.forecasters], float)
        familiar = 1 - np.maximum(panel.means(is_new[panel.who]) - self.turnover, 0) ** 2 / 2
        filled = np.where(
            panel.sizes < self.smallest_panel, (panel.sizes - 1) / max(self.smallest_panel - 1, 1), 1
        )
        kept = {"calibrated": familiar * filled, "independent": familiar}
        mean = view.pool("mean", 0)
        steps = (
            each.share * kept.get(each.member.kind, 1) * (each.member.predict(view) - mean)
            for each in self.mix
        )
        total = sum(each.share for each in self.mix)
        return pools.normalized(np.maximum(total * mean + sum(steps), 0))

    def facts(self) -> list[Fact]:
        return summary.facts([(each.share, each.member) for each in self.mix], self.records, self.outcomes)

    def known_forecasters(self) -> Collection[str]:
        return self.records
