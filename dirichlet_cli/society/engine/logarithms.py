"""Numbers of the form r + Σ wᵢ·ln(nᵢ) / d, with certified signs and correctly rounded digits."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import gmpy2
from gmpy2 import mpq, mpz

from dirichlet_cli.core.numbers import Whole, significant
from dirichlet_cli.society.engine.tally import total_of

Enclosure = tuple[Whole, Whole, Whole]
"""low, high and a denominator for both."""

_FIRST_BITS = 128
_GUARD_BITS = 40
"""A logarithm is below 2²⁴ for any integer that dagg reads, so these leave errors under 2⁻¹⁶ of a unit."""


@lru_cache(maxsize=1 << 16)
def _floor_log(number: Whole, bits: int) -> mpz:
    """An L with L ≤ 2^bits · ln(number) < L + 2. Every step rounds down."""
    down = _rounding_down(bits + _GUARD_BITS)
    top, bottom = down.log(gmpy2.mpfr(number, down.precision, down)).as_integer_ratio()
    return (top << bits) // bottom


@lru_cache
def _rounding_down(precision: int) -> gmpy2.context:
    return gmpy2.context(precision=precision, round=gmpy2.RoundDown)


class LogSum(NamedTuple):
    """rational + Σ weight·ln(integer) / divisor.

    The logarithms must not cancel to 0: give no terms then. A sum that remains is the logarithm of an
    algebraic number other than 1, and so irrational (Lindemann), which is why refining always ends.
    """

    rational: mpq
    terms: Sequence[tuple[Whole, Whole]] = ()
    divisor: Whole = 1

    def affine(self, factor: mpq, shift: mpq) -> "LogSum":
        terms = [(weight * factor.numerator, integer) for weight, integer in self.terms]
        return LogSum(shift + factor * self.rational, terms, self.divisor * factor.denominator)

    def enclosed(self, bits: int) -> Enclosure:
        centre = spread = mpz(0)
        for weight, integer in self.terms:
            centre += weight * (_floor_log(integer, bits) + 1)
            spread += weight if weight > 0 else -weight
        unit, top, bottom = self.divisor << bits, self.rational.numerator, self.rational.denominator
        centre, spread = centre * bottom + top * unit, spread * bottom
        return centre - spread, centre + spread, unit * bottom

    def estimate(self) -> gmpy2.mpfr:
        """Good to 15 digits at any magnitude. Its sign is certain, and it is 0 only if the number is."""
        bits = _FIRST_BITS
        while True:
            low, high, denominator = self.enclosed(bits)
            if (high - low) << 52 <= abs(mpz(low)):
                return gmpy2.mpfr(low) / denominator
            bits *= 2

    def rounded(self, digits: int) -> Decimal:
        return correctly_rounded(self.enclosed, digits)


def correctly_rounded(enclose: Callable[[int], Enclosure], digits: int) -> Decimal:
    bits = max(_FIRST_BITS, 4 * digits + 32)
    while True:
        low, high, denominator = enclose(bits)
        text = significant(low, denominator, digits)
        if low == high or text == significant(high, denominator, digits):
            return Decimal(text)
        bits *= 2


def weighted_total(parts: Sequence[tuple[mpq, LogSum]], digits: int) -> Decimal:
    """Σ weight·part, correctly rounded. The parts' logarithms must not cancel one another."""
    rational = total_of(weight * part.rational for weight, part in parts)
    logarithms = [
        part._replace(rational=mpq(0)).affine(weight, mpq(0)) for weight, part in parts if part.terms
    ]

    def enclose(bits: int) -> Enclosure:
        # Each part goes to fixed point on its own: a common denominator of all would be far longer.
        least = most = mpz(0)
        for part in logarithms:
            low, high, denominator = part.enclosed(bits)
            least, most = least + (low << bits) // denominator, most - (-high << bits) // denominator
        top, bottom = rational.numerator << bits, rational.denominator
        return least * bottom + top, most * bottom + top, bottom << bits

    return correctly_rounded(enclose, digits)
