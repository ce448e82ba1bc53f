"""Turn many people's probability reports into one exact forecast. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from dirichlet_cli.core.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from dirichlet_cli.core.errors import (
        DaggError as DaggError,
        DaggWarning as DaggWarning,
        InputError as InputError,
        UnreachableError as UnreachableError,
    )
    from dirichlet_cli.core.numbers import Stated as Stated
    from dirichlet_cli.forecasts.engine.backtest import Bin as Bin, Standing as Standing
    from dirichlet_cli.forecasts.engine.curves import Curve as Curve, Point as Point
    from dirichlet_cli.forecasts.engine.learners.model import Model as Model
    from dirichlet_cli.forecasts.engine.sample_size import Need as Need
    from dirichlet_cli.forecasts.jobs.backtest import backtest as backtest
    from dirichlet_cli.forecasts.jobs.learn import (
        learn as learn,
        load_model as load_model,
        save_model as save_model,
    )
    from dirichlet_cli.forecasts.jobs.learning_curve import learning_curve as learning_curve
    from dirichlet_cli.forecasts.jobs.pool import pool as pool
    from dirichlet_cli.forecasts.jobs.sample_size import sample_size as sample_size
    from dirichlet_cli.forecasts.jobs.simulate import simulate_history as simulate_history
    from dirichlet_cli.forecasts.results.backtest import Backtest as Backtest
    from dirichlet_cli.forecasts.results.pooled import Pooled as Pooled
    from dirichlet_cli.forecasts.results.simulated import Simulated as Simulated
    from dirichlet_cli.output.tabular import Results as Results
    from dirichlet_cli.society.engine.conflict import Conflict as Conflict, Dissenter as Dissenter
    from dirichlet_cli.society.engine.precision import Precision as Precision
    from dirichlet_cli.society.engine.recovery import Prior as Prior, Report as Report
    from dirichlet_cli.society.engine.rules import Rule as Rule
    from dirichlet_cli.society.engine.truthfulness import (
        Counterexample as Counterexample,
        Price as Price,
        TypeVerdict as TypeVerdict,
    )
    from dirichlet_cli.society.jobs.aggregate import (
        aggregate as aggregate,
        aggregate_all as aggregate_all,
        plot as plot,
    )
    from dirichlet_cli.society.jobs.check import check as check
    from dirichlet_cli.society.jobs.load import load as load, load_all as load_all
    from dirichlet_cli.society.jobs.recover import recover as recover, recover_all as recover_all
    from dirichlet_cli.society.jobs.report import report as report
    from dirichlet_cli.society.jobs.score import score as score
    from dirichlet_cli.society.jobs.simulate import simulate as simulate
    from dirichlet_cli.society.jobs.verify_truthful import verify_truthful as verify_truthful
    from dirichlet_cli.society.models import Society as Society, Type as Type
    from dirichlet_cli.society.results.aggregate import Aggregate as Aggregate, Share as Share
    from dirichlet_cli.society.results.audit import Audit as Audit, PricedReport as PricedReport
    from dirichlet_cli.society.results.findings import Findings as Findings
    from dirichlet_cli.society.results.payout import Payee as Payee, Payout as Payout
    from dirichlet_cli.society.results.recovery import RecoveredType as RecoveredType, Recovery as Recovery
    from dirichlet_cli.society.results.settlement import ScoredType as ScoredType, Settlement as Settlement
    from dirichlet_cli.society.results.summary import Summary as Summary, UnpinnedType as UnpinnedType
    from dirichlet_cli.society.results.verdict import Verdict as Verdict

_NAMES_BY_MODULE = {
    "core.errors": ("DaggError", "DaggWarning", "InputError", "UnreachableError"),
    "core.numbers": ("Stated",),
    "forecasts.engine.backtest": ("Bin", "Standing"),
    "forecasts.engine.curves": ("Curve", "Point"),
    "forecasts.engine.learners.model": ("Model",),
    "forecasts.engine.sample_size": ("Need",),
    "forecasts.jobs.backtest": ("backtest",),
    "forecasts.jobs.learn": ("learn", "load_model", "save_model"),
    "forecasts.jobs.learning_curve": ("learning_curve",),
    "forecasts.jobs.pool": ("pool",),
    "forecasts.jobs.sample_size": ("sample_size",),
    "forecasts.jobs.simulate": ("simulate_history",),
    "forecasts.results.backtest": ("Backtest",),
    "forecasts.results.pooled": ("Pooled",),
    "forecasts.results.simulated": ("Simulated",),
    "output.tabular": ("Results",),
    "society.engine.conflict": ("Conflict", "Dissenter"),
    "society.engine.precision": ("Precision",),
    "society.engine.recovery": ("Prior", "Report"),
    "society.engine.rules": ("Rule",),
    "society.engine.truthfulness": ("Counterexample", "Price", "TypeVerdict"),
    "society.jobs.aggregate": ("aggregate", "aggregate_all", "plot"),
    "society.jobs.check": ("check",),
    "society.jobs.load": ("load", "load_all"),
    "society.jobs.recover": ("recover", "recover_all"),
    "society.jobs.report": ("report",),
    "society.jobs.score": ("score",),
    "society.jobs.simulate": ("simulate",),
    "society.jobs.verify_truthful": ("verify_truthful",),
    "society.models": ("Society", "Type"),
    "society.results.aggregate": ("Aggregate", "Share"),
    "society.results.audit": ("Audit", "PricedReport"),
    "society.results.findings": ("Findings",),
    "society.results.payout": ("Payee", "Payout"),
    "society.results.recovery": ("RecoveredType", "Recovery"),
    "society.results.settlement": ("ScoredType", "Settlement"),
    "society.results.summary": ("Summary", "UnpinnedType"),
    "society.results.verdict": ("Verdict",),
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        """Load a name on first use, so that the command starts without what it does not need."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
