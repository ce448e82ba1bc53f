"""Methods and forecasters, scored out of sample against the mean."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.methods import Failures, trained
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.scores import brier, log_loss, one_hot, squared_length
from dirichlet_cli.forecasts.engine.settings import LEARNERS, Settings
from dirichlet_cli.forecasts.engine.skill import LEVEL, Skills, clusters_of, skills
from dirichlet_cli.forecasts.engine.splits import Split

_BINS = 10
_NOISE = 1e-9
"""Skill this small is rounding error, as between the mean and the median of two."""


class Standing(NamedTuple):
    """A method's or a forecaster's scores. None is a figure that the questions cannot give."""

    name: str
    questions: int
    coverage: float
    brier: float
    log_score: float | None
    skill: float | None
    interval: tuple[float, float] | None
    verdict: Literal["better", "worse", "no clear difference"]


class Bin(NamedTuple):
    forecast: float
    frequency: float
    cases: int


def out_of_sample(
    history: History,
    splits: Sequence[Split],
    methods: Sequence[str],
    settings: Settings,
    log_base_rate: Array | None,
    progress: Callable[[float], None],
) -> tuple[dict[str, Array], Failures]:
    """Each method's forecasts for every question, and the fits that fell back on the mean."""
    predictions = {
        method: trained("mean" if method in LEARNERS else method, history, settings, log_base_rate)(
            history.panel
        )
        for method in methods
    }
    failures = Failures()
    learners = [method for method in methods if method in LEARNERS]
    for done, split in enumerate(splits if learners else (), 1):
        past, future = history.only(split.train), history.panel.only(split.test)
        for method in learners:
            predictions[method][:, split.test] = failures.trained(method, past, settings)(future)
        progress(done / len(splits))
    return predictions, failures


def rank_methods(
    history: History, predictions: Mapping[str, Array], floor: float
) -> tuple[list[Standing], str]:
    """The standings, best first, and the verdict on them all."""
    count, names = len(history), list(predictions)
    contestant, question = np.divmod(np.arange(len(names) * count), count)
    standings, found = _standings(
        history, names, contestant, question, np.hstack(list(predictions.values())), floor
    )
    # The more methods are tried, the likelier one is to look good by luck.
    is_clear = found.skill - found.margins(1 - (1 - LEVEL) / max(len(names) - 1, 1)) > _NOISE
    winners = [standing for standing, clear in zip(standings, is_clear, strict=True) if clear]
    if winners:
        best = min(winners, key=lambda standing: (standing.brier, standing.name))
        verdict = f"{best.name} beats the mean, with a Brier score {best.skill:.1%} lower"
    elif len(names) == 1:
        verdict = "no method was compared with the mean"
    else:
        verdict = "no better than the mean: no method beats it by more than luck could"
    return sorted(standings, key=lambda standing: (round(standing.brier, 12), standing.name)), verdict


def rank_forecasters(history: History, floor: float) -> list[Standing]:
    """Each against the mean on the questions that they answered, best first."""
    panel = history.panel
    present, contestant = np.unique(panel.who, return_inverse=True)
    names = [panel.forecasters[index] for index in present.tolist()]
    standings, _ = _standings(
        history, names, contestant, panel.spread(np.arange(len(history))), panel.forecasts, floor
    )
    return sorted(standings, key=lambda each: (each.skill is None, -round(each.skill or 0, 12), each.name))


def calibration(forecasts: Array, truth: Array) -> list[Bin]:
    """How often outcomes happened, by the probability that they were given."""
    # Of two outcomes each mirrors the other, and counting both would cancel any bias.
    counted = slice(1 if len(forecasts) == 2 else 0, None)
    given, happened = forecasts[counted].ravel(), one_hot(truth, len(forecasts))[counted].ravel()
    index = np.minimum(given * _BINS + _NOISE, _BINS - 1).astype(np.int64)
    rows = zip(np.bincount(index, given), np.bincount(index, happened), np.bincount(index), strict=True)
    return [
        Bin(float(total / cases), float(hits / cases), int(cases)) for total, hits, cases in rows if cases
    ]


def _standings(
    history: History, names: Sequence[str], contestant: Array, question: Array, forecasts: Array, floor: float
) -> tuple[list[Standing], Skills]:
    truth, answered = history.truth[question], np.bincount(contestant)
    mean = pools.mean(history.panel)[:, question]
    losses = brier(forecasts, truth)
    worst = squared_length(forecasts) - squared_length(mean) + 2 * (mean - forecasts).max(axis=0)
    found = skills(contestant, clusters_of(history)[question], losses, brier(mean, truth), worst)
    means = [np.bincount(contestant, each) / answered for each in (losses, log_loss(forecasts, truth, floor))]
    rows = zip(
        names, *(each.tolist() for each in (answered, *means, found.skill, found.margins())), strict=True
    )
    return [
        Standing(
            name,
            questions,
            questions / len(history),
            loss,
            _finite(log_score),
            _finite(skill),
            None if _finite(margin) is None else (skill - margin, skill + margin),
            "better"
            if skill - margin > _NOISE
            else "worse"
            if skill + margin < -_NOISE
            else "no clear difference",
        )
        for name, questions, loss, log_score, skill, margin in rows
    ], found


def _finite(value: float) -> float | None:
    return value if abs(value) < np.inf else None
