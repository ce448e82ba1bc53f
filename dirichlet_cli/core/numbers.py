"""The number grammar, and numbers as people read them. No number passes through a float on its way in."""

import numbers
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor, log10
from typing import Literal, TypeAlias

from gmpy2 import mpfr, mpq, mpz

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted

_FRACTION = re.compile(r"([+-]?)([0-9]++) *+/ *+([0-9]++)")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*+)(?:\.([0-9]*+))?(?:[eE]([+-]?)([0-9]++))?\s*+(%?)")
_MONTH = r"(?i:[^\W\d]{3,4}|(?:jan|feb|mar|apr|aug|sep|oct|nov|dec)[a-z]+)"
_DATE = rf"\d\d?[-./ ]+{_MONTH}\.?([-./ ]+\d+)?|{_MONTH}[-./ ]+\d\d+|\d+([-./])\d\d?\2\d*([ T][\d:]+)?"
_FORMS = "write it like 3, 2/7, 0.25, 2.5e-3 or 25%"

SUM_TOLERANCE = mpq(1, 50)
"""A distribution that a person simply stated is rescaled if its sum is this near 1."""
_LARGEST_DOUBLE = mpq(10**308)

Whole: TypeAlias = mpz | int
"""Short numbers stay Python's integers where that is faster."""
Exact: TypeAlias = mpq | Whole


class Stated:
    """An exact number that remembers how it was written.

    `places` is None for a fraction. For a decimal it counts the places shown, which is what tells how
    it may have been rounded. The terms are not reduced: with long numbers that would cost more than
    all the rest of the work.
    """

    __slots__ = ("denominator", "numerator", "places")

    def __init__(self, numerator: Whole, denominator: Whole, places: int | None = None) -> None:
        self.numerator = numerator
        self.denominator = denominator
        self.places = places

    @property
    def value(self) -> mpq:
        return mpq(self.numerator, self.denominator)

    def __eq__(self, other: object) -> bool:
        return bool(self.value == (other.value if isinstance(other, Stated) else other))

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        if self.places is None:
            return f"{self.numerator}/{self.denominator}"
        digits = str(abs(self.numerator)).zfill(self.places + 1)
        point = len(digits) - self.places
        return f"{'-' if self.numerator < 0 else ''}{digits[:point]}.{digits[point:]}".removesuffix(".")

    def __repr__(self) -> str:
        return f"Stated('{self}')"


Number: TypeAlias = int | float | str | Fraction | Decimal | mpz | mpq | Stated
"""What a Python caller may give for one."""


def has_decimals(numbers: Iterable[Stated]) -> bool:
    return any(number.places is not None for number in numbers)


def parse(text: str) -> Stated:
    """Read `3`, `2/7`, `0.25`, `2.5e-3` or `25%`."""
    # The plain fraction comes first because bytes.isdigit is several times as fast as a pattern.
    top, _, bottom = text.encode(errors="replace").partition(b"/")
    if top.isdigit() and bottom.isdigit():
        return _fraction(text, _integer(top), _integer(bottom))
    text = text.strip()
    if found := _DECIMAL.fullmatch(text):
        return _decimal(text, *found.groups(""))
    if found := _FRACTION.fullmatch(text):
        return _fraction(text, _integer(found[2], found[1]), _integer(found[3]))
    raise _not_a_number(text)


def _integer(digits: str | bytes, sign: str = "") -> mpz:
    if len(digits) > limits.DIGITS:
        raise InputError(
            f"a number has {len(digits):,} digits, and the limit is {limits.DIGITS:,}", "shorten the number"
        )
    return -mpz(digits) if sign == "-" else mpz(digits)


def _fraction(text: str, numerator: mpz, denominator: mpz) -> Stated:
    if not denominator:
        raise InputError(f"{quoted(text)} divides by zero", "give the fraction a positive denominator")
    return Stated(numerator, denominator)


def _decimal(
    text: str, sign: str, whole: str, decimals: str, power_sign: str, power: str, percent: str
) -> Stated:
    exponent = int(_integer(power, power_sign)) if power else 0
    if abs(exponent) > limits.EXPONENT:
        raise InputError(
            f"the exponent of {quoted(text)} is past the limit of ±{limits.EXPONENT:,}",
            "use a smaller exponent",
        )
    numerator = _integer(whole + decimals, sign)
    places = len(decimals) - exponent + 2 * len(percent)
    if places < 0:
        return Stated(numerator * mpz(10) ** -places, mpz(1), 0)
    return Stated(numerator, mpz(10) ** places, places)


def _not_a_number(text: str) -> InputError:
    if not text:
        return InputError("the number is missing", _FORMS)
    if len(text) < 30 and re.fullmatch(_DATE, text):
        return InputError(
            f"{quoted(text)} is a date: a spreadsheet turns a fraction such as 1/3 into one",
            "format the column as text, then enter the fractions again",
        )
    return InputError(f"{quoted(text)} is not a number", _FORMS)


def is_number(text: str) -> bool:
    return bool(_DECIMAL.fullmatch(text) or _FRACTION.fullmatch(text))


def stated(given: object) -> Stated:
    """A number of a report, from text or from Python. A float counts as the decimal that it prints as."""
    if isinstance(given, str):
        return parse(given)
    if isinstance(given, Stated):
        return given
    if isinstance(given, numbers.Rational) and not isinstance(given, bool):
        places = 0 if isinstance(given, numbers.Integral) else None
        return Stated(mpz(int(given.numerator)), mpz(int(given.denominator)), places)
    if isinstance(given, numbers.Real | Decimal) and not isinstance(given, bool):
        return parse(str(given))
    if given is None:
        raise _not_a_number("")
    kind = {bool: "true or false", list: "a list", dict: "an object"}.get(type(given), type(given).__name__)
    raise InputError(f"expected a number, not {kind}", _FORMS)


def exact(given: object) -> mpq:
    """A number that is used as written, so a float must be the very decimal that it prints as."""
    value = stated(given).value
    if not isinstance(given, str | Stated | numbers.Rational | Decimal) and value != mpq(float(str(given))):
        raise InputError(f"the float {given} is not exact", f'pass a Fraction, or a string such as "{given}"')
    return value


def positive(given: object) -> mpq:
    value = exact(given)
    if value <= 0:
        raise InputError(f"{brief(value)} is not positive", "give a number above 0")
    return value


def stated_positive(given: object) -> Stated:
    number = stated(given)
    if number.numerator <= 0:
        positive(number)
    return number


def whole(given: object) -> mpz:
    value = exact(given)
    if value < 0 or value.denominator != 1:
        raise InputError(f"{brief(value)} is not a count", "give a whole number, 0 or more")
    return value.numerator


def digit_count(integer: Whole) -> int:
    estimate = int(mpz(integer).num_digits())  # GMP's figure may be one too many
    return estimate - 1 if estimate > 1 and abs(mpz(integer)) < mpz(10) ** (estimate - 1) else estimate


def approximate(value: Exact, digits: int = 6) -> str:
    """A short decimal for people to read, at any magnitude."""
    return f"{mpfr(value, 4 * digits + 64):.{digits}g}".replace(".0e", "e").removesuffix(".0")


def nearest_whole(numerator: Whole, denominator: Whole) -> Whole:
    """Halves go to the even neighbour."""
    quotient, remainder = divmod(2 * numerator + denominator, 2 * denominator)
    return quotient - 1 if not remainder and quotient % 2 else quotient


def significant(numerator: Whole, denominator: Whole, digits: int) -> str:
    """The ratio, correctly rounded to so many significant digits."""
    if not numerator:
        return "0"
    size, ten = abs(mpz(numerator)), mpz(10)
    # Start from an exponent that is surely not too large, and raise it until the digits fit.
    exponent = floor(log10(int(size)) - log10(int(denominator)) - 1e-3)
    while True:
        shift = digits - 1 - exponent
        rounded = (
            nearest_whole(size * ten**shift, denominator)
            if shift >= 0
            else nearest_whole(size, denominator * ten**-shift)
        )
        text = str(rounded)
        if len(text) == digits:
            break
        exponent += max(len(text) - digits - (text.rstrip("0") == "1"), 1)
    sign = "-" if numerator < 0 else ""
    if -7 < exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{text}"
    point, power = (exponent + 1, "") if 0 <= exponent < digits else (1, f"e{exponent:+d}")
    return f"{sign}{text[:point]}.{text[point:]}".removesuffix(".") + power


def decimal_text(number: Decimal) -> str:
    """With all its digits, in the form that `significant` writes."""
    return str(number).lower().replace("infinity", "inf")


def to_places(value: mpq, places: int) -> Stated:
    unit = mpz(10) ** places
    return Stated(nearest_whole(value.numerator * unit, value.denominator), unit, places)


def brief(number: Exact | Stated, width: int = 40) -> str:
    """The number in full if it is short, else its size and how many digits it has."""
    if number.numerator.bit_length() + number.denominator.bit_length() < 8 * width:
        text = str(number)
        if len(text) <= width:
            return text
    size = approximate(mpq(number.numerator, number.denominator))
    terms = [number.numerator] if number.denominator == 1 else [number.numerator, number.denominator]
    return f"≈{size} ({'/'.join(f'{digit_count(term):,}' for term in terms)} digits)"


def as_decimal(value: mpq, places: int = 6, rounding: Literal["nearest", "down", "up"] = "nearest") -> str:
    """A probability to fixed places. A bound is rounded outward."""
    scaled = value * 10**places
    if rounding == "nearest" and 0 < scaled < 100:
        return approximate(value, 3)
    units = int(
        round(scaled) if rounding == "nearest" else floor(scaled) if rounding == "down" else ceil(scaled)
    )
    return f"{units // 10**places}.{units % 10**places:0{places}}"


def as_amount(value: Exact) -> str:
    """A quantity for reading, not for computing with."""
    if value.denominator == 1 and -(10**15) < value < 10**15:
        return f"{int(value):,}"
    return brief(value) if value.denominator < 100 and -1000 < value < 1000 else f"≈{approximate(value)}"


def as_percent(share: mpq | None) -> str:
    if share is None:
        return ""
    return "100%" if abs(share) == 1 else f"{approximate(100 * share, 3)}%"


def to_float(value: mpq) -> float:
    """For figures, where the largest double may stand for anything larger."""
    return float(min(value, _LARGEST_DOUBLE))
