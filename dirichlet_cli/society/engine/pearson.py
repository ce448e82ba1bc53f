"""Pearson's X² for a table of counts, with a tail that holds for sparse tables too.

Given the table's margins, the mean and the variance of X² are known exactly (Haldane, 1940; Dawson, 1954).
The tail is that of a gamma distribution shifted to have them. For a full table it is the chi-square tail.
"""

from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpfr
from scipy import special

from dirichlet_cli.core.arrays import Array

_LEAST_SHAPE = 0.5
"""That of one degree of freedom. A lower shape would put even an ordinary X² far into the tail."""
_NORMAL_SHAPE = 1e12
_RARE_BELOW = 5
_NOISE = 1e-9
"""A variance below this is the rounding error of 0: every table with these margins has the same X²."""


class Pearson(NamedTuple):
    p_value: float
    dispersion: mpfr
    shares: Array
    """Each outcome's share of all the counts."""
    parts: Array
    """Each type's share of X²."""


def pearson(counts: Array, agents: Array) -> Pearson:
    """Of a table in which each type's `counts[:, type]` stand once for each of its agents.

    Every type and every outcome must have a count. The arrays hold doubles, or gmpy2's reals.
    """
    totals = (counts * agents).sum(axis=1)
    whole, is_common = _tested(counts, agents, totals), totals >= _RARE_BELOW
    if is_common.all() or is_common.sum() < 2:
        return whole
    # A rare outcome can swell the variance until it hides a conflict over the others. So those are also
    # tested alone, and the lesser p-value is doubled for the two tries.
    has_seen = (counts[is_common] > 0).any(axis=0)
    if has_seen.sum() < 2:
        return whole
    common = _tested(counts[is_common][:, has_seen], agents[has_seen], totals[is_common])
    return whole._replace(p_value=min(2 * whole.p_value, 2 * common.p_value, 1.0))


def _tested(counts: Array, agents: Array, totals: Array) -> Pearson:
    sizes = counts.sum(axis=0)
    shares = totals / totals.sum()
    expected = shares[:, None] * sizes
    gaps = abs(counts - expected)
    terms = gaps * gaps / expected
    by_type = terms.sum(axis=0) * agents
    statistic = by_type.sum()
    freedom = (mpfr(agents.sum()) - 1) * (len(totals) - 1)
    if freedom <= 0 or statistic < _NOISE * freedom:
        return Pearson(1.0, mpfr(0), shares, by_type * 0)
    # One observation in an unlikely cell moves X² by a step that no smooth tail allows for. So the cell
    # that gains most by it is taken half an observation nearer to its expectation, as Yates does.
    step = np.minimum(gaps, 0.5)
    correction = (step * (2 * gaps - step) / expected * np.minimum(agents, 1)).max()
    p_value = _tail(mpfr(statistic - correction), *moments(sizes, agents, totals))
    return Pearson(p_value, mpfr(statistic) / freedom, shares, by_type / statistic)


def moments(sizes: Array, agents: Array, totals: Array) -> tuple[mpfr, mpfr]:
    """The mean and the variance of X², over the ways to deal the outcomes' totals into these samples."""
    # The formulas count whole observations, so a margin of less than one is taken as one.
    sizes, totals = np.maximum(sizes, 1), np.maximum(totals, 1)
    rows, columns, n = mpfr(agents.sum()), mpfr(len(totals)), mpfr((sizes * agents).sum())
    if min(n, totals.sum()) < 4:
        return mpfr(0), mpfr(0)
    row_room, row_imbalance = _margin(rows, n, mpfr((agents / sizes).sum()))
    column_room, column_imbalance = _margin(columns, mpfr(totals.sum()), mpfr((1 / totals).sum()))
    variance = 2 * n / (n - 3) * row_room * column_room + n * n / (n - 1) * row_imbalance * column_imbalance
    return (rows - 1) * (columns - 1) * n / (n - 1), variance


def _margin(cells: mpfr, n: mpfr, reciprocals: mpfr) -> tuple[mpfr, mpfr]:
    """The two factors that a margin brings to the variance. The second is 0 if its cells are equal."""
    imbalance = max((n * reciprocals - cells * cells) / (n - 2), mpfr(0))
    return max((cells - 1) * (n - cells) / (n - 1) - imbalance, mpfr(0)), imbalance


def _tail(statistic: mpfr, mean: mpfr, variance: mpfr) -> float:
    if variance < _NOISE:
        return 1.0
    # Samples of one add to the mean but hardly vary, so X² may be as skewed as a chi-square of its variance.
    shape = float(min(mean * mean / variance, variance / 4))
    shape = min(max(shape, _LEAST_SHAPE), _NORMAL_SHAPE)
    deviations = float((statistic - mean) / gmpy2.sqrt(variance))
    return float(special.gammaincc(shape, max(shape + deviations * shape**0.5, 0.0)))
