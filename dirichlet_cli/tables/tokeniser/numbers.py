"""The number grammar on whole arrays of cells, for the numbers whose terms fit in 64 bits.

It reads a subset of what `rational.parse` reads, to the same values, and marks the rest unreadable.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dirichlet_cli.core.arrays import Array, Floats, Mask, Words, times
from dirichlet_cli.core.numbers import Stated
from dirichlet_cli.tables.tokeniser.cells import Bytes, Cells

MOST_DIGITS = 19
POWERS_OF_TEN = np.array([10**power for power in range(MOST_DIGITS + 1)], np.uint64)
FRACTION = -1
"""The `places` of a number that was written as a fraction."""

_MOST_PLACES = 300
_EXACT_PLACES = 22
"""Higher powers of ten are not doubles."""
_FLOAT_POWERS_OF_TEN = np.array([float(10**power) for power in range(_MOST_PLACES + 1)])
_EACH_BYTE = 0x0101010101010101


@dataclass(frozen=True)
class Numbers:
    """top / bottom for a fraction; top / 10^places for a decimal, whose bottom is 1."""

    top: Words
    bottom: Words
    places: Array
    readable: Mask

    def __getitem__(self, index: Any) -> "Numbers":
        return Numbers(self.top[index], self.bottom[index], self.places[index], self.readable[index])

    def flat(self) -> "Numbers":
        return Numbers(self.top.ravel(), self.bottom.ravel(), self.places.ravel(), self.readable.ravel())

    @property
    def is_decimal(self) -> Mask:
        return np.not_equal(self.places, FRACTION)

    def stated(self) -> list[Stated]:
        return [
            Stated(top, bottom) if places == FRACTION else Stated(top, 10**places, places)
            for top, bottom, places in zip(
                *(array.tolist() for array in (self.top, self.bottom, self.places)), strict=True
            )
        ]

    def wholes(self) -> tuple[Words, Mask]:
        """The values, and where they are whole, as 7 and 7.0 are."""
        if not self.places.any():
            return self.top, np.ones(self.top.shape, bool)
        values, rest = np.divmod(self.top, POWERS_OF_TEN.take(self.places, mode="clip"))
        return values, (rest == 0) & (self.places >= 0) & (self.places <= MOST_DIGITS)

    def floats(self) -> Floats:
        """Each within four units in the last place."""
        values: Array = self.top / self.bottom
        if self.places.max(initial=0) > 0:
            values /= _FLOAT_POWERS_OF_TEN.take(self.places, mode="clip")
        return values

    def nearest_floats(self) -> tuple[Floats, Mask]:
        """The nearest doubles, and where they are that: wherever the denominator is itself a double."""
        top = np.minimum(self.top, 10**MOST_DIGITS).astype(float)
        bottom = self.bottom * _FLOAT_POWERS_OF_TEN[: _EXACT_PLACES + 1].take(self.places, mode="clip")
        values = top / bottom
        if self.top.max(initial=0) >= 2**53:
            # The top was rounded too. Dekker's product gives the remainder of the division exactly.
            (a, b), (c, d), product = _halves(values), _halves(bottom), values * bottom
            error = a * c - product + a * d + b * c + b * d
            values += (top - product - error + (self.top - top.astype(np.uint64)).view(np.int64)) / bottom
        return values, (self.places <= _EXACT_PLACES) & (self.bottom < 2**53)

    def whole_bottoms(self) -> Array:
        """The whole denominators, as Python's integers if they must be."""
        powers = np.array([10**places for places in range(int(self.places.max(initial=0)) + 1)], object)
        return times(self.bottom, times(powers, 1).take(self.places, mode="clip"))

    def denominators(self) -> Words:
        """The whole denominator, or 0 where it does not fit in 64 bits."""
        if self.places.max(initial=0) <= 0:
            return self.bottom
        denominators: Array = (
            self.bottom * POWERS_OF_TEN.take(self.places, mode="clip") * (self.places <= MOST_DIGITS)
        )
        return denominators


def _halves(values: Array) -> tuple[Array, Array]:
    scaled = values * (2**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high


def read_numbers(cells: Cells, decimal_comma: bool) -> Numbers:
    text, starts, ends = cells.text, cells.starts.ravel(), cells.ends.ravel()
    head, after_head, readable = _digits(text, starts)
    mark = text.codes.take(after_head)
    is_fraction = mark == ord("/")
    has_point = mark == ord(".")
    if decimal_comma:
        has_point |= (mark == ord(",")) & (after_head < ends)
    tail_start = after_head + (is_fraction | has_point)
    tail, end, tail_fits = _digits(text, tail_start)
    readable &= tail_fits
    has_head = after_head > starts
    if is_fraction.all():
        top, bottom, places = head, tail, np.full(len(head), FRACTION, np.int16)
        readable &= has_head
    else:
        length = (end - tail_start) * has_point
        readable &= is_fraction | has_point | (end == after_head)
        top, fits = _appended(head, np.where(has_point, tail, 0), length)
        shift, end = _suffix(text, end, ends, ~is_fraction)
        places = length + shift
        readable &= fits & (has_head | (length > 0)) & (places >= 0) & (places <= _MOST_PLACES)
        bottom, places = (
            np.where(is_fraction, tail, 1),
            np.where(is_fraction, FRACTION, places).astype(np.int16),
        )
    readable &= (end == ends) & (bottom > 0)
    arrays: tuple[Array, ...] = top, np.maximum(bottom, 1), places, readable
    return Numbers(*(array.reshape(cells.starts.shape) for array in arrays))


def _suffix(text: Bytes, position: Array, ends: Array, is_decimal: Array) -> tuple[Array, Array]:
    """The places that an exponent or a percent sign adds, and where it ends."""
    shift = np.zeros(len(position), np.int64)
    some = np.flatnonzero((position < ends) & is_decimal)
    at = position[some]
    sign = text.codes.take(at + 1)
    first = at + 1 + ((sign == ord("-")) | (sign == ord("+")))
    power, after, _ = _digits(text, first)
    is_power = (text.codes.take(at) | 32 == ord("e")) & (after > first) & (after <= first + 3)
    is_percent = text.codes.take(at) == ord("%")
    shift[some] = is_power * np.where(sign == ord("-"), 1, -1) * power.astype(np.int64) + 2 * is_percent
    position[some] = np.where(is_power, after, at + is_percent)
    return shift, position


def _digits(text: Bytes, starts: Array) -> tuple[Array, Array, Array]:
    """The value of the run of up to 24 digits at each start, where it ends, and whether it fits."""
    value, length = _eight_digits(text.words[starts])
    ends = starts + length
    fits = np.ones(len(starts), bool)
    for _ in range(2):
        unfinished = length == 8
        count = np.count_nonzero(unfinished)
        if not count:
            break
        # A finished run has no more digits to give, so picking out the others only pays when they are few.
        some = np.flatnonzero(unfinished) if count < len(starts) // 2 else slice(None)
        more, length[some] = _eight_digits(text.words[ends[some]])
        value[some], still_fits = _appended(value[some], more, length[some])
        fits[some] &= still_fits
        ends[some] += length[some]
    return value, ends, fits


def _appended(value: Array, digits: Array, length: Array) -> tuple[Array, Array]:
    """value·10^length + digits, and whether that has at most 19 digits or is only `digits`."""
    fits = value < POWERS_OF_TEN[::-1].take(length, mode="clip")
    return value * POWERS_OF_TEN.take(length, mode="clip") + digits, fits


def _eight_digits(words: Array) -> tuple[Array, Array]:
    """The value and the number of the digits that each word starts with. Overwrites `words`."""
    words ^= ord("0") * _EACH_BYTE
    # Digits are now 0 to 9. Adding 118 sets the top bit of any other byte that did not have it.
    others = words + 118 * _EACH_BYTE
    others |= words
    others &= 128 * _EACH_BYTE
    # The bits below the first such bit: 8 for each digit and 7 more, or all 64.
    below = others - 1
    below &= np.invert(others, out=others)
    bits = np.bitwise_count(below) & 0xF8
    # Move the digits to the far end, then join neighbours into pairs, fours and eights.
    words <<= 64 - bits
    for width, mask in ((8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, None)):
        words *= (10 ** (width // 8) << width) + 1
        words >>= width
        if mask:
            words &= mask
    return words, bits >> 3
