"""Which questions a learner may see before it is tested on which. No split looks at a truth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine.panel import History

MOST_FITS = 10


class Split(NamedTuple):
    """Masks over the questions."""

    train: Array
    test: Array


def forward_splits(history: History, gap: int) -> Iterator[Split]:
    """Each fit sees only what was resolved `gap` days before the first question that it is tested on."""
    asked, resolved = history.asked, history.resolved
    assert asked is not None
    assert resolved is not None
    # A truth stays unknown for as long as any question that shares it is still to be asked.
    ready = np.zeros(history.event.max() + 1, np.int64)
    np.maximum.at(ready, history.event, np.maximum(resolved + gap, asked + 1))
    ready, days = ready[history.event], np.sort(asked)
    known = np.sort(ready).searchsorted(days, "right")
    if not known[-1]:
        return
    tested = days[known >= min(len(history) // (MOST_FITS + 1) + 1, known[-1])]
    cuts = np.unique(tested[np.arange(MOST_FITS) * len(tested) // MOST_FITS])
    for cut, next_cut in zip(cuts, [*cuts[1:], days[-1] + 1], strict=True):
        yield Split(ready <= cut, (cut <= asked) & (asked < next_cut))


def random_splits(groups: Array, count: int, seed: int) -> Iterator[Split]:
    """Folds of about equally many groups. A group is never divided."""
    distinct, group = np.unique(groups, return_inverse=True)
    fold = np.random.default_rng(seed).permutation(len(distinct))[group] % count
    for number in range(min(count, len(distinct)) if len(distinct) > 1 else 0):
        yield Split(fold != number, fold == number)
