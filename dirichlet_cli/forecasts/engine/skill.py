"""Skill, 1 − Brier / the mean's Brier on the same questions, with a paired interval."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from dirichlet_cli.core.arrays import Array, compact
from dirichlet_cli.forecasts.engine.panel import History

LEVEL = 0.95
_ENOUGH_DAYS = 10
_UNSEEN_UPSETS = 2
"""Boldness looks safe until an upset comes, so the error allows for this many more than were seen."""


class Skills(NamedTuple):
    """One value for each contestant. NaN where there is too little to go on."""

    skill: Array
    error: Array
    clusters: Array

    def margins(self, level: float = LEVEL) -> Array:
        return np.asarray(self.error * stdtrit(self.clusters - 1, (1 + level) / 2))


def clusters_of(history: History) -> Array:
    """Questions of one day share their luck, so they count as one where there are days enough."""
    if history.days is not None:
        days, day = np.unique(history.days, return_inverse=True)
        if len(days) >= _ENOUGH_DAYS:
            return np.asarray(day)
    return np.asarray(np.unique(history.event, return_inverse=True)[1])


def skills(contestant: Array, cluster: Array, loss: Array, reference: Array, worst: Array) -> Skills:
    """From one entry for each contestant and question. The error is that of a ratio of cluster sums.

    `worst` is the most that any truth could have cost beyond the reference.
    """
    span = int(cluster.max()) + 1
    pairs, pair = compact(contestant * span + cluster, (int(contestant.max()) + 1) * span)
    owner, own, theirs = pairs // span, np.bincount(pair, loss), np.bincount(pair, reference)
    count, total = np.bincount(owner), np.bincount(owner, theirs)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.bincount(owner, own) / np.where(total > 0, total, np.nan)
        unseen = _UNSEEN_UPSETS * np.bincount(contestant, worst**2) / np.bincount(contestant)
        scatter = np.bincount(owner, (own - ratio[owner] * theirs) ** 2) + unseen
        return Skills(
            1 - ratio, np.sqrt(scatter * count / np.where(count > 1, count - 1, np.nan)) / total, count
        )
