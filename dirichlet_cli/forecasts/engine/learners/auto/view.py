"""What the members of the stack share: the forecasters' records, and pools that are computed once."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.scores import brier

LIMIT = 3
"""No record counts for more than this many standard deviations."""

_BENEFIT_OF_THE_DOUBT = 10
"""Every record starts with this many average forecasts."""
_FLOOR_SHARE = 0.04
"""An outcome's floor is this share of its usual probability, so that one zero cannot sink it."""
_LEAST_FLOOR = 1e-12

PoolName = Literal["mean", "median", "geometric"]


@dataclass
class View:
    panel: Panel
    records: Array
    """The record of each forecast's forecaster."""
    floors: Array
    floor: float
    _pools: dict[tuple[str, float], Array] = field(default_factory=dict)

    @cached_property
    def logarithms(self) -> Array:
        return self.panel.logarithms(self.floors[:, None])

    @property
    def product_floor(self) -> float:
        """Above 0, since no member may veto an outcome."""
        return max(self.floor, _LEAST_FLOOR)

    @cached_property
    def deviations(self) -> Array:
        """Each forecast less the mean, over √n so that a question's total has one scale."""
        panel = self.panel
        return np.asarray(
            (panel.forecasts - panel.spread(self.pool("mean", 0))) / panel.spread(np.sqrt(panel.sizes))
        )

    def pool(self, name: PoolName, trust: float) -> Array:
        """With the weights exp(trust × record)."""
        if (name, trust) not in self._pools:
            weights = np.exp(trust * self.records)
            if name == "geometric":
                pooled = pools.from_logarithms(self.panel, self.logarithms, weights)
            else:
                pooled = (pools.mean if name == "mean" else pools.median)(
                    self.panel, weights if trust else None
                )
            self._pools[name, trust] = pooled
        return self._pools[name, trust]


class Lesson(NamedTuple):
    """A history to fit members on."""

    history: History
    records: Array
    view: View
    """Here each forecast's record leaves out its own question, or every fit would overrate the records."""

    @classmethod
    def of(cls, history: History, floor: float) -> "Lesson":
        panel = history.panel
        losses = brier(panel.forecasts, panel.spread(history.truth))
        gains = panel.spread(panel.means(losses)) - losses
        answered, total = (np.bincount(panel.who, each, len(panel.forecasters)) for each in (None, gains))
        weight = answered + _BENEFIT_OF_THE_DOUBT
        unit = np.sqrt(np.average((total / weight) ** 2, weights=answered)) + 1e-9
        without_own = (total[panel.who] - gains) / (weight[panel.who] - 1)
        floors = np.maximum(_FLOOR_SHARE * panel.forecasts.mean(axis=1), max(floor, _LEAST_FLOOR))
        view = View(panel, (without_own / unit).clip(-LIMIT, LIMIT), floors, floor)
        return cls(history, (total / weight / unit).clip(-LIMIT, LIMIT), view)

    def view_of(self, panel: Panel) -> View:
        return View(panel, self.records[panel.who], self.view.floors, self.view.floor)

    def named(self, values: Array) -> dict[str, float]:
        """From a value for each forecaster of the file to one for each who is in this history."""
        panel = self.history.panel
        present = np.flatnonzero(np.bincount(panel.who)).tolist()
        return dict(
            zip((panel.forecasters[index] for index in present), values[present].tolist(), strict=True)
        )
