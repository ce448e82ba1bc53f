"""Proved types, summed in numpy for each society and denominator."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.files.bulk.cells import Array
from dirichlet_cli.files.bulk.numbers import Numbers
from dirichlet_cli.society.block import magnitude, times
from dirichlet_cli.society.tally import Carrier, Tally

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 1], np.uint64)[:, None]


class Proved(NamedTuple):
    """Types whose counts the screen proved. The last axis of each array runs over them."""

    societies: Array
    weights: Numbers
    counts: Array
    divisors: Array
    positions: Array
    rounded: Array
    capped: Array

    def only(self, some: Array | slice) -> "Proved":
        arrays: list[Any] = [array[..., some] for array in self]
        return Proved(*arrays)


class Groups(NamedTuple):
    """The last axis of each array runs over the groups. A single type is a group too."""

    keys: Array
    """The society's number, the divisor of the counts, and the bottom and places of the weights."""
    sums: Array
    """As in a tally: Σw, then each Σw·cᵢ, over the denominator that the keys give."""
    numbers: Array
    """How many types there are, and how many are rounded, capped, or have a negative count."""
    first: Array
    carried: Array
    carrier_position: Array
    carrier_name: Array
    ties: Array

    @classmethod
    def of(cls, types: Proved) -> "Groups":
        """Each carrier's name is, for now, the number of its type."""
        societies, weights, counts, divisors, positions, rounded, capped = types
        ones = np.ones(len(positions), np.int64)
        return cls(
            np.array([societies, divisors, weights.bottom, np.maximum(weights.places, 0)], np.uint64),
            times(np.vstack((divisors, counts)), weights.top),
            np.array([ones, rounded, capped, counts.min(axis=0) < 0]),
            positions,
            times(counts.sum(axis=0), weights.top),
            positions,
            np.arange(len(ones)),
            ones,
        )

    @classmethod
    def joined(cls, parts: Sequence["Groups"]) -> "Groups":
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True))).collapsed()

    def collapsed(self) -> "Groups":
        # Sorting by a hash is quick, and a collision only leaves one group in two parts.
        order = np.argsort((self.keys * _MIXERS).sum(axis=0))
        keys = self.keys.take(order, axis=1)
        is_start = np.concatenate(([True], (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
        starts, group = np.flatnonzero(is_start), np.cumsum(is_start) - 1
        sums = self.sums.take(order, axis=1)
        if sums.dtype != object and magnitude(sums) * len(order) >= 2**63:
            sums = sums.astype(object)
        carried = self.carried.take(order)
        most = np.maximum.reduceat(carried, starts)
        carries = carried == most.take(group)
        positions = np.where(carries, self.carrier_position.take(order), np.iinfo(np.int64).max)
        earliest = np.minimum.reduceat(positions, starts)
        return Groups(
            keys.take(starts, axis=1),
            np.add.reduceat(sums, starts, axis=1),
            np.add.reduceat(self.numbers.take(order, axis=1), starts, axis=1),
            np.minimum.reduceat(self.first.take(order), starts),
            most,
            earliest,
            self.carrier_name.take(order[positions == earliest.take(group)]),
            np.add.reduceat(self.ties.take(order) * carries, starts),
        )

    def tallies(self) -> Iterator[tuple[int, int, bool, Tally]]:
        """Each group's society, first position, whether its weights are decimals, and tally."""
        for (society, divisor, bottom, places), sums, numbers, first, carried, *carrier in zip(
            *(array.T.tolist() for array in self), strict=True
        ):
            tally, denominator = Tally(), divisor * bottom * 10**places
            tally.sums.add(denominator, sums)
            tally.types, rounded, tally.capped, tally.negative = numbers
            tally.rounded, tally.carrier = rounded > 0, Carrier(mpq(carried, denominator), *carrier)
            yield society, first, places > 0, tally


class GroupSum:
    """Collects groups, and collapses them often enough that memory follows the distinct ones."""

    def __init__(self) -> None:
        self._parts: list[Groups] = []
        self._waiting = self._kept = 0

    def add(self, groups: Groups) -> None:
        self._parts.append(groups)
        self._waiting += groups.sums.size + 1000
        if self._waiting > max(4 * self._kept, 1 << 19):
            self._parts = [Groups.joined(self._parts)]
            self._waiting = self._kept = self._parts[0].sums.size

    def tallies(self) -> Iterator[tuple[int, int, bool, Tally]]:
        return Groups.joined(self._parts).tallies()
