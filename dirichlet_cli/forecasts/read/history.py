"""Forecasts and histories, from a table or a hub."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.options import ReadOptions
from dirichlet_cli.forecasts.read import hub as hubs
from dirichlet_cli.forecasts.read.assembly import Forecasts, assemble
from dirichlet_cli.forecasts.read.entries import Entries, read_entries
from dirichlet_cli.forecasts.read.oracle import read_oracle
from dirichlet_cli.forecasts.read.truths import TRUTHS, UNRESOLVED, Truths, outcome_finder, read_truths
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.source import STANDARD_INPUT


class Loaded(NamedTuple):
    forecasts: Forecasts
    hub: hubs.Hub | None

    @property
    def one_kind(self) -> str:
        """The remedy where the questions must have the same outcomes, and do not."""
        if self.hub:
            return "choose one target, with --where target=..."
        return "give each kind of question its own file, or list every outcome, with 0 where it has no chance"


def load_forecasts(
    given: object, options: ReadOptions, run: Run[Any], second: Layout | None = None
) -> Loaded:
    return _assembled(*_entries(given, options, second), run)


def _entries(given: object, options: ReadOptions, second: Layout | None) -> tuple[hubs.Hub | None, Entries]:
    if isinstance(given, str | os.PathLike) and given != STANDARD_INPUT and Path(given).is_dir():
        return hubs.read_hub(Path(given), options)
    return None, read_entries(given, options, second)


def _assembled(hub: hubs.Hub | None, entries: Entries, run: Run[Any]) -> Loaded:
    forecasts = assemble(entries)
    run.file = forecasts.file
    run.notes += entries.table.notes
    run.lap("read")
    return Loaded(forecasts, hub)


def load_history(
    given: object, truth: object, options: ReadOptions, run: Run[Any]
) -> tuple[Loaded, History, Array]:
    """The forecasts, the resolved questions, and their numbers among all the questions."""
    hub, entries = _entries(given, options, TRUTHS)
    loaded = _assembled(hub, entries, run)
    part, outcomes = loaded.forecasts.shared(loaded.one_kind), tuple(loaded.forecasts.outcomes)
    truths = _truths(loaded, truth, options)
    run.notes += truths.notes
    if truths.resolved is not None and entries.times and (days := entries.times.days) is not None:
        deadlines = np.where(truths.outcome == UNRESOLVED, days.max(), truths.resolved)
        if (is_late := days[entries.times.ranks] > deadlines[entries.question.codes]).any():
            forecasts = _without_hindsight(entries, is_late, run)
            loaded, truths = Loaded(forecasts, hub), truths.only(np.unique(entries.question.codes[~is_late]))
            part = forecasts.over(outcomes, list(map(outcome_finder(outcomes), forecasts.outcomes)))
        assert part.times is not None
        truths = truths._replace(asked=days[np.minimum.reduceat(part.times, part.panel.starts)])
    elif truths.resolved is not None and entries.times:
        run.note(["the times are not dates, so forecasts made after a truth was known cannot be told apart"])
    history = History(part.panel, outcomes, truths.outcome, truths.event, truths.resolved, truths.asked)
    is_resolved = truths.outcome != UNRESOLVED
    if not is_resolved.any():
        raise InputError("no question is resolved", "fill in some outcomes", place="--truth")
    if not is_resolved.all():
        run.note(
            [f"left out {counted(int((~is_resolved).sum()), 'unresolved question')} of {len(history):,}"]
        )
        history = history.only(is_resolved)
    run.lap("read")
    return loaded, history, np.flatnonzero(is_resolved)


def _without_hindsight(entries: Entries, is_late: Array, run: Run[Any]) -> Forecasts:
    if is_late.all():
        problem = "every forecast was made after its question's date"
        raise InputError(problem, "date each truth by the day it became known, or not at all", place=run.file)
    run.note([f"left out {counted(int(is_late.sum()), 'row')} dated after the question was resolved"])
    return assemble(entries.only(~is_late))


def _truths(loaded: Loaded, given: object, options: ReadOptions) -> Truths:
    forecasts, hub = loaded
    if hub:
        return read_oracle(hub, given, forecasts.questions, forecasts.outcomes, options)
    if given is None:
        raise InputError("there are no truths", "pass --truth FILE, with the columns question and outcome")
    return read_truths(given, forecasts.entries, options)
