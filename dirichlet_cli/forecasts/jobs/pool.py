"""The job of `dagg pool`."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.labels import lookalike_fault, plainly
from dirichlet_cli.core.wording import counted, listed, quoted
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.methods import pooled
from dirichlet_cli.forecasts.engine.settings import LEARNERS, POOLS, WEIGHTED
from dirichlet_cli.forecasts.jobs.ordering import Piece, in_file_order
from dirichlet_cli.forecasts.options import (
    check_base_rate,
    log_base_rate,
    one_of,
    require_method,
    settings_of,
)
from dirichlet_cli.forecasts.read.assembly import Forecasts, Part
from dirichlet_cli.forecasts.read.history import load_forecasts, note_floor, refuse_vetoed
from dirichlet_cli.forecasts.read.truths import outcome_finder
from dirichlet_cli.forecasts.read.weights import read_weights
from dirichlet_cli.forecasts.results.shapes import Pooled
from dirichlet_cli.tables.opening import ReadOptions

if TYPE_CHECKING:
    from dirichlet_cli.forecasts.engine.learners.model import Model


def pool(
    given: Any,
    options: ReadOptions,
    *,
    method: str | None = None,
    model: "Model | str | os.PathLike[str] | None" = None,
    weights: Any = None,
    recency: bool = False,
    base_rate: Any = None,
    floor: object = None,
    trim: object = None,
) -> Run[Pooled]:
    if model is not None:
        others = {"--method": method, "--weights": weights, "--recency": recency or None}
        others |= {"--base-rate": base_rate, "--floor": floor, "--trim": trim}
        if extra := [flag for flag, value in others.items() if value is not None]:
            raise InputError(
                "a model has its own method and settings", "leave out one of the two", place=extra[0]
            )
        return _apply(given, options, model)
    if method in LEARNERS:
        raise InputError(
            f"{method} must be learned first",
            "run `dagg learn`, then pass its file as --model",
            place="--method",
        )
    method = one_of("--method", method or "mean", POOLS)
    settings = settings_of([method], floor=floor, trim=trim)
    require_method("--weights", weights is not None, [method], WEIGHTED)
    require_method("--recency", recency, [method], WEIGHTED)
    check_base_rate(base_rate, [method])

    run: Run[Pooled] = Run("")
    loaded = load_forecasts(given, options, run)
    forecasts, rates, by_forecaster = loaded.forecasts, None, None
    parts = [forecasts.shared(loaded.one_kind)] if method == "bayes" else forecasts.parts
    if base_rate is not None:
        rates = np.array(log_base_rate(base_rate, forecasts.outcomes))
    if weights is not None:
        by_forecaster, notes = read_weights(weights, forecasts.forecasters, options._replace(where={}))
        run.notes += notes
    pieces = []
    for part in parts:
        result = pooled(
            method, part.panel, settings, _weights(part, by_forecaster, recency, forecasts), rates
        )
        refuse_vetoed(result, part.questions, forecasts.questions, run)
        pieces.append(Piece(part.questions, part.panel.sizes, part.outcomes, result))
    note_floor([method], (part.panel for part in parts), settings.floor, run)
    run.results.append(in_file_order(loaded, method, pieces, forecasts.outcomes))
    run.stopwatch.lap("pool")
    return run


def _weights(part: Part, by_forecaster: Array | None, recency: bool, forecasts: Forecasts) -> Array | None:
    panel = part.panel
    weights = None if by_forecaster is None else by_forecaster[panel.who]
    if recency:
        if part.times is None:
            remedy = "add a column time, with dates or with numbers that grow"
            raise InputError("nothing says how old the forecasts are", remedy, place="--recency")
        weights = pools.recency_weights(panel, part.times) * (1 if weights is None else weights)
    if weights is not None and not (totals := panel.sums(weights)).all():
        question = quoted(forecasts.questions[part.questions[totals.argmin()]])
        raise InputError(
            f"all who answered {question} have a weight of 0", "give one of them more", place="--weights"
        )
    return weights


def _apply(given: Any, options: ReadOptions, model: "Model | str | os.PathLike[str]") -> Run[Pooled]:
    from dirichlet_cli.forecasts.read.models import read_model

    run: Run[Pooled] = Run("")
    model = read_model(model) if isinstance(model, str | os.PathLike) else model
    loaded = load_forecasts(given, options, run)
    forecasts, outcomes = loaded.forecasts, list(model.outcomes)
    slots = _slots(forecasts, model)
    for slot, label in zip(slots, forecasts.outcomes, strict=True):
        outcomes[slot] = label
    part = forecasts.over(outcomes, slots)
    result = model.predict(part.panel)
    refuse_vetoed(result, part.questions, forecasts.questions, run)
    note_floor([model.method], [part.panel], model.floor, run)
    if strangers := model.strangers(forecasts.forecasters):
        if not options.exact_labels:
            _refuse_misspelt(strangers, model, forecasts)
        names = listed(map(quoted, strangers), 3)
        run.note([f"the model has no record of {counted(len(strangers), 'forecaster')}: {names}"])
    piece = Piece(part.questions, part.panel.sizes, part.outcomes, result)
    run.results.append(in_file_order(loaded, model.method, [piece], outcomes))
    run.stopwatch.lap("pool")
    return run


def _slots(forecasts: Forecasts, model: "Model") -> list[int]:
    """Each outcome's index among the model's."""
    try:
        slots = list(map(outcome_finder(model.outcomes), forecasts.outcomes))
        if len(set(slots)) < len(slots):
            raise InputError("two outcomes are the same one", "spell them alike")
    except InputError as error:
        raise InputError(f"{error.problem} of the model", error.remedy, place=forecasts.file) from None
    return slots


def _refuse_misspelt(strangers: list[str], model: "Model", forecasts: Forecasts) -> None:
    """A forecaster who is spelt otherwise than in the history would lose their record."""
    known = {plainly(name): name for name in getattr(model, "records", ())}
    for name in strangers:
        if earlier := known.get(plainly(name)):
            place = forecasts.entries.sheet.first_place(forecasts.entries.forecaster, name)
            raise lookalike_fault("forecaster", name, earlier, "the model").at(place)
