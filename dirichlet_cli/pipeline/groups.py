"""Proved types, summed in numpy for each society and weight denominator."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.files.bulk.cells import Array
from dirichlet_cli.files.bulk.numbers import Numbers
from dirichlet_cli.society.tally import Carrier, Tally

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 1], np.uint64)[:, None]


class Groups(NamedTuple):
    """The last axis of each array runs over the groups. A single type is a group too."""

    keys: Array
    """The society's number, and the bottom and places of the weights."""
    sums: Array
    """As in a tally: Σw, then each Σw·cᵢ, over the weights' denominator."""
    types: Array
    rounded: Array
    first: Array
    carried: Array
    carrier_position: Array
    carrier_name: Array
    ties: Array

    @classmethod
    def of(
        cls, societies: Array, weights: Numbers, counts: Array, positions: Array, rounded: Array
    ) -> "Groups":
        """Each carrier's name is, for now, the number of its type."""
        observations, tops = counts.sum(axis=0), weights.top
        if int(tops.max()) * int(observations.max()) >= 2**64:
            tops = tops.astype(object)
        sums = np.empty((len(counts) + 1, len(tops)), tops.dtype)
        sums[0] = tops
        np.multiply(counts, tops, out=sums[1:])
        keys = np.array([societies, weights.bottom, np.maximum(weights.places, 0)], np.uint64)
        ones = np.ones(len(tops), np.int64)
        return cls(
            keys, sums, ones, rounded, positions, tops * observations, positions, np.arange(len(tops)), ones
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
        if sums.dtype != object and int(sums.max()) * len(order) >= 2**64:
            sums = sums.astype(object)
        carried = self.carried.take(order)
        most = np.maximum.reduceat(carried, starts)
        carries = carried == most.take(group)
        positions = np.where(carries, self.carrier_position.take(order), np.iinfo(np.int64).max)
        earliest = np.minimum.reduceat(positions, starts)
        return Groups(
            keys.take(starts, axis=1),
            np.add.reduceat(sums, starts, axis=1),
            np.add.reduceat(self.types.take(order), starts),
            np.logical_or.reduceat(self.rounded.take(order), starts),
            np.minimum.reduceat(self.first.take(order), starts),
            most,
            earliest,
            self.carrier_name.take(order[positions == earliest.take(group)]),
            np.add.reduceat(self.ties.take(order) * carries, starts),
        )

    def tallies(self) -> Iterator[tuple[int, int, bool, Tally]]:
        """Each group's society, first position, whether its weights are decimals, and tally."""
        for (society, bottom, places), sums, types, rounded, first, carried, *carrier in zip(
            *(array.T.tolist() for array in self), strict=True
        ):
            tally, denominator = Tally(), bottom * 10**places
            tally.sums.add(denominator, sums)
            tally.types, tally.rounded, tally.carrier = (
                types,
                rounded,
                Carrier(mpq(carried, denominator), *carrier),
            )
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
