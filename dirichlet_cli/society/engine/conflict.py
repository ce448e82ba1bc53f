"""Whether the types can all have drawn from one θ: Pearson's test of homogeneity, on their counts.

It is floating point, like the intervals that it widens, and q never depends on it.
"""

import heapq
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpfr, mpq

from dirichlet_cli.core.arrays import Array, Integers
from dirichlet_cli.core.numbers import Exact
from dirichlet_cli.society.engine.pearson import Pearson, pearson
from dirichlet_cli.society.engine.recovery import Evidence
from dirichlet_cli.society.engine.roster import Roster

RAISED_BELOW = 0.01
_MOST_LISTED = 3
_DIGITS = 6
"""Results keep so many, which hides the last bits of a sum: they depend on the order of its terms."""
_BITS_IN_DOUBLES = 40
"""A count's distance from its expectation cancels its leading bits, so longer ones need more precision."""


class Dissenter(NamedTuple):
    """A type whose counts are far from the pooled shares."""

    position: int
    name: str | None
    share: float
    """Its part of X², from 0 to 1."""
    outcome: int
    """The index of the outcome that it saw most in excess."""
    seen: float
    pooled: float
    """That outcome's share of this type's counts, and of all counts."""
    counts: tuple[Exact, ...]


@dataclass(frozen=True)
class Conflict:
    p_value: float
    dispersion: float
    """Pearson's X² over its degrees of freedom, or the largest double if it is beyond that."""
    most: tuple[Dissenter, ...]
    _divisor: mpq = field(repr=False)

    @property
    def is_raised(self) -> bool:
        return self.p_value < RAISED_BELOW

    def widened(self, beta: Sequence[mpq]) -> list[mpq]:
        """The parameters to take an interval from: β, over the dispersion if the conflict is raised."""
        return [each / max(self._divisor, mpq(1)) for each in beta] if self.is_raised else list(beta)


class _Types(NamedTuple):
    """The last axis of each array runs over the types."""

    positions: Integers
    names: Array
    agents: Array
    counts: Array


def conflict_of(roster: Roster) -> Conflict | None:
    """None where there is nothing to test: counts unpinned or negative, or under two types with any."""
    singles = [entry.evidence for entry in roster.singles if isinstance(entry.evidence, Evidence)]
    if len(roster) < 2 or len(singles) < len(roster.singles):
        return None
    if any(min(each.numerators) < 0 for each in singles) or (roster.block and roster.block.counts.min() < 0):
        return None
    bits = _longest(roster, singles)
    with gmpy2.context(precision=64 + 2 * bits):
        types = _types_of(roster, singles, np.float64 if bits <= _BITS_IN_DOUBLES else object)
        return _tested(types, roster) if len(types.positions) > 1 else None


def _longest(roster: Roster, singles: Sequence[Evidence]) -> int:
    """The most bits that a count or a head count has before its point, or zeros after it."""
    ratios = [(count, each.divisor) for each in singles for count in each.numerators]
    ratios += [(entry.weight.numerator, entry.weight.denominator) for entry in roster.singles]
    lengths = [abs(top.bit_length() - bottom.bit_length()) for top, bottom in ratios if top]
    if block := roster.block:
        lengths.append(int(block.counts.max()).bit_length())
        for top, bottom in (block.tops.max(), block.bottoms.min()), (block.tops.min(), block.bottoms.max()):
            lengths.append(abs(int(top).bit_length() - int(bottom).bit_length()))
    return max(lengths, default=0)


def _types_of(roster: Roster, singles: Sequence[Evidence], kind: type) -> _Types:
    """Those with agents and observations, in doubles or in objects of the context's precision."""
    to_real: Callable[[Array], Any] = np.frompyfunc(mpfr, 1, 1)
    parts = []
    if singles:
        positions, names, weights, _ = zip(*roster.singles, strict=True)
        agents: Array = np.array([mpfr(weight) for weight in weights], kind)
        counts: Array = np.array([[mpfr(count) for count in each.counts] for each in singles], kind).T
        parts.append(_Types(np.array(positions), np.array(names, object), agents, counts))
    if block := roster.block:
        tops, counts = (to_real(each) if kind is object else each for each in (block.tops, block.counts))
        agents = (tops / block.bottoms).astype(kind, copy=False)
        parts.append(_Types(block.positions, block.names, agents, counts / block.divisors))
    types = _Types(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))
    has_seen = (types.agents > 0) & (types.counts > 0).any(axis=0)
    return types if has_seen.all() else _Types(*(array[..., has_seen] for array in types))


def _tested(types: _Types, roster: Roster) -> Conflict:
    outcomes = np.flatnonzero((types.counts > 0).any(axis=1))
    if len(outcomes) == 1:
        return Conflict(1.0, 0.0, (), mpq(0))
    counts = types.counts[outcomes]
    # A scale below the number of types discounts their evidence, but they disagree no less for that.
    agents = types.agents * max(len(types.agents) / types.agents.sum(), 1)
    by_agent = pearson(counts, agents)
    p_value = by_agent.p_value
    # A type's agents may have seen the same counts by chance, or have shared one sample. The reports do not
    # say which, so a conflict has to show both ways.
    if (agents != 1).any():
        p_value = max(p_value, pearson(counts, agents / agents).p_value)
    dispersion = mpq(*Decimal(f"{by_agent.dispersion:.{_DIGITS}g}").as_integer_ratio())
    return Conflict(
        float(f"{p_value:.{_DIGITS}g}"),
        float(min(dispersion, mpq(sys.float_info.max))),
        tuple(_dissenter(types, index, by_agent, outcomes, roster) for index in _farthest(types, by_agent)),
        dispersion,
    )


def _farthest(types: _Types, test: Pearson) -> list[int]:
    """The indices of the types with the largest parts of X². Ties go by name."""
    parts = test.parts.astype(np.float32)  # so that rounding errors break no tie
    listed = min(_MOST_LISTED, len(parts))
    [chosen] = ((parts >= np.partition(parts, -listed)[-listed]) & (parts > 0)).nonzero()
    names = (name or "" for name in types.names[chosen].tolist())
    ranked = zip((-parts[chosen]).tolist(), names, chosen.tolist(), strict=True)
    return [index for _, _, index in heapq.nsmallest(listed, ranked)]


def _dissenter(types: _Types, index: int, test: Pearson, outcomes: Integers, roster: Roster) -> Dissenter:
    counts = types.counts[outcomes, index]
    seen = counts / counts.sum()
    at = int(np.argmax(seen - test.shares))
    share, own, pooled = (
        float(f"{float(each):.{_DIGITS}g}") for each in (test.parts[index], seen[at], test.shares[at])
    )
    position, name, _, evidence = roster.at(int(types.positions[index]))
    assert isinstance(evidence, Evidence)
    return Dissenter(position, name, share, int(outcomes[at]), own, pooled, tuple(evidence.counts))
