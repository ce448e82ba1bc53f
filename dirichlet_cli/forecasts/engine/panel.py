"""Forecasts in memory. Their size follows the forecasts that are present, not questions times forecasters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dirichlet_cli.core.arrays import Array


@dataclass(frozen=True)
class Panel:
    """The forecasts for some questions that have equally many outcomes.

    Questions, forecasters and outcomes are in the order of their labels, so no result depends on the order
    of a file's rows. Here and in every pooled result, one array row is an outcome.
    """

    forecasts: Array
    """One column a forecast, by question and then by forecaster."""
    sizes: Array
    """How many forecasts each question has."""
    who: Array
    """Each forecast's forecaster, as an index into `forecasters`."""
    forecasters: Sequence[str]

    @cached_property
    def starts(self) -> Array:
        return np.asarray(np.cumsum(self.sizes) - self.sizes)

    def sums(self, values: Array) -> Array:
        """From a value for each forecast to their sum for each question."""
        return np.asarray(np.add.reduceat(values, self.starts, axis=-1))

    def means(self, values: Array) -> Array:
        return np.divide(self.sums(values), self.sizes)

    def spread(self, values: Array) -> Array:
        """From a value for each question to that value for each of its forecasts."""
        return np.repeat(values, self.sizes, axis=-1)

    def logarithms(self, floor: float | Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(np.maximum(self.forecasts, floor)))

    def by_size(self) -> Iterator[tuple[Array, Array]]:
        """The questions with equally many forecasts, and their forecasts' columns, one array row each."""
        order = np.argsort(self.sizes, kind="stable")
        for questions in np.split(order, np.flatnonzero(np.diff(self.sizes[order])) + 1):
            yield questions, self.starts[questions, None] + np.arange(self.sizes[questions[0]])

    def only(self, questions: Array) -> "Panel":
        """The questions that a mask picks."""
        kept = self.spread(questions)
        return Panel(
            self.forecasts.compress(kept, axis=1), self.sizes[questions], self.who[kept], self.forecasters
        )


@dataclass(frozen=True)
class History:
    """Resolved questions."""

    panel: Panel
    outcomes: tuple[str, ...]
    truth: Array
    """Each question's outcome, as an index."""
    event: Array
    """A number that questions share if they share a truth."""
    resolved: Array | None = None
    asked: Array | None = None
    """Days, where the history has dates."""

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def days(self) -> Array | None:
        """What puts the questions in order of time, if anything does."""
        return self.asked if self.resolved is None else self.resolved

    def only(self, questions: Array) -> "History":
        return replace(
            self,
            panel=self.panel.only(questions),
            truth=self.truth[questions],
            event=self.event[questions],
            resolved=None if self.resolved is None else self.resolved[questions],
            asked=None if self.asked is None else self.asked[questions],
        )
