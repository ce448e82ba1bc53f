"""Societies drawn from the model itself."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dirichlet_cli.society.prior import Prior

_CELLS = 1 << 17


def draw_counts(prior: Prior, types: int, fewest: int, most: int, seed: int) -> Iterator[NDArray[np.int64]]:
    """Draw θ from the prior, then each type's counts from θ, a batch of types at a time."""
    rng = np.random.default_rng(seed)
    theta = rng.dirichlet([float(min(max(value, 1e-100), 1e100)) for value in prior.values])
    batch = _CELLS // len(theta) + 1
    for done in range(0, types, batch):
        yield rng.multinomial(rng.integers(fewest, most, min(batch, types - done), endpoint=True), theta)
