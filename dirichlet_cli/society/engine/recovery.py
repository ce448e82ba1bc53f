"""From counts to a report, and back (Frongillo, Chen and Kash, 2015).

With α = α₀ + c, A = Σαᵢ and s = Σpᵢ²:

    pᵢ = αᵢ / A                 b = (Σαᵢ² + A) / (A (A + 1))
    A = (1 − b) / (b − s)       cᵢ = A pᵢ − α₀ᵢ
"""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq, mpz

from dirichlet_cli.core.numbers import Stated
from dirichlet_cli.society.engine.prior import Prior, over_one_denominator


class Report(NamedTuple):
    p: Sequence[mpq]
    b: mpq


def report_of(counts: Sequence[mpz], prior: Prior) -> Report:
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
