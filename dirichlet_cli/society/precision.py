"""How far a rounded decimal may lie from the number that it stands for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from gmpy2 import mpq

from dirichlet_cli.rational import Stated, approximate, digit_count

MACHINE_PLACES = 6
"""People rarely type this many decimal places, and programs rarely print fewer."""
_SINGLE_DIGITS = 9
"""Up to this many digits may have come from single precision, which is good to about 6 places."""
_DOUBLE_PLACES = 13
"""What is left of a double after the arithmetic that made the report."""


class Shown(NamedTuple):
    """The most decimal places and significant digits that any decimal of a column shows."""

    places: int = 0
    digits: int = 0
    zeros: int = MACHINE_PLACES
    """The fewest zeros between a decimal's point and its digits. It counts only where those are few."""

    @classmethod
    def by(cls, numbers: Iterable[Stated]) -> "Shown":
        decimals = [(number.places, abs(number.numerator)) for number in numbers if number.places is not None]
        if not decimals:
            return cls()
        places, numerators = zip(*decimals, strict=True)
        digits = digit_count(max(numerators))
        if digits >= MACHINE_PLACES:
            return cls(max(places), digits)
        zeros = (shown - len(str(numerator)) for shown, numerator in decimals if numerator)
        return cls(max(places), digits, max(min(zeros, default=MACHINE_PLACES), 0))

    def joined(self, other: "Shown") -> "Shown":
        return Shown(
            max(self.places, other.places), max(self.digits, other.digits), min(self.zeros, other.zeros)
        )

    @property
    def trusted_places(self) -> int:
        if self.digits > _SINGLE_DIGITS:
            return min(self.digits, _DOUBLE_PLACES)
        # With five significant digits, 0.012345 shows six places, but 0.51234 beside it is good to only five.
        return min(self.places, self.digits + self.zeros, MACHINE_PLACES)


@dataclass(frozen=True)
class Precision:
    """Each decimal of p lies within `p` of the truth, and each decimal of b within `b`."""

    p: mpq
    b: mpq
    rounded_to: int | None = None
    """The places that the user declared; None if they were told from the file's digits."""

    @classmethod
    def declared(cls, places: int) -> "Precision":
        half_a_unit = mpq(1, 2) / mpq(10) ** places
        return cls(half_a_unit, half_a_unit, places)

    @classmethod
    def inferred(cls, p: Shown, b: Shown) -> "Precision | None":
        """A whole unit in the last trusted place, which allows for truncation. None for short decimals."""
        if max(p.places, b.places) < MACHINE_PLACES:
            return None
        return cls(mpq(1, 10**p.trusted_places), mpq(1, 10**b.trusted_places))

    def loosest(self, other: "Precision | None") -> "Precision":
        return self if other is None else replace(self, p=max(self.p, other.p), b=max(self.b, other.b))

    def __str__(self) -> str:
        why = "from the digits that the file shows"
        if self.rounded_to is not None:
            why = f"by --rounded-to {self.rounded_to}"
        return f"decimals taken as good to ±{approximate(self.p)} in p and ±{approximate(self.b)} in b, {why}"


def has_decimals(numbers: Iterable[Stated]) -> bool:
    return any(number.places is not None for number in numbers)
