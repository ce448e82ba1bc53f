"""`dagg backtest`: every method's scores out of sample."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, python_call
from dirichlet_cli.core.wording import counted, listed
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.backtest import calibration, out_of_sample, rank_forecasters, rank_methods
from dirichlet_cli.forecasts.engine.methods import check_outcomes
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.settings import FOR_TWO_OUTCOMES, LEARNERS, POOLS, VETOED
from dirichlet_cli.forecasts.engine.splits import MOST_FITS, Split, forward_splits, random_splits
from dirichlet_cli.forecasts.jobs.floors import note_floor, refuse_vetoed
from dirichlet_cli.forecasts.keywords import BacktestKeywords
from dirichlet_cli.forecasts.options import BacktestOptions
from dirichlet_cli.forecasts.read.base_rate import log_base_rate
from dirichlet_cli.forecasts.read.history import load_history
from dirichlet_cli.forecasts.results.backtest import Backtest, BacktestDescription
from dirichlet_cli.forecasts.results.pooled import Piece, Pooled, in_file_order
from dirichlet_cli.tables.opening import GivenTable
from dirichlet_cli.tables.source import FilePath


def backtest(
    forecasts: GivenTable,
    truth: GivenTable | None = None,
    methods: Sequence[str] | None = None,
    *,
    plot: FilePath | None = None,
    **keywords: Unpack[BacktestKeywords],
) -> Backtest:
    """Every method's scores out of sample, on the same questions."""
    with python_call(BacktestOptions, {"truth": truth, "methods": methods, **keywords}) as call:
        run = run_backtest(forecasts, call.options, with_predictions=True)
        if plot is not None:
            BacktestDescription([run]).plot(Path(plot))
        return call.results([run])[0]


def run_backtest(
    given: GivenTable,
    options: BacktestOptions,
    progress: Progress = no_progress,
    with_predictions: bool = False,
) -> Run[Backtest]:
    run: Run[Backtest] = Run("")
    loaded, history, numbers = load_history(given, options.truth, options, run)
    names, settings = _methods(options, len(history.outcomes)), options.settings
    learners = [name for name in names if name in LEARNERS]
    splits, design = _splits(history, options) if learners else ([], "no learner was asked for")
    if learners and not splits:
        run.note([f"left out {listed(learners)}: {design}"])
        names = [name for name in names if name not in learners]
    if not settings.floor and set(names) & set(VETOED):
        refuse_vetoed(pools.geometric(history.panel, 0), numbers, loaded.forecasts.questions, run)
    note_floor(names, [history.panel], settings.floor, run)

    rates = (
        None if options.base_rate is None else np.array(log_base_rate(options.base_rate, history.outcomes))
    )
    predictions, failures = out_of_sample(history, splits, names, settings, rates, progress)
    run.note(failures.notes())
    is_tested = np.any([split.test for split in splits], axis=0) if splits else np.ones(len(history), bool)
    tested = history.only(is_tested)
    predictions = {name: each[:, is_tested] for name, each in predictions.items()}
    standings, verdict = rank_methods(tested, predictions, settings.floor)

    def as_pooled(name: str) -> Pooled:
        outcomes = np.arange(len(history.outcomes))[:, None].repeat(len(tested), axis=1)
        piece = Piece(numbers[is_tested], tested.panel.sizes, outcomes, predictions[name])
        return in_file_order(loaded, name, [piece], history.outcomes)

    result = Backtest(
        questions=len(tested),
        design=design,
        fits=len(splits),
        methods=standings,
        verdict=verdict,
        forecasters=rank_forecasters(history, settings.floor) if options.forecasters else None,
        calibrated_on=history.outcomes[1] if len(history.outcomes) == 2 else None,
        calibration={name: calibration(each, tested.truth) for name, each in predictions.items()},
        predictions={name: as_pooled(name) for name in predictions} if with_predictions else None,
    )
    run.results.append(result)
    run.lap("backtest")
    return run


def _methods(options: BacktestOptions, outcomes: int) -> list[str]:
    """The mean, and then those that were chosen, or else all that fit."""
    for name in options.methods:
        check_outcomes(name, outcomes)
    unfit = set() if outcomes == 2 else set(FOR_TWO_OUTCOMES)
    if options.base_rate is None:
        unfit.add("bayes")
    others = options.methods or [name for name in (*POOLS, *LEARNERS) if name not in unfit]
    return list(dict.fromkeys(["mean", *others]))


def _splits(history: History, options: BacktestOptions) -> tuple[list[Split], str]:
    gap, seed = options.gap, options.seed
    if history.resolved is None and history.asked is None:
        if options.is_given("gap"):
            raise InputError("the truths have no dates", "add a column date, or leave it out", place="--gap")
        splits = list(random_splits(history.event, MOST_FITS, seed))
        if not splits:
            return [], "nothing was trained, since there is only one truth"
        return splits, f"{len(splits)} random folds from the seed {seed}, since there are no dates"
    if history.resolved is None and not options.is_given("gap"):
        return (
            [],
            "nothing was trained, since nothing says when a truth is known: give that many days as --gap",
        )
    first, then = "resolved", "asked"
    if history.asked is None:
        history, then = replace(history, asked=history.resolved), "resolved"
    if history.resolved is None:
        history, first = replace(history, resolved=history.asked), "asked"
    splits, before = list(forward_splits(history, gap)), f"{first} at least {counted(gap, 'day')} before"
    if not splits:
        return [], f"nothing was trained, since no question was {before} another was {then}"
    early = len(history) - sum(int(split.test.sum()) for split in splits)
    design = f"{counted(len(splits), 'fit')}, each on questions {before} those it forecast were {then}"
    return splits, f"{design}; the first {counted(early, 'question')} served only for training"
