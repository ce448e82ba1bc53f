"""How often the conflict test is raised, by the shape of the society, and how long it takes.

python benchmarks/conflict.py [SOCIETIES]
"""

import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dirichlet_cli.society.engine.block import Block
from dirichlet_cli.society.engine.conflict import conflict_of
from dirichlet_cli.society.engine.roster import Roster


class Shape(NamedTuple):
    theta: Sequence[float]
    sizes: Sequence[int]
    agents: int = 1
    """How many share each sample."""
    scale_divisor: int = 1
    cap: int | None = None
    is_grouped: bool = False
    """Whether all the agents who saw the same counts are one type."""


EVEN, RARE = [0.5, 0.5], [0.99, 0.01]
ZIPF = list(1 / np.arange(1, 51) ** 2)
SHAPES = {
    "2 types of 10": Shape(EVEN, [10] * 2),
    "2 types of 1,000": Shape(EVEN, [1000] * 2),
    "2 types, of 3 and 1,000": Shape([0.9, 0.1], [3, 1000]),
    "2 types, of 3 and 1,000, rare outcome": Shape(RARE, [3, 1000]),
    "12 types of 10": Shape([0.1, 0.3, 0.6], [10] * 12),
    "12 types of 10, rare outcome": Shape(RARE, [10] * 12),
    "26 types of 100,000": Shape(EVEN, [10**5] * 26),
    "100 types of 20, rare outcome": Shape([0.998, 0.002], [20] * 100),
    "1,000 types of 2": Shape(EVEN, [2] * 1000),
    "1,000 types of 2, rare outcome": Shape(RARE, [2] * 1000),
    "1,000 types of 3, rare outcome": Shape([0.97, 0.03], [3] * 1000),
    "1,000 types of 0 to 4, rare outcomes": Shape([0.989, 0.01, 0.001], [0, 1, 2, 3, 4] * 200),
    "sizes from 1 to 100,000": Shape([0.2, 0.3, 0.5], [10**power for power in range(6)] * 2),
    "sizes from 1 to 100,000, rare outcome": Shape(RARE, [10**power for power in range(6)] * 2),
    "100 types of 1,000 and 5 of 1, rare outcome": Shape(RARE, [1000] * 100 + [1] * 5),
    "50 types of 1 and one of 10,000, rare outcome": Shape(RARE, [1] * 50 + [10**4]),
    "50 types of 1 and two of 1,000": Shape(EVEN, [1] * 50 + [1000] * 2),
    "50 types of 2 and two of 1,000": Shape(EVEN, [2] * 50 + [1000] * 2),
    "100 even outcomes, 20 types of 5": Shape([1] * 100, [5] * 20),
    "100 even outcomes, 2 types of 30": Shape([1] * 100, [30] * 2),
    "50 uneven outcomes, sizes from 1 to 512": Shape(ZIPF, [2**power for power in range(10)]),
    "50 uneven outcomes, 200 types of 1 to 20": Shape(ZIPF, [*range(1, 21)] * 10),
    "5 types, each of 20 agents with one sample": Shape(EVEN, [30] * 5, agents=20),
    "1,000 agents of 10, grouped by counts": Shape([0.3, 0.7], [10] * 1000, is_grouped=True),
    "1,000 agents of 5, grouped, rare outcome": Shape(RARE, [5] * 1000, is_grouped=True),
    "12 types of 50, with a scale of 3": Shape(EVEN, [50] * 12, scale_divisor=4),
    "sizes from 1 to 40, capped at 10": Shape([0.9, 0.09, 0.01], range(1, 41), cap=10),
}


def honest(shape: Shape, rng: np.random.Generator) -> Roster:
    counts = rng.multinomial(shape.sizes, np.divide(shape.theta, sum(shape.theta))).T
    agents = np.full(len(shape.sizes), shape.agents)
    if shape.is_grouped:
        counts, agents = np.unique(counts, axis=1, return_counts=True)
    ones = divisors = np.ones_like(agents)
    if shape.cap:
        divisors = np.maximum(shape.sizes, shape.cap)
        counts = counts * shape.cap
    names = np.full(len(agents), None)
    return Roster([], Block(ones.cumsum(), names, agents, ones * shape.scale_divisor, counts, divisors))


def false_alarms(shape: Shape, societies: int) -> float:
    rng = np.random.default_rng(0)
    conflicts = (conflict_of(honest(shape, rng)) for _ in range(societies))
    return sum(bool(conflict and conflict.is_raised) for conflict in conflicts) / societies


def main(societies: int = 10_000) -> None:
    for name, shape in SHAPES.items():
        print(f"{false_alarms(shape, societies):6.2%}  {name}", flush=True)
    for size, agents in (1, 1), (50, 1), (50, 3):
        roster = honest(Shape([0.2, 0.3, 0.5], [size] * 10**6, agents), np.random.default_rng(0))
        start = time.perf_counter()
        conflict_of(roster)
        print(f"{time.perf_counter() - start:5.2f}s  a million types of {size}, head count {agents}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
