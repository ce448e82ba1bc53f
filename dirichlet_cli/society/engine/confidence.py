"""Confidence as people state it, a sample size or a range, and the counts that it stands for."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from gmpy2 import mpq

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import SUM_TOLERANCE, Stated, approximate, as_percent, brief
from dirichlet_cli.society.engine.recovery import Evidence, over_one_denominator

_NARROWEST = mpq(1, 20)
"""A range with no width would claim endless evidence."""
_PER_DECADE = 900
"""How many numbers of three significant digits lie from one power of ten up to the next."""
_STEPS = range(-6 * _PER_DECADE, 7 * _PER_DECADE)
"""From a millionth of an observation to ten million."""


def as_if_seen(p: Sequence[Stated], n: mpq) -> Evidence:
    """The counts n·p, exactly. A p that nearly sums to 1 is rescaled."""
    shares, whole = over_one_denominator(p)
    total = sum(shares)
    if min(shares) < 0:
        raise InputError(
            f"{brief(mpq(min(shares), whole))} is not a probability", "keep p from 0 to 1", place="p"
        )
    if abs(total - whole) > SUM_TOLERANCE * whole:
        remedy = f"make p sum to 1, to within {approximate(SUM_TOLERANCE)}"
        if abs(total - 100 * whole) <= SUM_TOLERANCE * 100 * whole:
            remedy = "write percentages with a % sign, or pass --percent"
        if abs(100 * total - whole) <= SUM_TOLERANCE * whole:
            remedy = "--percent reads 0.6 as 0.6%: leave it out, and give each percentage a % sign"
        raise InputError(f"p sums to {as_percent(mpq(total, whole))}, not 100%", remedy)
    per_share = n / total
    return Evidence([per_share.numerator * share for share in shares], per_share.denominator)


def sample_size_of_range(p: Sequence[Stated], low: Stated, high: Stated, level: mpq) -> mpq:
    """For a range round the chance of the first of two outcomes."""
    if len(p) != 2:
        raise InputError(
            f"low and high are for two outcomes, and there are {len(p):,}", "give n in their place"
        )
    shares = as_if_seen(p, mpq(1)).counts
    for field, end in (("low", low), ("high", high)):
        if not 0 <= end.value <= 1:
            remedy = "keep it from 0 to 1; write a percentage with a % sign, or pass --percent"
            raise InputError(f"{brief(end)} is not a probability", remedy, place=field)
    if not low.value <= p[0].value <= high.value:
        raise InputError(
            f"p is {brief(p[0])}, which is not between low, {brief(low)}, and high, {brief(high)}",
            "give the range for the chance of the first outcome, with low ≤ p ≤ high",
        )
    return _sample_size(mpq(min(shares)), max(high.value - low.value, _NARROWEST), level)


@lru_cache(maxsize=1 << 16)
def _sample_size(chance: mpq, width: mpq, level: mpq) -> mpq:
    """The n at which the central interval of Beta(np + ½, n(1 − p) + ½) is that wide, to three digits."""
    from dirichlet_cli.society.engine.intervals import beta_interval

    share, tail, wanted = float(chance), float((1 - level) / 2), float(width)

    def is_narrow_enough(step: int) -> bool:
        # Halfway to the next step is where n would round to that one.
        n = float(_size_at(step) + _size_at(step + 1)) / 2
        low, high = beta_interval(n * share + 0.5, n * (1 - share) + 0.5, tail)
        return high - low <= wanted

    first = bisect_left(_STEPS, True, key=is_narrow_enough)
    return _size_at(_STEPS.start + first) if first else mpq(0)


def _size_at(step: int) -> mpq:
    decade, rest = divmod(step, _PER_DECADE)
    return mpq(100 + rest, 100) * mpq(10) ** decade
