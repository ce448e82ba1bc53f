"""Finished results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dirichlet_cli.forecasts.engine.backtest import Bin, Standing
    from dirichlet_cli.forecasts.engine.learners.model import Model


class HubLayout(NamedTuple):
    columns: Sequence[str]
    keys: Mapping[str, Sequence[str]]
    """The values of those columns, for each question's label."""


@dataclass(frozen=True, eq=False, repr=False)
class Pooled(Mapping[str, dict[str, float]]):
    """From each question to its distribution, in order of first appearance."""

    method: str
    questions: Sequence[str]
    forecasters: Sequence[int]
    """How many answered each question."""
    bounds: Sequence[int]
    """Question i has the outcomes and probabilities from bounds[i] up to bounds[i + 1]."""
    outcomes: Sequence[str]
    probabilities: Sequence[float]
    hub: HubLayout | None = None

    def distribution(self, number: int) -> dict[str, float]:
        start, stop = self.bounds[number : number + 2]
        return dict(zip(self.outcomes[start:stop], self.probabilities[start:stop], strict=True))

    def __getitem__(self, question: str) -> dict[str, float]:
        return self.distribution(self._numbers[question])

    def __iter__(self) -> Iterator[str]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def __repr__(self) -> str:
        return f"<Pooled by {self.method}: {len(self):,} questions>"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {question: number for number, question in enumerate(self.questions)}


class Learned(NamedTuple):
    model: "Model"
    forecasters: int
    unresolved: int
    brier: float
    mean_brier: float
    """Both on the history itself, which flatters the model."""


@dataclass(frozen=True)
class Backtest:
    questions: int
    """How many were scored, the same for every method."""
    design: str
    """How the questions were split, in plain words."""
    fits: int
    methods: list["Standing"]
    verdict: str
    forecasters: list["Standing"] | None
    calibrated_on: str | None
    """The one outcome that calibration is measured on, where there are two."""
    calibration: dict[str, list["Bin"]]
    predictions: Mapping[str, Pooled] | None
    """Each method's out-of-sample forecasts, if they were asked for."""
