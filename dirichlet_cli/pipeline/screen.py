"""The screen: it guesses counts in floating point, and passes only those that it then proves.

It can say "these are the counts" and nothing else. The engine judges every other report.
"""

from typing import NamedTuple

import numpy as np

from dirichlet_cli.files.bulk.cells import Array
from dirichlet_cli.files.bulk.numbers import Numbers
from dirichlet_cli.society.precision import Precision
from dirichlet_cli.society.prior import Prior
from dirichlet_cli.society.rounding import FULL_SEARCH_TOTALS

_MOST = 2**31
"""α is proved only if its numerators sum to less than this, so that their squares fit in 64 bits."""
_SLACK = 2.0**-49
"""More than the error of a float near 1 after the few operations that any here goes through."""


class Verdict(NamedTuple):
    counts: Array
    """One array row an outcome. Meaningless where not proved."""
    proved: Array


class Screen:
    def __init__(self, prior: Prior) -> None:
        self._unit = int(prior.denominator)
        self._numerators = np.array([int(numerator) for numerator in prior.numerators], np.uint64)[:, None]
        self._start = self._numerators / self._unit
        self._concentration = float(prior.concentration)

    @staticmethod
    def can_take(prior: Prior) -> bool:
        return bool(sum(prior.numerators) + prior.denominator < _MOST)

    def judge(self, p: Numbers, b: Numbers, precision: Precision | None) -> Verdict:
        with np.errstate(all="ignore"):
            if precision is not None and (p.is_decimal.any() or b.is_decimal.any()):
                counts, proved = self._rounded(p, b, precision)
            else:
                counts, proved = self._exact(p, b)
        return Verdict(counts, proved & p.readable.all(axis=0) & b.readable)

    def _exact(self, p: Numbers, b: Numbers) -> Verdict:
        shares, match = p.floats(), b.floats()
        total = (1 - match) / (match - np.einsum("ij,ij->j", shares, shares))
        shares *= np.rint(total - self._concentration) + self._concentration
        shares -= self._start
        counts = _as_counts(shares)
        alpha, sums, squares, in_range = self._report_of(counts)
        p_is_proved = _same_ratio(p.top, p.denominators(), alpha, sums).all(axis=0)
        b_is_proved = _same_ratio(b.top, b.denominators(), squares, sums * (sums + self._unit))
        return Verdict(counts, in_range & p_is_proved & b_is_proved)

    def _report_of(self, counts: Array) -> tuple[Array, Array, Array, Array]:
        """The numerators of p, their denominator, the numerator of b, and where none of them overflows."""
        alpha = counts * self._unit + self._numerators if self._unit > 1 else counts + self._numerators
        sums = alpha.sum(axis=0)
        in_range = (counts.sum(axis=0) < _MOST // self._unit) & (sums < _MOST)
        return alpha, sums, np.einsum("ij,ij->j", alpha, alpha) + sums * self._unit, in_range

    def _rounded(self, p: Numbers, b: Numbers, precision: Precision) -> Verdict:
        """Proved where, with every interval rounded outward, one count vector is left, and with every
        interval rounded inward, that vector still fits."""
        shares, match = p.floats(), b.floats()
        p_error = float(precision.p) * p.is_decimal
        b_error = float(precision.b) * b.is_decimal
        fewest, choices = self._possible_totals(shares, p_error + _SLACK, match, b_error + _SLACK)
        # One candidate for each possible total. The first outcome alone rules out most of them.
        rows = np.repeat(np.arange(len(match)), choices)
        observations = np.arange(len(rows)) + np.repeat(fewest - np.cumsum(choices) + choices, choices)
        totals = observations + self._concentration
        reach = float(precision.p) + _SLACK
        first = totals * shares[0].take(rows) - self._start[0]
        near = np.abs(first - np.rint(first)) <= totals * reach
        rows, observations, totals = rows[near], observations[near], totals[near]

        candidates = _as_counts(shares.take(rows, axis=1) * totals - self._start)
        alpha, sums, squares, in_range = self._report_of(candidates)
        whole = sums * (sums + self._unit)
        p_margin = p_error.take(rows, axis=1) - np.abs(alpha / sums - shares.take(rows, axis=1))
        b_margin = b_error[rows] - np.abs(squares / whole - match[rows])
        may_fit = (
            (candidates.sum(axis=0) == observations)
            & (p_margin.min(axis=0) >= -_SLACK)
            & (b_margin >= -_SLACK)
        )
        p_fits, b_fits = p_margin >= _SLACK, b_margin >= _SLACK
        if not p.is_decimal.all():
            p_fits |= _same_ratio(p.top[:, rows], p.denominators()[:, rows], alpha, sums)
        if not b.is_decimal.all():
            b_fits |= _same_ratio(b.top[rows], b.denominators()[rows], squares, whole)

        survivors = np.bincount(rows[may_fit | ~in_range], minlength=len(match))
        winners = np.flatnonzero(may_fit & in_range & p_fits.all(axis=0) & b_fits & (survivors[rows] == 1))
        counts, proved = np.zeros(shares.shape, np.uint64), np.zeros(len(match), bool)
        counts[:, rows[winners]], proved[rows[winners]] = candidates[:, winners], True
        return Verdict(counts, proved)

    def _possible_totals(
        self, shares: Array, p_error: Array, match: Array, b_error: Array
    ) -> tuple[Array, Array]:
        """The fewest observations possible, and how many totals are; 0 where they are too many to try."""
        # The bounds are the engine's, s = 1/K + Σ(pᵢ − 1/K)², so it too would finish whatever passes here.
        uniform = 1 / len(shares)
        distance = np.abs(shares - uniform)
        near, far = np.maximum(distance - p_error, 0), distance + p_error
        least_s = (uniform + np.einsum("ij,ij->j", near, near)) * (1 - _SLACK - len(shares) * 2.0**-52)
        most_s = (uniform + np.einsum("ij,ij->j", far, far)) * (1 + _SLACK + len(shares) * 2.0**-52)
        least_b, most_b = match - b_error, match + b_error
        least_total = (1 - most_b) / (most_b - least_s) * (1 - _SLACK)
        most_total = (1 - least_b) / (least_b - most_s) * (1 + _SLACK)
        fewest = np.maximum(np.ceil(least_total - self._concentration * (1 + _SLACK)), 0)
        choices = np.floor(most_total - self._concentration * (1 - _SLACK)) - fewest + 1
        # Under half an observation of doubt, a count can only be the whole number nearest its estimate.
        is_sharp = most_total * np.max(p_error) < 0.49
        usable = (
            (least_b > most_s)
            & is_sharp
            & (most_total < _MOST)
            & (choices > 0)
            & (choices <= FULL_SEARCH_TOTALS)
        )
        return np.where(usable, fewest, 0).astype(np.int64), np.where(usable, choices, 0).astype(np.int64)


def _as_counts(estimates: Array) -> Array:
    """The nearest whole numbers from 0 to _MOST, whatever the estimates, NaN included. Overwrites them."""
    estimates += 0.5
    counts: Array = estimates.astype(np.int64).clip(0, _MOST).view(np.uint64)
    return counts


def _same_ratio(top: Array, bottom: Array, other_top: Array, other_bottom: Array) -> Array:
    """Where top/bottom is proved to equal other_top/other_bottom. A bottom of 0 proves nothing."""
    same: Array = (top * other_bottom == other_top * bottom) & (bottom > 0)
    largest = [int(array.max(initial=0)) for array in (top, other_bottom, other_top, bottom)]
    if max(largest[0] * largest[1], largest[2] * largest[3]) >= 2**64:
        # The products agree modulo 2⁶⁴. Floats, with their error, must show them less than 2⁶⁴ apart.
        left, right = top * other_bottom.astype(float), other_top * bottom.astype(float)
        same &= np.abs(left - right) + left * _SLACK < 2.0**63
    return same
