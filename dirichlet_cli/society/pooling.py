"""The aggregate: β = α₀ + H·Σ μₜcₜ and q = β / Σβᵢ."""

from collections.abc import Sequence

from gmpy2 import mpq, mpz

from dirichlet_cli.errors import UnreachableError
from dirichlet_cli.rational import brief
from dirichlet_cli.society.prior import Prior
from dirichlet_cli.wording import quoted


def pooled_posterior(
    prior: Prior, scale: mpq, weight: mpz, evidence: Sequence[mpz], outcomes: Sequence[str]
) -> tuple[list[mpz], mpz]:
    """β as numerators and their denominator, from Σw and each Σw·cᵢ over any one denominator."""
    # μ = w/Σw, so that denominator cancels, and nothing is reduced until the end.
    for_prior, for_counts = scale.denominator * weight, scale.numerator * prior.denominator
    beta = [
        for_prior * start + for_counts * count
        for start, count in zip(prior.numerators, evidence, strict=True)
    ]
    denominator = for_prior * prior.denominator
    if (least := min(beta)) <= 0:
        raise UnreachableError(
            f"the reports leave {quoted(outcomes[beta.index(least)])} a pooled count of "
            f"{brief(mpq(least, denominator))}, prior included, and it must be positive",
            "the agents are less sure than the prior allows: use a smaller prior",
        )
    return beta, denominator
