"""The running sum of a society. Tallies merge, in any order, to the same result."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from gmpy2 import mpq, mpz

from dirichlet_cli.society.engine.reading import Evidence
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.engine.sums import VectorSum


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
    __slots__ = ("capped", "carrier", "negative", "rounded", "skipped", "sums", "types", "unpinned")

    def __init__(self) -> None:
        self.sums = VectorSum()
        """Σw, then Σw·cᵢ for each outcome, where w is a type's mass or head count."""
        self.unpinned: list[tuple[int, str | None, mpq, Unpinned]] = []
        """The position, name and weight of each type whose counts are not known."""
        self.carrier: Carrier | None = None
        self.rounded = False
        self.types = self.capped = self.skipped = self.negative = 0

    def add(self, weight: mpq, evidence: Evidence, position: int, name: str | None) -> None:
        counts, divisor = evidence
        top, bottom = weight.numerator, weight.denominator * divisor
        self.sums.add(bottom, [top * divisor, *(top * count for count in counts)])
        self.carrier = Carrier(mpq(top * sum(counts), bottom), position, name).against(self.carrier)
        self.negative += min(counts) < 0
        self.types += 1

    def add_unpinned(self, weight: mpq, report: Unpinned, position: int, name: str | None) -> None:
        self._add_weight(weight, len(report.p))
        self.unpinned.append((position, name, weight, report))

    def skip(self, weight: mpq, outcomes: int) -> None:
        """Leave a type out with its share of the scale: it keeps its weight and brings no counts."""
        self._add_weight(weight, outcomes)
        self.skipped += 1

    def _add_weight(self, weight: mpq, outcomes: int) -> None:
        self.sums.add(weight.denominator, [weight.numerator, *[mpz(0)] * outcomes])
        self.types += 1

    def moved(self, order: Sequence[int], offset: int) -> "Tally":
        """With the outcomes in another order, and the positions shifted."""
        moved = copy(self)
        moved.sums = self.sums.reordered([0, *(index + 1 for index in order)])
        moved.unpinned = [
            (position + offset, name, weight, report.reordered(order))
            for position, name, weight, report in self.unpinned
        ]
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
        self.negative += other.negative
        return self
