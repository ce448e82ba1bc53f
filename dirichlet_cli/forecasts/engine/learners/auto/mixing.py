"""The members' shares: those with the least Brier score out of fold, held back where evidence is thin."""

from collections.abc import Iterator, Sequence

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.auto.members import Fitter
from dirichlet_cli.forecasts.engine.learners.auto.view import Lesson
from dirichlet_cli.forecasts.engine.panel import History
from dirichlet_cli.forecasts.engine.scores import brier, one_hot, squared_length
from dirichlet_cli.forecasts.engine.splits import Split, random_splits

_PRIOR_QUESTIONS = 40
"""The cautious member counts as right on this many questions."""
_ENOUGH_EVENTS = 15
_USUAL_EVENT_RATE = 0.15
"""Events are not rare from this many a question, as where the favourite wins about four times in five."""
_FOLDS = 5
_SHORT_HISTORY = 200
"""Below this there are twice as many folds, so that each fit sees nearly all of it."""
_ENOUGH_TESTED = 10_000
_RESAMPLES = 30
_LEAST_SHARE = 0.01


def mix(history: History, fitters: Sequence[Fitter], floor: float) -> Array:
    errors, tested = [], 0
    for split in _splits(history):
        lesson = Lesson.of(history.only(split.train), floor)
        view = lesson.view_of(history.panel.only(split.test))
        happened = one_hot(history.truth[split.test], len(history.outcomes))
        errors.append(np.array([fitter(lesson).predict(view) for fitter in fitters]) - happened)
        if (tested := tested + happened.shape[1]) >= _ENOUGH_TESTED:
            break
    mean, cautious = np.eye(len(fitters))[:2]
    if not errors:
        return np.asarray(mean)
    shares = _best_shares(
        np.concatenate(errors, axis=2), cautious, _PRIOR_QUESTIONS * _redundancy(history) / len(history)
    )
    earned = _earned(history)
    shares = earned * shares + (1 - earned) * mean
    return pools.normalized(np.where(shares < _LEAST_SHARE, 0, shares))


def _earned(history: History) -> float:
    """How much of the mix the history may decide, from 0 to 1. The rest stays with the mean.

    Where events are rare, the few that happened choose the shares. A bold member that called one by luck says
    almost 0 on every other past question, so neither the folds nor the caution see what its false alarms will
    cost, which can be several times the mean's whole score. Hence a limit on the shares themselves.
    """
    enough = min(_ENOUGH_EVENTS, _USUAL_EVENT_RATE * len(history))
    # Squared, since one event more or less sways a fit most where there are fewest.
    return min(_events(history) / enough, 1) ** 2


def _events(history: History) -> float:
    """The surprises that the mean met, or those that it expected if they are more: their absence tells too.

    Half a Brier score is about 1 where an unlikely outcome happened and about 0 where the favourite did,
    whichever label either has.
    """
    mean = pools.mean(history.panel)
    met, expected = brier(mean, history.truth), 1 - squared_length(mean)
    return float(max(met.sum(), expected.sum()) / 2)


def _splits(history: History) -> Iterator[Split]:
    """Stretches of time if there are dates, the latest first: what drifts must prove itself across them."""
    periods = _periods(history)
    if periods is None:
        yield from random_splits(history.event, _FOLDS * (2 if len(history) < _SHORT_HISTORY else 1), seed=0)
    else:
        for period in np.unique(periods)[::-1]:
            yield Split(periods != period, periods == period)


def _periods(history: History) -> Array | None:
    if history.days is None:
        return None
    periods = np.sort(history.days).searchsorted(history.days) * _FOLDS // len(history)
    return periods if len(np.unique(periods)) > 2 else None


def _redundancy(history: History) -> float:
    """How many questions it takes to tell as much as one would, if no two shared their luck."""
    errors = pools.mean(history.panel) - one_hot(history.truth, len(history.outcomes))
    errors -= errors.mean(axis=1, keepdims=True)
    found = [1.0]
    for groups in (history.event, history.days, _periods(history)):
        if groups is not None and (count := len(np.unique(groups))) > 1:
            sums = np.array([np.bincount(groups - groups.min(), row) for row in errors])
            found.append(
                squared_length(sums).sum() / (squared_length(errors).sum() + 1e-12) * count / (count - 1)
            )
    # Luck that lasts misleads twice: in the history, and again in the stretch that the model will be used on.
    return 2 * max(found) - 1


def _best_shares(errors: Array, cautious: Array, caution: float) -> Array:
    """Averaged over resamples of the questions, so that near ties among members are split and not decided."""
    rng, flat = np.random.default_rng(0), errors.reshape(len(errors), -1)
    shares = np.zeros(len(errors))
    for _ in range(_RESAMPLES):
        weights = rng.dirichlet(np.ones(errors.shape[2]))
        # On the simplex, s·gram·s is the mix's Brier score, and s·apart·s its distance from caution.
        gram = (errors * weights).reshape(flat.shape) @ flat.T
        along = gram @ cautious
        apart = gram - along - along[:, None] + along @ cautious
        shares += _least_on_simplex(gram + caution * apart) / _RESAMPLES
    return shares


def _least_on_simplex(form: Array) -> Array:
    """The form is homogeneous, so the best s ≥ 0 under a soft Σs = 1 is the answer up to its scale."""
    from scipy.optimize import nnls

    values, vectors = np.linalg.eigh(form / (form.diagonal().min() + 1e-12))
    # The small ridge splits the share of members that are alike.
    root = np.sqrt(np.maximum(values, 0) + 1e-9)[:, None] * vectors.T
    solution, _ = nnls(np.vstack((root, np.ones(len(form)))), np.eye(len(form) + 1)[-1], maxiter=10_000)
    return pools.normalized(solution)
