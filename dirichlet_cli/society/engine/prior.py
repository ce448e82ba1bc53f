"""The common prior, kept over one denominator so that the engine works in integers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from gmpy2 import lcm, mpq, mpz

from dirichlet_cli.core.numbers import Stated, brief
from dirichlet_cli.core.wording import listed
from dirichlet_cli.society.outcomes import Outcomes

GivenPrior: TypeAlias = mpq | Sequence[mpq] | Mapping[str, mpq]


def over_one_denominator(values: Sequence[mpq | Stated]) -> tuple[list[mpz], mpz]:
    """Numerators over the least common multiple of the denominators."""
    return with_one_bottom([value.numerator for value in values], [value.denominator for value in values])


def with_one_bottom(tops: Sequence[mpz], bottoms: Sequence[mpz]) -> tuple[list[mpz], mpz]:
    common = lcm(*set(bottoms))
    return [top * (common // bottom) for top, bottom in zip(tops, bottoms, strict=True)], common


class Prior:
    """Dirichlet(α₀), with α₀ᵢ = numerators[i] / denominator."""

    def __init__(self, values: Iterable[mpq]) -> None:
        self.values = tuple(values)
        self.numerators, self.denominator = over_one_denominator(self.values)
        self.concentration = mpq(sum(self.numerators), self.denominator)

    @classmethod
    def over(cls, outcomes: Outcomes, given: GivenPrior) -> "Prior":
        if isinstance(given, Sequence | Mapping):
            return cls(outcomes.arrange(given))
        return cls([given] * len(outcomes.labels))

    @cached_property
    def integers(self) -> list[int]:
        """The numerators as Python's integers."""
        return list(map(int, self.numerators))

    def posterior(self, counts: Sequence[mpz]) -> list[mpz]:
        """The numerators of α = α₀ + c, over the prior's denominator."""
        denominator = self.denominator
        return [start + denominator * count for start, count in zip(self.numerators, counts, strict=True)]

    def written(self, outcomes: Sequence[str]) -> str:
        """As `--prior` takes it, shortened if it is long."""
        if len(set(self.values)) == 1:
            return brief(self.values[0])
        named = (f"{label}={brief(value)}" for label, value in zip(outcomes, self.values, strict=True))
        return listed(named).replace(", ", ",")
