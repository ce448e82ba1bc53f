"""Many types at once, as arrays of machine words. The last axis of each array runs over the types."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from gmpy2 import mpq, mpz

from dirichlet_cli.core.arrays import Array, Integers, Mask, Words, times
from dirichlet_cli.society.engine.recovery import Evidence, Prior
from dirichlet_cli.society.engine.tally import Entry

MOST = 2**31
"""α is taken only if its numerators sum to less than this, so that their squares fit in 64 bits."""
_CELLS = 1 << 16
"""Enough to repay numpy's calls, and few enough to stay in the processor's cache."""


@dataclass(frozen=True)
class Block:
    positions: Integers
    names: Array
    tops: Array
    bottoms: Array
    """Each weight is top/bottom. These two hold Python's integers where they must."""
    counts: Integers
    divisors: Integers
    """As in `Evidence`."""

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        fields = zip(*(vars(block).values() for block in blocks), strict=True)
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in fields))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, some: Array | slice) -> "Block":
        return Block(*(array[..., some] for array in vars(self).values()))

    def pieces(self) -> Iterable["Block"]:
        step = _CELLS // (len(self.counts) + 1) + 1
        if 0 < len(self) <= step:
            return [self]
        return (self[start : start + step] for start in range(0, len(self), step))

    def entries(self) -> Iterator[Entry]:
        for piece in self.pieces():
            rows = zip(*(array.T.tolist() for array in vars(piece).values()), strict=True)
            for position, name, top, bottom, counts, divisor in rows:
                yield Entry(position, name, mpq(top, bottom), Evidence(list(map(mpz, counts)), divisor))

    def scaled(self, factor: mpq) -> "Block":
        return replace(
            self,
            tops=times(self.tops, int(factor.numerator)),
            bottoms=times(self.bottoms, int(factor.denominator)),
        )


class WordPrior:
    """A prior, for the formula from counts to reports on whole arrays."""

    def __init__(self, prior: Prior) -> None:
        self.unit = int(prior.denominator)
        self.numerators = np.array([int(numerator) for numerator in prior.numerators], np.uint64)[:, None]
        self._most_observations = (MOST - 1 - int(sum(prior.numerators))) // self.unit

    @staticmethod
    def can_take(prior: Prior) -> bool:
        return bool(sum(prior.numerators) + prior.denominator < MOST)

    def fits(self, counts: Words | Integers) -> Mask:
        """Where `report_of` does not overflow. Each count must be at most MOST."""
        return np.asarray(counts.sum(axis=0) <= self._most_observations)

    def report_of(self, counts: Words | Integers) -> tuple[Words, Words, Words, Words]:
        """The numerators of p and their denominator, then the numerator and the denominator of b."""
        words = counts.view(np.uint64)
        alpha = words * self.unit + self.numerators if self.unit > 1 else words + self.numerators
        sums = alpha.sum(axis=0)
        return alpha, sums, np.einsum("ij,ij->j", alpha, alpha) + sums * self.unit, sums * (sums + self.unit)
