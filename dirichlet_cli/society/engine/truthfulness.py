"""The search for a lie that pays as well as the truth."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, combinations_with_replacement, pairwise
from random import Random
from typing import NamedTuple

from gmpy2 import inf, mpfr

from dirichlet_cli.core.job import Progress
from dirichlet_cli.core.numbers import Exact, significant
from dirichlet_cli.society.engine import deviations
from dirichlet_cli.society.engine.beliefs import Belief, Deviation
from dirichlet_cli.society.engine.logarithms import LogSum
from dirichlet_cli.society.engine.recovery import Report
from dirichlet_cli.society.engine.rules import Rule
from dirichlet_cli.society.engine.scoring import Claim

DIGITS = 15


class Price(NamedTuple):
    """What one lie costs one type, in expected score."""

    type: str
    lie: str
    regret: Decimal


class TypeVerdict(NamedTuple):
    type: str
    honest_score: Decimal
    cheapest: Price | None

    @property
    def regret(self) -> Decimal:
        """That of the cheapest lie, or 0 if the only report tried was the truth."""
        return self.cheapest.regret if self.cheapest else Decimal(0)


class Counterexample(NamedTuple):
    price: Price
    counts: Sequence[Exact]
    truth: Report
    lie: Report


@dataclass
class Searched:
    """What a search found. Scores and regrets are correctly rounded."""

    types: list[TypeVerdict] = field(default_factory=list)
    deviations: int = 0
    smallest: Price | None = None
    """The cheapest lie of one observation, or the least price of a given misreport."""
    stake: Decimal | None = None
    """The stake at which that lie costs one unit, to 6 digits; None if it costs nothing or everything."""
    counterexample: Counterexample | None = None
    """The lie that gains most, if any does not lose."""


class _Priced(NamedTuple):
    estimate: mpfr
    regret: LogSum | None
    lie: str
    deviation: Deviation

    def price(self, name: str) -> Price:
        return Price(name, self.lie, Decimal("inf") if self.regret is None else self.regret.rounded(DIGITS))


class _Search:
    def __init__(self, rule: Rule) -> None:
        self._rule, self.found = rule, Searched()
        self._smallest = self._worst = inf()

    def examine(
        self,
        name: str,
        belief: Belief,
        smallest_among: Iterable[deviations.Lie],
        others: Iterable[deviations.Lie] = (),
    ) -> None:
        verdict = self.found
        small = self._cheapest(belief, smallest_among)
        found = [each for each in (small, self._cheapest(belief, others)) if each]
        cheapest = min(found, key=lambda each: each.estimate, default=None)
        honest = belief.honest_score(self._rule).rounded(DIGITS)
        verdict.types.append(TypeVerdict(name, honest, cheapest.price(name) if cheapest else None))
        if small and (verdict.smallest is None or small.estimate < self._smallest):
            self._smallest, verdict.smallest = small.estimate, small.price(name)
            verdict.stake = _stake_for(small.estimate)
        if cheapest and cheapest.estimate <= 0 and cheapest.estimate < self._worst:
            self._worst = cheapest.estimate
            lie = cheapest.deviation.claim().report
            verdict.counterexample = Counterexample(
                cheapest.price(name), belief.counts, belief.truth.report, lie
            )

    def _cheapest(self, belief: Belief, lies: Iterable[deviations.Lie]) -> _Priced | None:
        cheapest = None
        for lie, deviation in lies:
            if deviation is not None:
                self.found.deviations += 1
                regret = belief.regret(self._rule, deviation)
                estimate = inf() if regret is None else regret.estimate()
                if cheapest is None or estimate < cheapest.estimate:
                    cheapest = _Priced(estimate, regret, lie, deviation)
        return cheapest


def _stake_for(regret: mpfr) -> Decimal | None:
    if not 0 < regret < inf():
        return None
    top, bottom = regret.as_integer_ratio()
    return Decimal(significant(bottom, top, 6))


def search(
    rule: Rule,
    types: Sequence[tuple[str, Belief]],
    society: Sequence[Belief],
    outcomes: Sequence[str],
    most: int,
    seed: int,
    progress: Progress,
) -> Searched:
    """Try each type's lies, among them up to `most` boundary, other types' and random reports."""
    searching, rng, descriptions = _Search(rule), Random(seed), deviations.miscount_descriptions(outcomes)
    for done, (name, belief) in enumerate(types):
        progress(done / len(types))
        others = chain(
            deviations.misstated_confidence(belief), deviations.sampled(belief, society, rng, most)
        )
        searching.examine(name, belief, deviations.miscounts(belief, descriptions), others)
    return searching.found


def price(rule: Rule, reports: Iterable[tuple[str, Belief, Claim]], lie: str) -> Searched:
    """Try one report on each type. `lie` is what to call it."""
    searching = _Search(rule)
    for name, belief, claim in reports:
        searching.examine(name, belief, [(lie, belief.claiming(claim))])
    return searching.found


def every_count_vector(outcomes: int, most_observations: int) -> Iterator[list[int]]:
    for total in range(most_observations + 1):
        # Where each outcome's observations end, among all of them in a row.
        for ends in combinations_with_replacement(range(total + 1), outcomes - 1):
            yield [end - start for start, end in pairwise((0, *ends, total))]
