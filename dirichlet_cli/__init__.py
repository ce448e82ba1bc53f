"""Turn many people's probability reports into one exact forecast. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from dirichlet_cli.api.forecasts import (
        backtest,
        learn,
        learning_curve,
        load_model,
        pool,
        sample_size,
        save_model,
        simulate_history,
    )
    from dirichlet_cli.api.societies import (
        aggregate,
        aggregate_all,
        load,
        load_all,
        plot,
        recover,
        recover_all,
        report,
        score,
        simulate,
        verify_truthful,
    )
    from dirichlet_cli.core.errors import DaggError, DaggWarning, InputError, UnreachableError
    from dirichlet_cli.forecasts.engine.learners.model import Model
    from dirichlet_cli.forecasts.results.shapes import Backtest, Pooled
    from dirichlet_cli.society.engine.truthfulness import Verdict
    from dirichlet_cli.society.models import Society, Type
    from dirichlet_cli.society.results.summary import Aggregate, Recovery, Settlement

__all__ = [
    "Aggregate",
    "Backtest",
    "DaggError",
    "DaggWarning",
    "InputError",
    "Model",
    "Pooled",
    "Recovery",
    "Settlement",
    "Society",
    "Type",
    "UnreachableError",
    "Verdict",
    "aggregate",
    "aggregate_all",
    "backtest",
    "learn",
    "learning_curve",
    "load",
    "load_all",
    "load_model",
    "plot",
    "pool",
    "recover",
    "recover_all",
    "report",
    "sample_size",
    "save_model",
    "score",
    "simulate",
    "simulate_history",
    "verify_truthful",
]

_HOMES = ("core.errors", "society.models", "api.societies", "api.forecasts")


def __getattr__(name: str) -> object:
    """Load a name on first use, so that the command starts without what it does not need."""
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
