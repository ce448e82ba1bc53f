"""`dagg pool`: one distribution for each question."""

import os
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Unpack

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run, python_call
from dirichlet_cli.core.labels import lookalike_fault, plainly
from dirichlet_cli.core.numbers import Number
from dirichlet_cli.core.wording import counted, listed, quoted
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.methods import pooled
from dirichlet_cli.forecasts.jobs.floors import note_floor, refuse_vetoed
from dirichlet_cli.forecasts.keywords import PoolKeywords
from dirichlet_cli.forecasts.options import PoolOptions
from dirichlet_cli.forecasts.read.assembly import Forecasts, QuestionGroup
from dirichlet_cli.forecasts.read.base_rate import log_base_rate
from dirichlet_cli.forecasts.read.history import load_forecasts
from dirichlet_cli.forecasts.read.truths import outcome_finder
from dirichlet_cli.forecasts.read.weights import WEIGHTS, read_weights
from dirichlet_cli.forecasts.results.pooled import Piece, Pooled, in_file_order
from dirichlet_cli.tables.opening import GivenTable
from dirichlet_cli.tables.source import FilePath

if TYPE_CHECKING:
    from dirichlet_cli.forecasts.engine.learners.model import Model


def pool(
    forecasts: GivenTable,
    method: str | None = None,
    *,
    model: "Model | FilePath | None" = None,
    weights: GivenTable | Mapping[str, Number] | None = None,
    **keywords: Unpack[PoolKeywords],
) -> Pooled:
    """One distribution for each question. `weights` is a table, or a dictionary by forecaster."""
    with python_call(PoolOptions, {"method": method, "model": model, "weights": weights, **keywords}) as call:
        return call.results([run_pool(forecasts, call.options)])[0]


def run_pool(given: GivenTable, options: PoolOptions) -> Run[Pooled]:
    run: Run[Pooled] = Run("")
    run.results.append(
        _by_method(given, options, run) if options.model is None else _by_model(given, options, run)
    )
    run.lap("pool")
    return run


def _by_method(given: GivenTable, options: PoolOptions, run: Run[Pooled]) -> Pooled:
    loaded = load_forecasts(given, options, run, None if options.weights is None else WEIGHTS)
    method, settings = options.method, options.settings
    forecasts, rates, by_forecaster = loaded.forecasts, None, None
    groups = [forecasts.shared(loaded.one_kind)] if method == "bayes" else forecasts.parts
    if options.base_rate is not None:
        rates = np.array(log_base_rate(options.base_rate, forecasts.outcomes))
    if options.weights is not None:
        by_forecaster, notes = read_weights(options.weights, forecasts, options)
        run.notes += notes
    pieces = []
    for group in groups:
        result = pooled(
            method, group.panel, settings, _weights(group, by_forecaster, options.recency, forecasts), rates
        )
        refuse_vetoed(result, group.questions, forecasts.questions, run)
        pieces.append(Piece(group.questions, group.panel.sizes, group.outcomes, result, group.panel))
    floors = settings.floor if rates is None else pools.bayes_floors(settings.floor, rates)
    note_floor([method], (group.panel for group in groups), floors, run)
    return in_file_order(loaded, method, pieces, forecasts.outcomes)


def _weights(
    group: QuestionGroup, by_forecaster: Array | None, recency: bool, forecasts: Forecasts
) -> Array | None:
    panel = group.panel
    weights = None if by_forecaster is None else by_forecaster[panel.who]
    if recency:
        if group.times is None:
            remedy = "add a column time, with dates or with numbers that grow"
            raise InputError("nothing says how old the forecasts are", remedy, place="--recency")
        weights = pools.recency_weights(panel, group.times) * (1 if weights is None else weights)
    if weights is not None and not (totals := panel.sums(weights)).all():
        question = quoted(forecasts.questions[group.questions[totals.argmin()]])
        raise InputError(
            f"all who answered {question} have a weight of 0", "give one of them more", place="--weights"
        )
    return weights


def _by_model(given: GivenTable, options: PoolOptions, run: Run[Pooled]) -> Pooled:
    from dirichlet_cli.forecasts.read.models import read_model

    model: Model = (
        read_model(options.model) if isinstance(options.model, str | os.PathLike) else options.model
    )
    loaded = load_forecasts(given, options, run)
    forecasts, outcomes = loaded.forecasts, list(model.outcomes)
    slots = _slots(forecasts, model)
    for slot, label in zip(slots, forecasts.outcomes, strict=True):
        outcomes[slot] = label
    group = forecasts.over(outcomes, slots)
    result = model.predict(group.panel)
    refuse_vetoed(result, group.questions, forecasts.questions, run)
    note_floor([model.method], [group.panel], model.floors_in_use(), run)
    if (known := model.known_forecasters()) is not None:
        _note_strangers(forecasts, known, options.exact_labels, run)
    return in_file_order(
        loaded,
        model.method,
        [Piece(group.questions, group.panel.sizes, group.outcomes, result, group.panel)],
        outcomes,
    )


def _slots(forecasts: Forecasts, model: "Model") -> list[int]:
    """Each outcome's index among the model's."""
    try:
        slots = list(map(outcome_finder(model.outcomes), forecasts.outcomes))
        if len(set(slots)) < len(slots):
            raise InputError("two outcomes are the same one", "spell them alike")
    except InputError as error:
        raise InputError(f"{error.problem} of the model", error.remedy, place=forecasts.file) from None
    return slots


def _note_strangers(
    forecasts: Forecasts, known: Collection[str], exact_labels: bool, run: Run[Pooled]
) -> None:
    """One who is only spelt otherwise than in the history is refused, since they would lose their record."""
    if not (strangers := [name for name in forecasts.forecasters if name not in known]):
        return
    spellings = {} if exact_labels else {plainly(name): name for name in known}
    for name in strangers:
        if earlier := spellings.get(plainly(name)):
            place = forecasts.entries.table.first_place(forecasts.entries.forecaster, name)
            raise lookalike_fault("forecaster", name, earlier, "the model").at(place)
    names = listed(map(quoted, strangers), 3)
    run.note([f"the model has no record of {counted(len(strangers), 'forecaster')}: {names}"])
