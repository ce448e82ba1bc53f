"""Exact sums of many rational vectors, in time near the length of the answer."""

from collections.abc import Iterable, Sequence
from operator import add

from gmpy2 import gcd, mpq, mpz

Vector = tuple[mpz, Sequence[mpz]]
"""A denominator, and the numerators over it."""


class VectorSum:
    """Adding fractions in a row is quadratic when their denominators differ. So this adds integer
    numerators for each denominator, and joins the groups in a balanced tree when the total is wanted."""

    __slots__ = ("_groups",)

    def __init__(self) -> None:
        self._groups: dict[mpz, Sequence[mpz]] = {}

    def add(self, denominator: mpz, numerators: Sequence[mpz]) -> None:
        earlier = self._groups.get(denominator)
        self._groups[denominator] = numerators if earlier is None else list(map(add, earlier, numerators))

    def merge(self, other: "VectorSum") -> None:
        for group in other._groups.items():
            self.add(*group)

    def reordered(self, order: Sequence[int]) -> "VectorSum":
        result = VectorSum()
        result._groups = {key: [values[index] for index in order] for key, values in self._groups.items()}
        return result

    def total(self) -> Vector:
        level: list[Vector] = [*self._groups.items()]
        while len(level) > 1:
            odd_one = level[-1:] if len(level) % 2 else []
            level = [*map(_joined, level[::2], level[1::2]), *odd_one]
        return level[0]


def total_of(values: Iterable[mpq]) -> mpq:
    running = VectorSum()
    for value in values:
        running.add(value.denominator, [value.numerator])
    denominator, (numerator,) = running.total()
    return mpq(numerator, denominator)


def _joined(left: Vector, right: Vector) -> Vector:
    common = gcd(left[0], right[0])
    to_left, to_right = right[0] // common, left[0] // common
    return left[0] * to_left, [a * to_left + b * to_right for a, b in zip(left[1], right[1], strict=True)]
