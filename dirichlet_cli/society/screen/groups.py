"""Proved types, summed in numpy for each society and denominator."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.core.arrays import Array, magnitude, times
from dirichlet_cli.society.engine.tally import Carrier, Tally
from dirichlet_cli.tables.tokeniser.numbers import Numbers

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
        group, firsts = _grouped(self.keys)
        sums = self.sums
        if sums.dtype != object and magnitude(sums) * len(group) >= 2**63:
            sums = sums.astype(object)
        most = _reduced(np.maximum, self.carried, group, firsts)
        carriers = np.flatnonzero(self.carried == most.take(group))
        carried_in, positions = group.take(carriers), self.carrier_position.take(carriers)
        earliest, carrier = np.full(len(firsts), np.iinfo(np.int64).max), np.empty(len(firsts), np.int64)
        np.minimum.at(earliest, carried_in, positions)
        is_earliest = positions == earliest.take(carried_in)
        carrier[carried_in[is_earliest]] = carriers[is_earliest]
        return Groups(
            self.keys.take(firsts, axis=1),
            _summed(sums, group, len(firsts)),
            _summed(self.numbers, group, len(firsts)),
            _reduced(np.minimum, self.first, group, firsts),
            most,
            earliest,
            self.carrier_name.take(carrier),
            _summed(self.ties.take(carriers)[None], carried_in, len(firsts))[0],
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


def _grouped(keys: Array) -> tuple[Array, Array]:
    """Each column's group, and one column of each group."""
    # Sorting by a hash is quick, and a collision only leaves one group in two parts.
    varying = np.flatnonzero(keys.min(axis=1) < keys.max(axis=1))
    order = np.argsort((keys[varying] * _MIXERS[varying]).sum(axis=0))
    ordered = keys[varying].take(order, axis=1)
    is_start = np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(axis=0))
    group = np.empty(len(order), np.int64)
    group[order] = np.cumsum(is_start) - 1
    return group, order[is_start]


def _reduced(choose: np.ufunc, values: Array, group: Array, firsts: Array) -> Array:
    chosen = values.take(firsts)
    choose.at(chosen, group, values)
    return chosen


def _summed(values: Array, group: Array, count: int) -> Array:
    sums = np.zeros((len(values), count), values.dtype)
    if len(values) > len(group):
        np.add.at(sums.T, group, values.T)
    else:
        for total, row in zip(sums, values, strict=True):
            np.add.at(total, group, row)
    return sums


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
