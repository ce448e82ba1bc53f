"""What the floor under a logarithm did to a pool, and what a floor of 0 did."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.forecasts.engine.panel import Panel
from dirichlet_cli.forecasts.engine.settings import WITH_LOGARITHMS


def note_floor(methods: Iterable[str], panels: Iterable[Panel], floors: Array | float, run: Run[Any]) -> None:
    if not set(methods).intersection(WITH_LOGARITHMS):
        return
    if raised := sum(int(np.count_nonzero(panel.forecasts < floors)) for panel in panels):
        count = "1 probability" if raised == 1 else f"{raised:,} probabilities"
        floor = f"the floor of {np.max(floors):g}" + (" or a lower base rate" if np.ptp(floors) else "")
        run.note([f"raised {count} to {floor}, where logarithms were taken"])


def refuse_vetoed(pooled: Array, numbers: Array, questions: Sequence[str], run: Run[Any]) -> None:
    if (is_vetoed := np.isnan(pooled).any(axis=0)).any():
        raise InputError(
            "every outcome has a probability of 0 from someone, and with a floor of 0 that is a veto",
            "use a --floor above 0, or the mean",
            place=f"{run.file}, question {quoted(questions[numbers[is_vetoed.argmax()]])}",
        )
