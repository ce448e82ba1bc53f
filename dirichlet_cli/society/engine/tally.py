"""From the types' counts to the aggregate: β = α₀ + H·Σ μₜcₜ and q = β / Σβᵢ.

The sum is kept in a tally. Tallies merge, in any order, to the same result.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from math import gcd
from operator import add
from typing import NamedTuple

import gmpy2
from gmpy2 import mpq, mpz

from dirichlet_cli.core.errors import UnreachableError
from dirichlet_cli.core.numbers import Exact, Whole, brief
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.recovery import Evidence, Prior
from dirichlet_cli.society.engine.rounding import Unpinned

_SHORT = 2**128

Vector = tuple[Whole, Sequence[Whole]]
"""A denominator, and the numerators over it."""


class VectorSum:
    """Adding fractions in a row is quadratic when their denominators differ. So this adds integer
    numerators for each denominator, and joins the groups in a balanced tree when the total is wanted."""

    __slots__ = ("_groups",)

    def __init__(self) -> None:
        self._groups: dict[Whole, Sequence[Whole]] = {}

    def add(self, denominator: Whole, numerators: Sequence[Whole]) -> None:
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


def total_of(values: Iterable[Exact]) -> mpq:
    running = VectorSum()
    for value in values:
        running.add(value.denominator, [value.numerator])
    denominator, (numerator,) = running.total()
    return mpq(numerator, denominator)


def _joined(left: Vector, right: Vector) -> Vector:
    common = gmpy2.gcd(left[0], right[0])
    to_left, to_right = right[0] // common, left[0] // common
    return left[0] * to_left, [a * to_left + b * to_right for a, b in zip(left[1], right[1], strict=True)]


class Entry(NamedTuple):
    """A type and what it has seen."""

    position: int
    name: str | None
    weight: mpq
    evidence: Evidence | Unpinned

    def moved(self, order: Sequence[int], offset: int) -> "Entry":
        return self._replace(position=self.position + offset, evidence=self.evidence.reordered(order))


class Carrier(NamedTuple):
    """The type with the most evidence, by weight times observations; the first of them if several tie."""

    evidence: mpq
    position: int
    name: str | None
    ties: int = 1

    def against(self, other: "Carrier | None") -> "Carrier":
        if other is None or self.evidence > other.evidence:
            return self
        if self.evidence < other.evidence:
            return other
        return (self if self.position < other.position else other)._replace(ties=self.ties + other.ties)


class Tally:
    __slots__ = ("capped", "carrier", "negative", "rounded", "skipped", "stated", "sums", "types", "unpinned")

    def __init__(self) -> None:
        self.sums = VectorSum()
        """Σw, then Σw·cᵢ for each outcome, where w is a type's mass or head count."""
        self.unpinned: list[Entry] = []
        self.carrier: Carrier | None = None
        self.rounded = False
        self.skipped: list[tuple[int, str | None]] = []
        """Their positions and names."""
        self.types = self.capped = self.stated = self.negative = 0

    def add(self, entry: Entry) -> None:
        position, name, weight, evidence = entry
        if isinstance(evidence, Unpinned):
            self._add_weight(weight, len(evidence.p))
            self.unpinned.append(entry)
            return
        counts, divisor = evidence
        top, bottom = weight.numerator, weight.denominator * divisor
        self.sums.add(bottom, [top * divisor, *(top * count for count in counts)])
        self.carrier = Carrier(mpq(top * sum(counts), bottom), position, name).against(self.carrier)
        self.negative += min(counts) < 0
        self.types += 1

    def skip(self, position: int, name: str | None, weight: mpq, outcomes: int) -> None:
        """Leave a type out with its share of the scale: it keeps its weight and brings no counts."""
        self._add_weight(weight, outcomes)
        self.skipped.append((position, name))

    def name_only_type(self, name: str) -> None:
        self.unpinned = [entry._replace(name=name) for entry in self.unpinned]
        self.skipped = [(position, name) for position, _ in self.skipped]
        self.carrier = self.carrier and self.carrier._replace(name=name)

    def _add_weight(self, weight: mpq, outcomes: int) -> None:
        self.sums.add(weight.denominator, [weight.numerator, *[mpz(0)] * outcomes])
        self.types += 1

    def moved(self, order: Sequence[int], offset: int) -> "Tally":
        """With the outcomes in another order, and the positions shifted."""
        moved = copy(self)
        moved.sums = self.sums.reordered([0, *(index + 1 for index in order)])
        moved.unpinned = [entry.moved(order, offset) for entry in self.unpinned]
        moved.skipped = [(position + offset, name) for position, name in self.skipped]
        moved.carrier = self.carrier and self.carrier._replace(position=self.carrier.position + offset)
        return moved

    def merged(self, other: "Tally") -> "Tally":
        """One of the two, which now holds both."""
        if not self.types:
            return other
        self.sums.merge(other.sums)
        self.unpinned += other.unpinned
        self.carrier = other.carrier.against(self.carrier) if other.carrier else self.carrier
        self.rounded |= other.rounded
        self.types += other.types
        self.capped += other.capped
        self.skipped += other.skipped
        self.stated += other.stated
        self.negative += other.negative
        return self


class Ratios:
    """Numerators over one denominator. Short ones stay Python's integers, which cost less than mpq."""

    __slots__ = ("_denominator", "_is_short", "_numerators", "_values")

    def __init__(self, numerators: Sequence[Whole], denominator: Whole, is_short: bool) -> None:
        self._numerators, self._denominator, self._is_short = numerators, denominator, is_short
        self._values: tuple[mpq, ...] = ()

    def __repr__(self) -> str:
        return f"({', '.join(self.texts())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratios) and self.values == other.values

    @property
    def values(self) -> tuple[mpq, ...]:
        self._values = self._values or tuple([mpq(each, self._denominator) for each in self._numerators])
        return self._values

    @property
    def total(self) -> mpq:
        return mpq(sum(self._numerators), self._denominator)

    def texts(self) -> list[str]:
        """In lowest terms."""
        if not self._is_short:
            return list(map(str, self.values))
        bottom = self._denominator
        return [
            str(top // common)
            if (common := gcd(top, bottom)) == bottom
            else f"{top // common}/{bottom // common}"
            for top in self._numerators
        ]

    def floats(self) -> list[float]:
        """The nearest doubles, which is what dividing Python's integers gives."""
        bottom = int(self._denominator)
        return [int(top) / bottom for top in self._numerators]


def pooled_posterior(
    prior: Prior, scale: mpq, weight: Whole, evidence: Sequence[Whole], outcomes: Sequence[str]
) -> tuple[Ratios, Ratios]:
    """β and q, from Σw and each Σw·cᵢ over any one denominator."""
    # μ = w/Σw, so that denominator cancels, and nothing is reduced until the end.
    for_prior: Whole = scale.denominator * weight
    for_counts: Whole = scale.numerator * prior.denominator
    denominator: Whole = for_prior * prior.denominator
    starts: Sequence[Whole] = prior.numerators
    if is_short := max(denominator, for_counts, max(evidence), max(prior.integers)) < _SHORT:
        for_prior, for_counts, denominator = int(for_prior), int(for_counts), int(denominator)
        starts, evidence = prior.integers, list(map(int, evidence))
    beta = [for_prior * start + for_counts * count for start, count in zip(starts, evidence, strict=True)]
    if (least := min(beta)) <= 0:
        raise UnreachableError(
            f"the reports leave {quoted(outcomes[beta.index(least)])} a pooled count of "
            f"{brief(mpq(least, denominator))}, prior included, and it must be positive",
            "the agents are less sure than the prior allows: use a smaller prior, or give n in place of b",
        )
    return Ratios(beta, denominator, is_short), Ratios(beta, sum(beta), is_short)
