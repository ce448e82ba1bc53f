"""`dagg learn`: an aggregator from resolved questions."""

from pathlib import Path
from typing import Unpack

import numpy as np

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run, python_call
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners import learner
from dirichlet_cli.forecasts.engine.learners.model import Model
from dirichlet_cli.forecasts.engine.methods import check_outcomes
from dirichlet_cli.forecasts.engine.scores import brier
from dirichlet_cli.forecasts.engine.settings import VETOED
from dirichlet_cli.forecasts.jobs.floors import note_floor, refuse_vetoed
from dirichlet_cli.forecasts.keywords import LearnKeywords
from dirichlet_cli.forecasts.options import LearnOptions
from dirichlet_cli.forecasts.read.history import load_history
from dirichlet_cli.forecasts.read.models import read_model
from dirichlet_cli.forecasts.results.learned import Learned
from dirichlet_cli.output.files import whole_file
from dirichlet_cli.output.json import json_line
from dirichlet_cli.tables.opening import GivenTable
from dirichlet_cli.tables.source import FilePath


def learn(
    forecasts: GivenTable,
    truth: GivenTable | None = None,
    method: str | None = None,
    **keywords: Unpack[LearnKeywords],
) -> Model:
    """An aggregator for `pool`, learned from the questions that `truth` resolves."""
    with python_call(LearnOptions, {"truth": truth, "method": method, **keywords}) as call:
        return call.results([run_learn(forecasts, call.options)])[0].model


def save_model(model: Model, path: FilePath) -> None:
    """Write the file that `dagg learn -o` would, whole or not at all."""
    with whole_file(Path(path)) as stream:
        stream.write(json_line(model.model_dump()))


def load_model(path: FilePath) -> Model:
    """Read a model from this or any earlier release."""
    return read_model(path)


def run_learn(given: GivenTable, options: LearnOptions) -> Run[Learned]:
    method, settings = options.method, options.settings
    run: Run[Learned] = Run("")
    loaded, history, numbers = load_history(given, options.truth, options, run)
    panel, questions = history.panel, loaded.forecasts.questions
    if method in VETOED and not settings.floor:
        refuse_vetoed(pools.geometric(panel, 0), numbers, questions, run)
    try:
        check_outcomes(method, len(history.outcomes))
        model = learner(method).learn(history, settings)
    except InputError as error:
        raise error.at(run.file) from None
    note_floor([method], [panel], model.floors_in_use(), run)
    run.note(model.doubts(history))
    own, mean = (
        float(brier(each, history.truth).mean()) for each in (model.predict(panel), pools.mean(panel))
    )
    forecasters = int(np.count_nonzero(np.bincount(panel.who)))
    run.results.append(Learned(model, forecasters, len(questions) - len(history), own, mean))
    run.lap("learn")
    return run
