"""How far a decimal may lie from the number that it stands for. docs/rounding.md has the rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import gmpy2
from gmpy2 import mpq, mpz

from dirichlet_cli.core.numbers import Stated, Whole, approximate, digit_count, nearest_whole

COARSEST_PLACES = 2
"""A writer that drops trailing zeros is taken to have rounded to at least these."""
PROGRAM_PLACES = 6
"""People rarely type this many places, and programs rarely print fewer. A float32 is good to as many."""
SINGLE_PLACES = 9
"""Up to this many places may have come from a float32."""
DOUBLE_PLACES = 13
"""What is left of a double after the arithmetic that made the report. The rest is noise."""

_FLOAT32 = gmpy2.ieee(32)

Interval = tuple[mpq, mpq]


class Shown(NamedTuple):
    """What the decimals of p, or those of b, show of their writer."""

    places: int = 0
    digits: int = 0
    """The most places, and the most significant digits, that carry information."""
    zeros: int = DOUBLE_PLACES
    """The fewest zeros between a decimal's point and its digits."""
    padded: int = 0
    """The most places of any decimal that keeps a trailing zero."""
    is_long: bool = False
    """Whether any has as many places as a program prints, noise apart."""

    @classmethod
    def by(cls, numbers: Iterable[Stated]) -> "Shown":
        each = [
            _shown_by(abs(mpz(number.numerator)), number.places)
            for number in numbers
            if number.places is not None
        ]
        if not each:
            return cls()
        places, digits, zeros, padded, is_long = zip(*each, strict=True)
        return cls(max(places), max(digits), min(zeros), max(padded), any(is_long))

    def joined(self, other: "Shown") -> "Shown":
        return Shown(
            max(self.places, other.places),
            max(self.digits, other.digits),
            min(self.zeros, other.zeros),
            max(self.padded, other.padded),
            self.is_long or other.is_long,
        )

    def trusted_places(self, other: "Shown") -> int:
        # Zeros are digits like any other, as far as the rest of the file shows that they are not padding.
        return max(self._proven_places, min(self.padded, other._proven_places), COARSEST_PLACES)

    @property
    def _proven_places(self) -> int:
        # With five significant digits, 0.012345 shows six places, but 0.51234 beside it is good to only five.
        return min(self.places, self.digits + self.zeros)


def _shown_by(units: Whole, places: int) -> Shown:
    """For the decimal units / 10^places."""
    # Python writes 1.0 although it drops trailing zeros.
    padded = places if places > 1 and units % 10 == 0 else 0
    kept, kept_places = _shortened(units, places, DOUBLE_PLACES)
    zeros = max(kept_places - digit_count(kept), 0) if kept else DOUBLE_PLACES
    is_long = max(kept_places, padded) >= PROGRAM_PLACES
    if kept_places <= SINGLE_PLACES or _is_float32(units, places, kept_places):
        kept, kept_places = _shortened(kept, kept_places, PROGRAM_PLACES)
    return Shown(kept_places, digit_count(kept) if kept else 0, zeros, padded, is_long)


def _shortened(units: Whole, places: int, most: int) -> tuple[Whole, int]:
    """Rounded to at most so many places, and without trailing zeros."""
    if places > most:
        units, places = nearest_whole(units, mpz(10) ** (places - most)), most
    while places and units % 10 == 0:
        units, places = units // 10, places - 1
    return units, places


def _is_float32(units: Whole, places: int, to_places: int) -> bool:
    value = mpq(units, mpz(10) ** places)
    return bool(value < 1 and abs(value - mpq(gmpy2.mpfr(value, 0, _FLOAT32))) <= _unit(to_places))


@cache
def _unit(places: int) -> mpq:
    return mpq(1, mpz(10) ** places)


def without_noise(number: Stated) -> Stated:
    """0.68 for the 0.6799999999999999 that a program makes of 1 − 0.32."""
    if number.places is None or number.places <= DOUBLE_PLACES:
        return number
    units, places = _shortened(number.numerator, number.places, DOUBLE_PLACES)
    return Stated(units, mpz(10) ** places, places)


@dataclass(frozen=True)
class Precision:
    """The decimals of p are good to within `p`, and those of b to within `b`. `intervals` has the rest."""

    p: mpq
    b: mpq
    rounded_to: int | None = None
    """The places that the user declared; None if they were told from the file's digits."""
    keeps_zeros: bool = False
    """Whether the file keeps trailing zeros, so that a shorter number is really shorter."""
    is_short: bool = False
    """Whether a person may have typed them all. Each report must then also be reachable as written."""

    @classmethod
    def declared(cls, places: int) -> "Precision":
        return cls(_unit(places) / 2, _unit(places) / 2, places)

    @classmethod
    def inferred(cls, p: Shown, b: Shown) -> "Precision":
        """A whole unit in the last trusted place, which allows for truncation."""
        return cls(
            _unit(p.trusted_places(b)),
            _unit(b.trusted_places(p)),
            keeps_zeros=bool(p.padded or b.padded),
            is_short=not (p.is_long or b.is_long),
        )

    def intervals(self, p: Sequence[Stated], b: Stated) -> tuple[list[Interval], Interval]:
        """What each number of a report may stand for."""
        errors, b_error = self._errors(p), self._error(b, self.b)
        # Whoever gives b as a fraction beside short decimals has rounded those or cut them off, and no more.
        below = mpq(1, 2) if self.is_short and b.places is None else 1
        shares = [_around(share.value, below * error, error) for share, error in zip(p, errors, strict=True)]
        return shares, _around(b.value, b_error, b_error)

    def may_sum_to_one(self, p: Sequence[Stated]) -> bool:
        if self.is_short:
            return bool(sum(without_noise(share).value for share in p) == 1)
        return bool(abs(sum((share.value for share in p), mpq(-1))) <= sum(self._errors(p)))

    def _errors(self, p: Sequence[Stated]) -> list[mpq]:
        errors = [self._error(share, self.p) for share in p]
        if self.rounded_to is None and errors[-1]:
            # The last p may be 1 less the others, and then has all their errors.
            errors[-1] = max(errors[-1], (len(p) - 1) * max(errors[:-1]))
        return errors

    def _error(self, number: Stated, usual: mpq) -> mpq:
        if number.places is None:
            return mpq(0)
        return max(usual, _unit(min(number.places, DOUBLE_PLACES))) if self.keeps_zeros else usual

    def loosest(self, other: "Precision | None") -> "Precision":
        return self if other is None else replace(self, p=max(self.p, other.p), b=max(self.b, other.b))

    def __str__(self) -> str:
        why = "from the digits that the file shows"
        if self.rounded_to is not None:
            why = f"by --rounded-to {self.rounded_to}"
        return f"decimals taken as good to ±{approximate(self.p)} in p and ±{approximate(self.b)} in b, {why}"


class Digits(NamedTuple):
    """What a file has shown so far."""

    p: Shown = Shown()
    b: Shown = Shown()

    def joined(self, other: "Digits") -> "Digits":
        return Digits(self.p.joined(other.p), self.b.joined(other.b))


BEFORE_ANY_DIGITS = Precision.inferred(*Digits())


def _around(value: mpq, below: mpq, above: mpq) -> Interval:
    return max(value - below, mpq(0)), min(value + above, mpq(1))
