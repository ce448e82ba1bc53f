"""Pools and learners by name."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.settings import FOR_TWO_OUTCOMES, LEARNERS, Settings


def pooled(
    method: str,
    panel: Panel,
    settings: Settings,
    weights: Array | None = None,
    log_base_rate: Array | None = None,
) -> Array:
    match method:
        case "mean":
            return pools.mean(panel, weights)
        case "median":
            return pools.median(panel, weights)
        case "trimmed":
            return pools.trimmed(panel, settings.trim)
        case "geometric":
            return pools.geometric(panel, settings.floor, weights)
        case "neyman":
            return pools.neyman(panel, settings.floor)
    assert log_base_rate is not None
    return pools.bayes(panel, settings.floor, log_base_rate)


def trained(
    method: str, history: History, settings: Settings, log_base_rate: Array | None = None
) -> Callable[[Panel], Array]:
    """Any method as a function of new forecasts. A fixed pool makes no use of the history."""
    if method not in LEARNERS:
        return lambda panel: pooled(method, panel, settings, None, log_base_rate)
    from dirichlet_cli.forecasts.engine.learners import learner

    return learner(method).learn(history, settings).predict


class Failures:
    """The fits that a learner could not make. The mean stands in for them."""

    def __init__(self) -> None:
        self._problems: defaultdict[str, list[str]] = defaultdict(list)

    def trained(self, method: str, history: History, settings: Settings) -> Callable[[Panel], Array]:
        try:
            return trained(method, history, settings)
        except InputError as error:
            self._problems[method].append(error.problem)
            return pools.mean

    def notes(self) -> Iterator[str]:
        for method, problems in self._problems.items():
            yield f"{method} gave the mean in {counted(len(problems), 'fit')}; in the last, {problems[-1]}"


def check_outcomes(method: str, count: int) -> None:
    if method in FOR_TWO_OUTCOMES and count != 2:
        raise InputError(f"{method} is for two outcomes, and there are {count:,}", "use auto or independent")
