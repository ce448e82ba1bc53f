"""Credible intervals for θ. They are floating point, unlike everything else about an aggregate."""

import math
from collections.abc import Callable, Sequence

import gmpy2
from gmpy2 import mpq
from scipy import special

_NORMAL_FROM = 10**8
"""With both parameters above this, the beta distribution is a slightly skewed normal one."""
_GAMMA_FROM = 10**13
"""With one parameter this many times the other, making it larger only scales the distribution."""
_TWO_POINTS_BELOW = mpq(1, 10**50)
"""With a total below this, θ is 0 or 1, and only the ratio of the parameters matters."""
_ONE = mpq(1)
_LEAST = 1e-300
_TOLERANCE = 1e-12


def credible_intervals(alpha: Sequence[mpq], level: mpq) -> list[tuple[float, float]]:
    """The equal-tailed interval of each θᵢ, which follows Beta(βᵢ, Σβ − βᵢ)."""
    with gmpy2.context():  # not the caller's precision, rounding or traps
        total, tail = sum(alpha, mpq(0)), float((1 - level) / 2)
        if tail < _LEAST:  # no double can measure such a tail, and this interval is sure to hold it
            return [(0.0, 1.0) for _ in alpha]
        return [_interval(own, total - own, tail) for own in alpha]


def _interval(own: mpq, rest: mpq, tail: float) -> tuple[float, float]:
    """Bring the parameters into the range where SciPy's distribution function can be trusted."""
    total = own + rest
    if min(own, rest) > _NORMAL_FROM:
        return _nearly_normal(own, rest, tail)
    if own > _GAMMA_FROM * max(rest, _ONE):
        low, high = _interval(rest, own, tail)
        return 1 - high, 1 - low
    if rest > (enough := _GAMMA_FROM * max(own, _ONE)):
        low, high = _interval(own, enough, tail)
        shrink = gmpy2.mpfr((own + enough) / total)
        return float(low * shrink), float(high * shrink)
    growth = max(_TWO_POINTS_BELOW / total, _ONE)
    return beta_interval(max(float(own * growth), _LEAST), max(float(rest * growth), _LEAST), tail)


def beta_interval(a: float, b: float, tail: float) -> tuple[float, float]:
    """For parameters of an ordinary size."""
    return (
        _quantile(special.betaincinv(a, b, tail), lambda x: special.betainc(a, b, x) >= tail),
        _quantile(special.betainccinv(a, b, tail), lambda x: special.betaincc(a, b, x) <= tail),
    )


def _nearly_normal(own: mpq, rest: mpq, tail: float) -> tuple[float, float]:
    """The Cornish–Fisher expansion, as far as the skewness."""
    total, z = own + rest, -float(special.ndtri(tail))
    centre = own / total + (z * z - 1) / 3 * gmpy2.mpfr((rest - own) / (total * (total + 2)))
    reach = z * gmpy2.sqrt(own * rest / (total**2 * (total + 1)))
    return float(centre - reach), float(centre + reach)


def _quantile(guess: float, is_past: Callable[[float], bool]) -> float:
    """The least x in [0, 1] that is past the quantile.

    SciPy's inverse is far off for some parameters, such as a = 1000, and NaN for others. So it is only a
    guess, which stands if the distribution function crosses the level right there.
    """
    below, above = guess * (1 - _TOLERANCE), min(guess * (1 + _TOLERANCE), 1.0)
    if 0 < guess <= 1 and is_past(above) and not is_past(below):
        return float(guess)
    below, above = math.ulp(0.0), 1.0
    if is_past(below):
        return 0.0
    # The geometric mean halves the range of the exponent, so a tiny quantile gets all its digits too.
    while below < (middle := math.sqrt(below) * math.sqrt(above)) < above:
        below, above = (below, middle) if is_past(middle) else (middle, above)
    return above
