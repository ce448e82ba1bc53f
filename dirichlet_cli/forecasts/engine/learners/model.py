"""The interface of the learners. A model's fields are its file."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sized
from typing import Annotated, Any, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.settings import Settings

VERSION: Final = 1

Fact = tuple[str, str]
Coefficient = Annotated[float, Field(ge=-1e12, le=1e12)]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Model(Stored):
    """An aggregator that was learned from a history."""

    format: Literal["dagg-model"]
    version: Literal[1]
    method: str
    outcomes: list[str] = Field(min_length=2, description="Every list by outcome is in this order.")
    floor: float = Field(ge=0, lt=1, description="Probabilities are raised to this under a logarithm.")
    questions: int = Field(ge=1, description="How many questions it was learned from.")

    @classmethod
    def learn(cls, history: History, settings: Settings) -> Self:
        return cls(
            format="dagg-model",
            version=VERSION,
            method=cls.__name__.lower(),
            outcomes=list(history.outcomes),
            floor=settings.floor,
            questions=len(history),
            **cls.fit(history, settings),
        )

    @classmethod
    @abstractmethod
    def fit(cls, history: History, settings: Settings) -> dict[str, Any]:
        """The fields that are the method's own."""

    @abstractmethod
    def predict(self, panel: Panel) -> Array:
        """One distribution for each question, or NaN where every outcome is vetoed."""

    @abstractmethod
    def facts(self) -> list[Fact]:
        """What was learned, in plain words."""

    def doubts(self, history: History) -> Iterator[str]:
        """Where the history contradicts what the method assumes."""
        return iter(())

    def floors_in_use(self) -> Array | float:
        """What probabilities are raised to under a logarithm, for all outcomes or one array row for each."""
        return self.floor

    def known_forecasters(self) -> Collection[str] | None:
        """Those whom it weighs by their record. None if it treats all alike."""
        return None

    def by_outcome(self) -> list[Sized]:
        """The lists that need one value for each outcome."""
        return []

    @model_validator(mode="after")
    def _fits_its_outcomes(self) -> Self:
        if any(len(values) != len(self.outcomes) for values in (set(self.outcomes), *self.by_outcome())):
            raise ValueError("it needs distinct outcomes, and one value for each")
        return self
