"""Credible intervals for θ. They are floating point, unlike everything else about an aggregate."""

from collections.abc import Sequence

from gmpy2 import mpfr, mpq, sqrt
from scipy import special

_NORMAL_FROM = 10**11
"""With both parameters above this, the beta distribution is normal to about 11 digits."""
_GAMMA_FROM = 10**12
"""With one parameter this many times the other, it is a scaled gamma distribution to about as many."""
_LEAST = 1e-300


def credible_intervals(alpha: Sequence[mpq], level: mpq) -> list[tuple[float, float]]:
    """The equal-tailed interval of each θᵢ, which follows Beta(βᵢ, Σβ − βᵢ)."""
    total, tail = sum(alpha), float((1 - level) / 2)
    return [_interval(own, total - own, tail) for own in alpha]


def _interval(own: mpq, rest: mpq, tail: float) -> tuple[float, float]:
    if own > rest:
        low, high = _interval(rest, own, tail)
        return 1 - high, 1 - low
    total = own + rest
    if own > _NORMAL_FROM:
        mean, reach = (
            mpfr(own / total),
            -float(special.ndtri(tail)) * sqrt(own * rest / (total**2 * (total + 1))),
        )
        return float(mean - reach), float(mean + reach)
    shape = max(float(own), _LEAST)
    if rest > _GAMMA_FROM * max(own, 1):
        return float(float(special.gammaincinv(shape, tail)) / total), float(
            float(special.gammainccinv(shape, tail)) / total
        )
    other = max(float(rest), _LEAST)
    return float(special.betaincinv(shape, other, tail)), float(special.betainccinv(shape, other, tail))
