"""The results of `dagg learn`: a model, and its summary."""

from collections.abc import Iterator
from typing import NamedTuple

from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine.learners.model import Model
from dirichlet_cli.output.description import (
    Description,
    Facts,
    JsonLine,
    Page,
    Rows,
    Title,
)


class Learned(NamedTuple):
    model: Model
    forecasters: int
    unresolved: int
    brier: float
    mean_brier: float
    """Both on the history itself, which flatters the model."""


class LearnedDescription(Description[Learned]):
    def json(self, result: Learned) -> Iterator[JsonLine]:
        model, forecasters, unresolved, brier, mean_brier = result
        yield {
            "method": model.method,
            "questions": model.questions,
            "forecasters": forecasters,
            "unresolved": unresolved,
            "brier": brier,
            "mean_brier": mean_brier,
            "summary": model.facts(),
        }

    def rows(self) -> Rows:
        facts = ({"subject": subject, "fact": fact} for subject, fact in self.results[0].model.facts())
        return Rows.of({"subject": "text", "fact": "text"}, facts)

    def page(self, width: int) -> Page:
        [learned] = self.results
        model = learned.model
        sizes = counted(model.questions, "resolved question"), counted(learned.forecasters, "forecaster")
        yield Title([self.runs[0].file], [*sizes, model.method])
        fit = (
            f"{learned.brier:.4f} against the mean's {learned.mean_brier:.4f} on the questions it "
            "learned from; `dagg backtest` says how it does on new ones"
        )
        yield Facts([*model.facts(), ("Brier", fit)], with_time=True)
