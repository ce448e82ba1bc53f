"""The aggregate: β = α₀ + H·Σ μₜcₜ and q = β / Σβᵢ."""

from collections.abc import Sequence
from math import gcd

from gmpy2 import mpq, mpz

from dirichlet_cli.core.errors import UnreachableError
from dirichlet_cli.core.numbers import brief
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.prior import Prior

_SHORT = 2**128


class Ratios:
    """Numerators over one denominator. Short ones stay Python's integers, which cost less than mpq."""

    __slots__ = ("_denominator", "_numerators", "_values")

    def __init__(self, numerators: Sequence[mpz], denominator: mpz, is_short: bool) -> None:
        self._numerators, self._denominator = numerators if is_short else (), denominator
        self._values = () if is_short else tuple([mpq(numerator, denominator) for numerator in numerators])

    def __repr__(self) -> str:
        return f"({', '.join(self.texts())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratios) and self.values == other.values

    @property
    def values(self) -> tuple[mpq, ...]:
        self._values = self._values or tuple([mpq(each, self._denominator) for each in self._numerators])
        return self._values

    def texts(self) -> list[str]:
        """In lowest terms."""
        bottom = self._denominator
        return [
            str(top // common)
            if (common := gcd(top, bottom)) == bottom
            else f"{top // common}/{bottom // common}"
            for top in self._numerators
        ] or list(map(str, self._values))

    def floats(self) -> list[float]:
        """The nearest doubles."""
        return [top / self._denominator for top in self._numerators] or [
            int(each.numerator) / int(each.denominator) for each in self._values
        ]


def pooled_posterior(
    prior: Prior, scale: mpq, weight: mpz, evidence: Sequence[mpz], outcomes: Sequence[str]
) -> tuple[Ratios, Ratios]:
    """β and q, from Σw and each Σw·cᵢ over any one denominator."""
    # μ = w/Σw, so that denominator cancels, and nothing is reduced until the end.
    for_prior, for_counts = scale.denominator * weight, scale.numerator * prior.denominator
    denominator, starts = for_prior * prior.denominator, prior.numerators
    if is_short := max(denominator, for_counts, max(evidence), max(prior.integers)) < _SHORT:
        for_prior, for_counts, denominator, starts = (
            int(for_prior),
            int(for_counts),
            int(denominator),
            prior.integers,
        )
        evidence = list(map(int, evidence))
    beta = [for_prior * start + for_counts * count for start, count in zip(starts, evidence, strict=True)]
    if (least := min(beta)) <= 0:
        raise UnreachableError(
            f"the reports leave {quoted(outcomes[beta.index(least)])} a pooled count of "
            f"{brief(mpq(least, denominator))}, prior included, and it must be positive",
            "the agents are less sure than the prior allows: use a smaller prior",
        )
    return Ratios(beta, denominator, is_short), Ratios(beta, sum(beta), is_short)
