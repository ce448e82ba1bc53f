"""The counts behind a rounded report: a search, in integers, of all the count vectors that fit it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, count
from typing import NamedTuple

from gmpy2 import mpq, mpz

from dirichlet_cli.core.numbers import Stated
from dirichlet_cli.society.engine.precision import Interval, Precision
from dirichlet_cli.society.engine.recovery import Prior, over_one_denominator

FULL_SEARCH_TOTALS = 64
"""The budget always covers this many totals, if each leaves every count at most one value."""


class Unpinned(NamedTuple):
    """What is certain of a rounded report whose counts are not."""

    p: Sequence[Interval]
    fewest: mpz
    most: mpz | None
    """Bounds on the number of observations. None is no bound."""

    def reordered(self, order: Sequence[int]) -> "Unpinned":
        return self._replace(p=[self.p[index] for index in order])


def counts_within(
    p: Sequence[Stated], b: Stated, prior: Prior, precision: Precision
) -> list[mpz] | Unpinned | None:
    """The only counts that fit the report, bounds if others may fit too, or None if none fit."""
    p_intervals, match = precision.intervals(p, b)
    shares = _summing_to_one(p_intervals)
    if shares is None:
        return None
    return _search(tuple(shares), match, prior)


@lru_cache(maxsize=1024)  # short decimals repeat, and theirs are the longest searches
def _search(shares: tuple[Interval, ...], match: Interval, prior: Prior) -> list[mpz] | Unpinned | None:
    totals = _possible_totals(shares, match, prior)
    if totals is None:
        return None
    fewest, most = totals
    upward = _Search(shares, match, prior)
    upward.run(count(int(fewest)) if most is None else range(fewest, most + 1), wanted=2)
    if upward.finished:
        return upward.fits[0] if upward.fits else None
    if most is not None:
        downward = _Search(shares, match, prior)
        downward.run(range(most, upward.first_possible - 1, -1), wanted=1)
        if downward.finished:
            return None
        most = downward.first_possible
    return Unpinned(shares, upward.first_possible, most)


def _summing_to_one(shares: list[Interval]) -> list[Interval] | None:
    """The intervals, each narrowed to what the others leave for it."""
    spare, lacking = 1 - sum(low for low, _ in shares), sum(high for _, high in shares) - 1
    if spare < 0 or lacking < 0 or any(low > high or high == 0 for low, high in shares):
        return None
    return [(max(low, high - lacking), min(high, low + spare)) for low, high in shares]


def _possible_totals(
    shares: Sequence[Interval], match: Interval, prior: Prior
) -> tuple[mpz, mpz | None] | None:
    """Bounds on the number of observations, from those on A = (1 − b)/(b − s)."""
    # The true p sums to 1, so s = 1/K + Σ(pᵢ − 1/K)², and errors count only as far as p is from uniform.
    uniform = mpq(1, len(shares))
    least_s = most_s = uniform
    for low, high in shares:
        least_s += max(low - uniform, uniform - high, mpq(0)) ** 2
        most_s += max(high - uniform, uniform - low) ** 2
    least_b, most_b = match
    if most_b <= least_s or least_b > most_b:
        return None
    fewest = max(-((prior.concentration - (1 - most_b) / (most_b - least_s)) // 1), mpz(0))
    if least_b <= most_s:
        return fewest, None
    return fewest, ((1 - least_b) / (least_b - most_s) - prior.concentration) // 1


class _OutOfStepsError(Exception):
    pass


class _Search:
    """Tries one total number of observations after another, within a fixed budget of steps."""

    def __init__(self, shares: Sequence[Interval], match: Interval, prior: Prior) -> None:
        ends, self._whole = over_one_denominator([end for share in shares for end in share])
        self._outcomes = [
            (low, high, start * self._whole)
            for low, high, start in zip(ends[::2], ends[1::2], prior.numerators, strict=True)
        ]
        self._match, self._prior = match, prior
        self._prior_total = sum(prior.numerators)
        self._steps = FULL_SEARCH_TOTALS * (2 * len(shares) + 64)
        self.fits: list[list[mpz]] = []
        self.finished = False
        """Whether every total was searched to the end."""
        self.first_possible = mpz(0)
        """The first total that was not ruled out."""

    def run(self, totals: Iterator[int] | range, wanted: int) -> None:
        try:
            for total in totals:
                if not self.fits:
                    self.first_possible = mpz(total)
                for fit in self._fits(mpz(total)):
                    self.fits.append(fit)
                    if len(self.fits) == wanted:
                        return
        except _OutOfStepsError:
            return
        self.finished = True

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise _OutOfStepsError

    def _fits(self, observations: mpz) -> Iterator[list[mpz]]:
        unit = self._prior.denominator
        total, step = self._prior_total + unit * observations, unit * self._whole
        least_b, most_b = self._match
        # A b that is a fraction in lowest terms must have a denominator that divides A(A + 1).
        if least_b == most_b and total * (total + unit) % least_b.denominator:
            self._spend(1)
            return
        lows: list[mpz] = []
        highs: list[mpz] = []
        for low, high, start in self._outcomes:
            least, most = max(-((start - total * low) // step), mpz(0)), (total * high - start) // step
            if least > most:
                self._spend(len(lows) + 1)
                return
            lows.append(least)
            highs.append(most)
        self._spend(len(lows))
        # b = (Σα² + A)/(A(A + 1)) fixes a range for Σα².
        least_squares, most_squares = (end * total * (total + unit) - unit * total for end in self._match)
        for counts in self._vectors(lows, highs, observations):
            self._spend(len(counts))
            if least_squares <= sum(a * a for a in self._prior.posterior(counts)) <= most_squares:
                yield counts

    @staticmethod
    def _vectors(lows: list[mpz], highs: list[mpz], total: mpz) -> Iterator[list[mpz]]:
        """Every vector between lows and highs with the given total, in dictionary order."""
        room = [high - low for low, high in zip(lows, highs, strict=True)]
        room_from = [*accumulate(reversed(room), initial=mpz(0))][::-1]
        extra = [mpz(0)] * len(room)
        start, left = 0, total - sum(lows)
        if not 0 <= left <= room_from[0]:
            return
        while True:
            # Give each outcome from `start` on as little as the later ones can make up for.
            for index in range(start, len(room)):
                extra[index] = max(left - room_from[index + 1], mpz(0))
                left -= extra[index]
            yield [mpz(low + more) for low, more in zip(lows, extra, strict=True)]
            # Move one observation to the last outcome that has room and has some to take after it.
            for index in reversed(range(len(room))):
                if left and extra[index] < room[index]:
                    break
                left += extra[index]
            else:
                return
            extra[index] += 1
            start, left = index + 1, left - 1
