"""The job of `dagg backtest`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, no_progress
from dirichlet_cli.core.wording import counted, listed
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.backtest import calibration, out_of_sample, rank_forecasters, rank_methods
from dirichlet_cli.forecasts.engine.methods import check_outcomes
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.settings import FOR_TWO_OUTCOMES, LEARNERS, POOLS, VETOED
from dirichlet_cli.forecasts.engine.splits import MOST_FITS, Split, forward_splits, random_splits
from dirichlet_cli.forecasts.jobs.ordering import Piece, in_file_order
from dirichlet_cli.forecasts.options import check_base_rate, log_base_rate, one_of, settings_of, several
from dirichlet_cli.forecasts.read.history import load_history, note_floor, refuse_vetoed
from dirichlet_cli.forecasts.results.shapes import Backtest
from dirichlet_cli.society.options import check_range, check_seed
from dirichlet_cli.tables.opening import ReadOptions


def backtest(
    given: Any,
    truth: Any,
    options: ReadOptions,
    *,
    methods: Any = None,
    gap: int | None = None,
    seed: int = 0,
    base_rate: Any = None,
    with_forecasters: bool = False,
    with_predictions: bool = False,
    progress: Progress = no_progress,
    **tuning: object,
) -> Run[Backtest]:
    chosen = [one_of("--method", name, (*POOLS, *LEARNERS)) for name in several(methods)]
    settings = settings_of(chosen or (*POOLS, *LEARNERS), **tuning)
    check_range("--gap", gap, 0, limits.GAP)
    check_seed(seed)
    check_base_rate(base_rate, chosen or POOLS, is_optional=not chosen)

    run: Run[Backtest] = Run("")
    loaded, history, numbers = load_history(given, truth, options, run)
    names = _methods(chosen, len(history.outcomes), base_rate is not None)
    splits, design = (
        _splits(history, gap, seed) if set(names) & set(LEARNERS) else ([], "no learner was asked for")
    )
    if not splits and (untrained := [name for name in names if name in LEARNERS]):
        run.note([f"left out {listed(untrained)}: {design}"])
        names = [name for name in names if name not in LEARNERS]
    if not settings.floor and set(names) & set(VETOED):
        refuse_vetoed(pools.geometric(history.panel, 0), numbers, loaded.forecasts.questions, run)
    note_floor(names, [history.panel], settings.floor, run)

    rates = None if base_rate is None else np.array(log_base_rate(base_rate, history.outcomes))
    predictions, failures = out_of_sample(history, splits, names, settings, rates, progress)
    run.note(failures.notes())
    is_tested = np.any([split.test for split in splits], axis=0) if splits else np.ones(len(history), bool)
    tested, predictions = (
        history.only(is_tested),
        {name: each[:, is_tested] for name, each in predictions.items()},
    )
    standings, verdict = rank_methods(tested, predictions, settings.floor)
    outcomes = np.arange(len(history.outcomes))[:, None].repeat(len(tested), axis=1)
    run.results.append(
        Backtest(
            questions=len(tested),
            design=design,
            fits=len(splits),
            methods=standings,
            verdict=verdict,
            forecasters=rank_forecasters(history, settings.floor) if with_forecasters else None,
            calibrated_on=history.outcomes[1] if len(history.outcomes) == 2 else None,
            calibration={name: calibration(each, tested.truth) for name, each in predictions.items()},
            predictions={
                name: in_file_order(
                    loaded,
                    name,
                    [Piece(numbers[is_tested], tested.panel.sizes, outcomes, each)],
                    history.outcomes,
                )
                for name, each in predictions.items()
            }
            if with_predictions
            else None,
        )
    )
    run.stopwatch.lap("backtest")
    return run


def _methods(chosen: Sequence[str], outcomes: int, has_base_rate: bool) -> list[str]:
    for name in chosen:
        check_outcomes(name, outcomes)
    unfit = [*(FOR_TWO_OUTCOMES if outcomes != 2 else ()), *["bayes"] * (not has_base_rate)]
    return list(
        dict.fromkeys(["mean", *(chosen or (name for name in (*POOLS, *LEARNERS) if name not in unfit))])
    )


def _splits(history: History, gap: int | None, seed: int) -> tuple[list[Split], str]:
    if history.resolved is None and history.asked is None:
        if gap is not None:
            raise InputError("the truths have no dates", "add a column date, or leave it out", place="--gap")
        splits = list(random_splits(history.event, MOST_FITS, seed))
        if not splits:
            return [], "nothing was trained, since there is only one truth"
        return splits, f"{len(splits)} random folds from the seed {seed}, since there are no dates"
    if history.resolved is None and gap is None:
        return (
            [],
            "nothing was trained, since nothing says when a truth is known: give that many days as --gap",
        )
    gap, first, then = 1 if gap is None else gap, "resolved", "asked"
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
