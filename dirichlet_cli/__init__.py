"""Turn many people's probability reports into one exact forecast. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from dirichlet_cli.api import (
        DaggWarning,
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
    from dirichlet_cli.errors import DaggError, InputError, UnreachableError
    from dirichlet_cli.society.models import Society, Type
    from dirichlet_cli.society.results import Aggregate, Recovery, Settlement
    from dirichlet_cli.society.truthfulness import Verdict

__all__ = [
    "Aggregate",
    "DaggError",
    "DaggWarning",
    "InputError",
    "Recovery",
    "Settlement",
    "Society",
    "Type",
    "UnreachableError",
    "Verdict",
    "aggregate",
    "aggregate_all",
    "load",
    "load_all",
    "plot",
    "recover",
    "recover_all",
    "report",
    "score",
    "simulate",
    "verify_truthful",
]

_HOMES = ("errors", "society.models", "api")


def __getattr__(name: str) -> object:
    """Load a name on first use, so that the command starts without what it does not need."""
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
