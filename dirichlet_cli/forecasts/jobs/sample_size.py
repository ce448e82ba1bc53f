"""The job of `dagg sample-size`."""

from fractions import Fraction

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.forecasts.engine.sample_size import Problem
from dirichlet_cli.forecasts.options import share
from dirichlet_cli.society.options import check_range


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
        *_base_rate_and_miss(base_rate, miss),
    )
    return Problem(forecasters, signals, outcomes, *(float(value or 0) for value in shares))


def _base_rate_and_miss(base_rate: object, miss: object) -> tuple[Fraction, Fraction]:
    """A Bayesian's forecasts r average to p, so (1 − p)μ₀ = E[r(1 − r)] ≤ p(1 − p), and μ₀ ≤ p."""
    rate, given = share("--base-rate", base_rate), share("--miss", miss)
    if rate is None:
        raise InputError("it needs a number", "give one above 0 and below 1", place="--base-rate")
    if given is None:
        # Halfway between forecasters who know the truth and forecasters who know nothing.
        return rate, rate / 2
    if given > rate:
        raise InputError(
            f"{float(given):.15g} is above the base rate of {float(rate):.15g}, and a Bayesian's mean "
            "forecast where the truth is no cannot be",
            "give at most --base-rate, or leave it out for half of that",
            place="--miss",
        )
    return rate, given
