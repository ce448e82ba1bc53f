"""The screen's proofs. It guesses counts in floating point, and passes only those that it then proves.

It can say "these are the counts" and nothing else. The engine judges every other report.
"""

from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.core.arrays import Floats, Integers, Mask, Words, times
from dirichlet_cli.core.numbers import SUM_TOLERANCE
from dirichlet_cli.society.engine.block import MOST, WordPrior
from dirichlet_cli.society.engine.precision import DOUBLE_PLACES, Precision
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Prior
from dirichlet_cli.society.engine.rounding import FULL_SEARCH_TOTALS
from dirichlet_cli.tables.tokeniser.numbers import Numbers

_SLACK = 2.0**-49
"""More than the error of a float near 1 after the few operations that any here goes through."""
_ROOMY = 2**61
"""No count, divisor or sum of a type's counts in a proof is larger."""
_POWERS_OF_TEN = np.array([10**places % 2**64 for places in range(65)], np.uint64)
"""Modulo 2⁶⁴, where all higher ones are 0."""
_UNITS = np.array([0, *(1 / 10**places for places in range(DOUBLE_PLACES + 1))])
"""Nothing for a fraction, and then a unit in the last of 0, 1, 2 … places."""


class Proof(NamedTuple):
    counts: Integers
    """One array row an outcome. Meaningless where not proved."""
    divisors: Integers
    """As in `Evidence`."""
    proved: Mask
    rounded: Mask
    """Where the report is not just what its counts give, or was declared rounded."""

    def capped(self, cap: mpq | None) -> tuple["Proof", Mask]:
        """As `Evidence.capped` does it, and where that changed anything."""
        if cap is None:
            return self, np.zeros_like(self.proved)
        top, bottom, observations = int(cap.numerator), int(cap.denominator), self.counts.sum(axis=0)
        is_over = np.asarray(times(observations, bottom) > times(self.divisors, top), bool)
        fits = np.abs(self.counts).sum(axis=0) <= _ROOMY // max(top, bottom)
        if not (scaled := is_over & fits).any():
            return self._replace(proved=self.proved & ~is_over), scaled
        counts = self.counts * np.where(scaled, top, 1)
        divisors = np.where(scaled, observations * bottom, self.divisors)
        return Proof(counts, divisors, self.proved & (fits | ~is_over), self.rounded), scaled


class Prover:
    def __init__(self, prior: Prior) -> None:
        self._prior = WordPrior(prior)
        self._start = self._prior.numerators / self._prior.unit
        self._concentration = float(prior.concentration)

    def given(self, numbers: Numbers) -> Proof:
        """Counts that a file gives only need to be whole, and small enough for their reports."""
        values, is_whole = numbers.wholes()
        counts = np.minimum(values, MOST).view(np.int64)
        proved = is_whole.all(axis=0) & self._prior.fits(counts)
        return Proof(counts, np.ones(len(proved), np.int64), proved, np.zeros_like(proved))

    def as_if_seen(self, p: Numbers, n: Numbers) -> Proof:
        """n·p, where short numbers let it run in words. Nothing is guessed."""
        bottoms, n_bottom = p.denominators(), n.denominators()
        with np.errstate(all="ignore"):
            common = bottoms.max(axis=0)
            if (common % bottoms).any():
                common = np.lcm.reduce(bottoms)  # where that overflows, it fails the next test
            is_sound = ((bottoms > 0) & (p.top <= bottoms) & (common % bottoms == 0)).all(axis=0)
            shares = (p.top * (common // bottoms)).view(np.int64)
        largest = np.maximum(np.maximum(n.top, n_bottom), int(1 / SUM_TOLERANCE))
        is_sound &= (common > 0) & (n_bottom > 0) & (common.astype(float) * len(shares) * largest < _ROOMY)
        total, whole, size = shares.sum(axis=0), common.view(np.int64), n.top.view(np.int64)
        proved = is_sound & (np.abs(total - whole) * int(1 / SUM_TOLERANCE) <= whole)
        total = np.where(proved, total, 1)
        # Few distinct divisors make few groups to sum.
        shared = np.gcd(size, total)
        divisors = np.where(proved, total // shared * n_bottom.view(np.int64), 1)
        return Proof(shares * (size // shared * proved), divisors, proved, np.zeros_like(proved))

    def recovered(self, p: Numbers, b: Numbers, reading: Reading) -> Proof:
        with np.errstate(all="ignore"):
            if reading.precision is not None and (p.is_decimal.any() or b.is_decimal.any()):
                counts, proved, may_be_exact = self._within(p, b, reading.precision)
                rounded = p.is_decimal.any(axis=0) | b.is_decimal
                if reading.precision.rounded_to is None:
                    is_exact, is_unknown = self._as_written(p, b, counts, np.flatnonzero(may_be_exact))
                    rounded &= ~is_exact
                    proved &= is_exact if reading.precision.is_short else ~is_unknown
            else:
                counts, proved = self._exact(p, b)
                rounded = np.zeros(len(proved), bool)
            proof = Proof(counts.view(np.int64), np.ones(len(proved), np.int64), proved, rounded)
            if reading.relaxed and not proved.all():
                stated = self._stated(p, b)
                proof = Proof(*(np.where(proved, *pair) for pair in zip(proof, stated, strict=True)))
        return proof._replace(proved=proof.proved & p.readable.all(axis=0) & b.readable)

    def _exact(self, p: Numbers, b: Numbers) -> tuple[Words, Mask]:
        shares, match = p.floats(), b.floats()
        total = (1 - match) / (match - np.einsum("ij,ij->j", shares, shares))
        shares *= np.rint(total - self._concentration) + self._concentration
        shares -= self._start
        counts = _as_counts(shares)
        return counts, self._prior.fits(counts) & self._give(counts, p, b)

    def _give(self, counts: Words, p: Numbers, b: Numbers) -> Mask:
        """Where the counts are proved to give just these numbers."""
        alpha, sums, squares, whole = self._prior.report_of(counts)
        p_is_proved = _same_ratio(p.top, p.denominators(), alpha, sums).all(axis=0)
        return np.asarray(p_is_proved & _same_ratio(b.top, b.denominators(), squares, whole))

    def _as_written(self, p: Numbers, b: Numbers, counts: Words, rows: Integers) -> tuple[Mask, Mask]:
        """Among some rows: where the counts give just these numbers, and where words cannot tell."""
        p, b = p[:, rows], b[rows]
        is_exact, is_unknown = np.zeros((2, counts.shape[1]), bool)
        is_exact[rows] = self._give(counts[:, rows], p, b)
        is_unknown[rows] = ~p.denominators().all(axis=0) | (b.denominators() == 0)
        return is_exact, is_unknown

    def _stated(self, p: Numbers, b: Numbers) -> Proof:
        """The counts of `--relaxed`, where short numbers let the formula run in words. Nothing is guessed."""
        unit, starts = self._prior.unit, self._prior.numerators.view(np.int64)
        bottoms, b_bottom = p.denominators(), b.denominators()
        common = bottoms.max(axis=0)
        is_short = common.astype(float) ** 2 * b_bottom * (2 * unit + 2 * int(starts.sum())) < _ROOMY
        is_sound = ((p.top > 0) & (p.top <= bottoms) & (common % bottoms == 0)).all(axis=0) & (
            b.top < b_bottom
        )
        shares = (p.top * (common // bottoms)).view(np.int64)
        b_top, b_whole, whole = (each.view(np.int64) for each in (b.top, b_bottom, common))
        total = shares.sum(axis=0)
        is_sound &= np.abs(total - whole) * int(1 / SUM_TOLERANCE) <= whole
        # With pᵢ = shares[i] / total, αᵢ = (1 − b)·pᵢ / (b − s) is cleared of denominators.
        excess = b_top * total * total - b_whole * np.einsum("ij,ij->j", shares, shares)
        proved = is_short & is_sound & (excess > 0)
        counts = (b_whole - b_top) * total * unit * shares - starts * excess
        return Proof(counts * proved, np.where(proved, excess * unit, 1), proved, np.zeros_like(proved))

    def _within(self, p: Numbers, b: Numbers, precision: Precision) -> tuple[Words, Mask, Mask]:
        """Proved where, with every interval rounded outward, one count vector is left, and with every
        interval rounded inward, that vector still fits. The second mask is false where it does not give b."""
        shares, match = p.floats(), b.floats()
        p_error, b_error = _errors(p, b, precision)
        fewest, choices = self._possible_totals(shares, p_error + _SLACK, match, b_error + _SLACK)
        # One candidate for each possible total. The first outcome alone rules out most of them.
        rows = np.repeat(np.arange(len(match)), choices)
        observations = np.arange(len(rows)) + np.repeat(fewest - np.cumsum(choices) + choices, choices)
        totals = observations + self._concentration
        reach = p_error[0].take(rows) + _SLACK
        first = totals * shares[0].take(rows) - self._start[0]
        near = np.abs(first - np.rint(first)) <= totals * reach
        rows, observations, totals = rows[near], observations[near], totals[near]

        candidates = _as_counts(shares.take(rows, axis=1) * totals - self._start)
        # The last p is the least sure, and its count is what the others leave.
        candidates[-1] = np.maximum(observations - candidates[:-1].sum(axis=0).view(np.int64), 0)
        alpha, sums, squares, whole = self._prior.report_of(candidates)
        in_range = self._prior.fits(candidates)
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
        # Equal products agree modulo 2⁶⁴, and nearly every rounded b already fails that.
        bottoms = b.bottom * _POWERS_OF_TEN.take(b.places, mode="clip")
        may_be_exact = np.zeros(len(match), bool)
        may_be_exact[rows[b.top[rows] * whole == squares * bottoms[rows]]] = True
        return counts, proved, may_be_exact

    def _possible_totals(
        self, shares: Floats, p_error: Floats, match: Floats, b_error: Floats
    ) -> tuple[Integers, Integers]:
        """The fewest observations possible, and how many totals are; 0 where they are too many to try."""
        # No tighter than the engine's s = 1/K + Σ(pᵢ − 1/K)², so it too would finish what passes here.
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
        is_sharp = most_total * p_error[:-1].max(axis=0) < 0.49
        usable = (
            (least_b > most_s)
            & is_sharp
            & (most_total < MOST)
            & (choices > 0)
            & (choices <= FULL_SEARCH_TOTALS)
        )
        return np.where(usable, fewest, 0).astype(np.int64), np.where(usable, choices, 0).astype(np.int64)


def _errors(p: Numbers, b: Numbers, precision: Precision) -> tuple[Floats, Floats]:
    """As `Precision.intervals` has them, or wider where the report must also be exact."""
    p_error, b_error = (
        np.where(p.is_decimal, float(precision.p), 0),
        np.where(b.is_decimal, float(precision.b), 0),
    )
    if precision.keeps_zeros:
        p_error = np.maximum(p_error, _UNITS.take(p.places + 1, mode="clip"))
        b_error = np.maximum(b_error, _UNITS.take(b.places + 1, mode="clip"))
    if precision.rounded_to is None:
        of_the_others = (len(p_error) - 1) * p_error[:-1].max(axis=0)
        p_error[-1] = np.maximum(p_error[-1], of_the_others * (p_error[-1] > 0))
    return p_error, b_error


def _as_counts(estimates: Floats) -> Words:
    """The nearest whole numbers from 0 to MOST, whatever the estimates, NaN included. Overwrites them."""
    estimates += 0.5
    counts: Words = estimates.astype(np.int64).clip(0, MOST).view(np.uint64)
    return counts


def _same_ratio(top: Words, bottom: Words, other_top: Words, other_bottom: Words) -> Mask:
    """Where top/bottom is proved to equal other_top/other_bottom. A bottom of 0 proves nothing."""
    same: Mask = (top * other_bottom == other_top * bottom) & (bottom > 0)
    largest = [int(array.max(initial=0)) for array in (top, other_bottom, other_top, bottom)]
    if max(largest[0] * largest[1], largest[2] * largest[3]) >= 2**64:
        # The products agree modulo 2⁶⁴. Floats, with their error, must show them less than 2⁶⁴ apart.
        left, right = top * other_bottom.astype(float), other_top * bottom.astype(float)
        same &= np.abs(left - right) + left * _SLACK < 2.0**63
    return same
