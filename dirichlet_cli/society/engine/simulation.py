"""Societies drawn from the model itself."""

from collections.abc import Iterator

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.society.engine.block import MOST, Block, WordPrior
from dirichlet_cli.society.engine.recovery import Prior
from dirichlet_cli.society.engine.roster import Roster

_CELLS = 1 << 19
_FARTHEST = mpq(10**100)


def draw_types(prior: Prior, types: int, fewest: int, most: int, seed: int) -> Iterator[Roster]:
    """Draw θ from the prior, then each type's counts from θ, a batch of types at a time."""
    rng = np.random.default_rng(seed)
    theta = rng.dirichlet([float(min(max(value, 1 / _FARTHEST), _FARTHEST)) for value in prior.values])
    batch = _CELLS // len(theta) + 1
    for done in range(0, types, batch):
        numbers = np.arange(done, min(done + batch, types)) + 1
        counts = rng.multinomial(rng.integers(fewest, most, len(numbers), endpoint=True), theta).T
        names, ones = (
            np.array([f"agent-{number}" for number in numbers.tolist()], object),
            np.ones_like(numbers),
        )
        block = Block(numbers, names, ones, ones, counts, ones)
        fits = most <= MOST and WordPrior.can_take(prior) and WordPrior(prior).fits(counts).all()
        yield Roster([], block) if fits else Roster(list(block.entries()))
