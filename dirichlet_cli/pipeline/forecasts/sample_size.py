"""The job of `dagg sample-size`."""

from fractions import Fraction

from dirichlet_cli import limits
from dirichlet_cli.forecasts.sample_size import Problem
from dirichlet_cli.pipeline.forecasts.options import share
from dirichlet_cli.pipeline.options import check_range


def problem_of(
    forecasters: int,
    signals: int,
    outcomes: int,
    *,
    epsilon: object,
    delta: object,
    gamma: object,
    evenness: object,
    base_rate: object,
    miss: object,
) -> Problem:
    check_range("--forecasters", forecasters, 1, limits.FORECASTERS)
    check_range("--signals", signals, 2, limits.WORLD_CELLS)
    check_range("--outcomes", outcomes, 2, limits.OUTCOMES)
    shares = (
        share("--epsilon", epsilon),
        share("--delta", delta),
        share("--gamma", gamma, ends="(]"),
        # The 2mⁿ chances sum to 1.
        share("--evenness", evenness, most=Fraction(1, 2), ends="(]"),
        share("--base-rate", base_rate),
        share("--miss", miss),
    )
    return Problem(forecasters, signals, outcomes, *(float(value or 0) for value in shares))
