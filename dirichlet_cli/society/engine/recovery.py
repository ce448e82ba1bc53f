"""From counts to a report, and back (Frongillo, Chen and Kash, 2015).

With α = α₀ + c, A = Σαᵢ and s = Σpᵢ²:

    pᵢ = αᵢ / A                 b = (Σαᵢ² + A) / (A (A + 1))
    A = (1 − b) / (b − s)       cᵢ = A pᵢ − α₀ᵢ
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from gmpy2 import lcm, mpq, mpz

from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.core.numbers import Exact, Stated, Whole, brief
from dirichlet_cli.core.wording import listed

GivenPrior: TypeAlias = mpq | Sequence[mpq] | Mapping[str, mpq]


def over_one_denominator(values: Sequence[Exact | Stated]) -> tuple[list[mpz], mpz]:
    """Numerators over the least common multiple of the denominators."""
    return with_one_bottom([value.numerator for value in values], [value.denominator for value in values])


def with_one_bottom(tops: Sequence[Whole], bottoms: Sequence[Whole]) -> tuple[list[mpz], mpz]:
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

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prior) and self.values == other.values

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.values)

    def __repr__(self) -> str:
        return f"Prior({listed(self.texts)})"

    @cached_property
    def texts(self) -> list[str]:
        return list(map(str, self.values))

    def posterior(self, counts: Sequence[Whole]) -> list[mpz]:
        """The numerators of α = α₀ + c, over the prior's denominator."""
        denominator = self.denominator
        return [start + denominator * count for start, count in zip(self.numerators, counts, strict=True)]

    def written(self, outcomes: Sequence[str]) -> str:
        """As `--prior` takes it, shortened if it is long."""
        if len(set(self.values)) == 1:
            return brief(self.values[0])
        named = (f"{label}={brief(value)}" for label, value in zip(outcomes, self.values, strict=True))
        return listed(named).replace(", ", ",")


class Evidence(NamedTuple):
    """One agent's counts, as numerators[i] / divisor. Only `--relaxed` and `--cap` make them fractional."""

    numerators: Sequence[Whole]
    divisor: Whole = 1

    @property
    def counts(self) -> Sequence[Exact]:
        return (
            self.numerators if self.divisor == 1 else [mpq(count, self.divisor) for count in self.numerators]
        )

    def reordered(self, order: Sequence[int]) -> "Evidence":
        return Evidence([self.numerators[index] for index in order], self.divisor)

    def capped(self, cap: mpq) -> "Evidence":
        """Scaled down to `cap` observations in all; the same object if it has no more than that."""
        observations = sum(self.numerators)
        if observations <= cap * self.divisor:
            return self
        return Evidence([count * cap.numerator for count in self.numerators], observations * cap.denominator)


class Report(NamedTuple):
    p: Sequence[mpq]
    b: mpq


def report_of(counts: Sequence[Whole], prior: Prior) -> Report:
    alpha = prior.posterior(counts)
    total, unit = sum(alpha), prior.denominator
    matching = sum(a * a for a in alpha) + unit * total
    return Report([mpq(a, total) for a in alpha], mpq(matching, total * (total + unit)))


def counts_of(p: Sequence[Stated], b: Stated, prior: Prior) -> list[mpz] | None:
    """The counts that give exactly this report, or None if it is unreachable."""
    shares, whole = over_one_denominator(p)
    if sum(shares) != whole:
        return None
    # With pᵢ = shares[i] / whole, both terms of A = (1 − b)/(b − s) are cleared of denominators.
    excess = b.numerator * whole * whole - b.denominator * sum(share * share for share in shares)
    if excess <= 0:
        return None
    # Over the prior's denominator every αᵢ of a reachable report is whole, and so is their total.
    total, remainder = divmod((b.denominator - b.numerator) * whole * whole * prior.denominator, excess)
    if remainder or total <= 0:
        return None
    # `whole` nearly always divides the total, and the ratio is then a small integer however long they are.
    ratio = mpq(total, whole)
    stretch, shrink = ratio.numerator, ratio.denominator
    step = shrink * prior.denominator
    counts = []
    for share, start in zip(shares, prior.numerators, strict=True):
        count, remainder = divmod(share * stretch - start * shrink, step)
        if remainder or count < 0:
            return None
        counts.append(count)
    return counts


def implied_posterior(report: Report) -> list[mpq] | None:
    """α = A·p whatever the prior, or None if no Dirichlet distribution has this report."""
    p, b = report
    s = sum(share * share for share in p)
    if sum(p) != 1 or min(p) <= 0 or not s < b < 1:
        return None
    concentration = (1 - b) / (b - s)
    return [concentration * share for share in p]
