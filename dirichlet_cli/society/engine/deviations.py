"""The lies that the search for a counterexample tries."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from gmpy2 import mpq

from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.beliefs import Belief, Deviation
from dirichlet_cli.society.engine.scoring import Claim

Lie = tuple[str, Deviation | None]
"""Its description, and the deviation unless it happens to be the truth."""


def miscounts(belief: Belief, descriptions: Sequence[tuple[str, str]]) -> Iterator[Lie]:
    for outcome, (more, fewer) in enumerate(descriptions):
        yield more, belief.miscounting(outcome, 1)
        if belief.counts[outcome] >= 1:
            yield fewer, belief.miscounting(outcome, -1)


def miscount_descriptions(outcomes: Sequence[str]) -> list[tuple[str, str]]:
    return [(f"one more {quoted(label)}", f"one fewer {quoted(label)}") for label in outcomes]


def misstated_confidence(belief: Belief) -> Iterator[Lie]:
    yield "twice the confidence", belief.claiming_confidence(mpq(2))
    yield "half the confidence", belief.claiming_confidence(mpq(1, 2))


def sampled(belief: Belief, society: Sequence[Belief], rng: Random, most: int) -> Iterator[Lie]:
    """Boundary reports, other types' reports and random ones, in turn."""
    others = (other for other in rng.sample(society, min(most, len(society))) if other is not belief)
    peers = (("another type's report", belief.claiming(other.truth)) for other in others)
    kinds = [_boundary(belief), peers, _random(belief, rng)]

    def in_turn() -> Iterator[Lie]:
        while True:
            for kind in kinds:
                yield from islice(kind, 1)

    return islice(in_turn(), most)


def _boundary(belief: Belief) -> Iterator[Lie]:
    alpha = belief.alpha
    favourite = alpha.index(max(alpha))
    certain = [int(outcome == favourite) for outcome in range(len(alpha))]
    yield "certainty of the favourite", belief.claiming(Claim(certain, 1, belief.matching))
    yield "endless confidence", belief.claiming_b(belief.truth.squares)
    yield "b = 1", belief.claiming_b(mpq(1))
    yield "b = 0", belief.claiming_b(mpq(0))
    yield "a uniform p", belief.claiming(Claim([1] * len(alpha), len(alpha), belief.matching))


def _random(belief: Belief, rng: Random) -> Iterator[Lie]:
    while True:
        shares = [1 + rng.getrandbits(10) for _ in belief.alpha]
        yield "a random report", belief.claiming(Claim(shares, sum(shares), mpq(rng.getrandbits(10), 1023)))
