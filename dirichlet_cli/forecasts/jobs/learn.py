"""The job of `dagg learn`."""

from typing import Any

import numpy as np

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners import learner
from dirichlet_cli.forecasts.engine.methods import check_outcomes
from dirichlet_cli.forecasts.engine.scores import brier
from dirichlet_cli.forecasts.engine.settings import LEARNERS, VETOED
from dirichlet_cli.forecasts.options import one_of, settings_of
from dirichlet_cli.forecasts.read.history import load_history, note_floor, refuse_vetoed
from dirichlet_cli.forecasts.results.shapes import Learned
from dirichlet_cli.tables.opening import ReadOptions


def learn(
    given: Any, truth: Any, options: ReadOptions, method: str = "auto", **tuning: object
) -> Run[Learned]:
    method = one_of("--method", method, LEARNERS)
    settings = settings_of([method], **tuning)
    run: Run[Learned] = Run("")
    loaded, history, numbers = load_history(given, truth, options, run)
    panel, questions = history.panel, loaded.forecasts.questions
    if method in VETOED and not settings.floor:
        refuse_vetoed(pools.geometric(panel, 0), numbers, questions, run)
    try:
        check_outcomes(method, len(history.outcomes))
        model = learner(method).learn(history, settings)
    except InputError as error:
        raise error.at(run.file) from None
    note_floor([method], [panel], model.floor, run)
    run.note(model.doubts(history))
    own, mean = (
        float(brier(each, history.truth).mean()) for each in (model.predict(panel), pools.mean(panel))
    )
    forecasters = int(np.count_nonzero(np.bincount(panel.who)))
    run.results.append(Learned(model, forecasters, len(questions) - len(history), own, mean))
    run.stopwatch.lap("learn")
    return run
