"""The score that a report earns once the samples are drawn."""

from collections.abc import Sequence
from decimal import Decimal
from operator import mul
from typing import NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.errors import UnreachableError
from dirichlet_cli.core.numbers import SUM_TOLERANCE, Stated, Whole, approximate, brief
from dirichlet_cli.society.engine.logarithms import LogSum
from dirichlet_cli.society.engine.recovery import Report, with_one_bottom
from dirichlet_cli.society.engine.rules import Rule, Terms

Score = LogSum | None
"""None is −∞."""


class Claim(NamedTuple):
    """Any point of the simplex × [0, 1], with pᵢ = shares[i] / total."""

    shares: Sequence[Whole]
    total: Whole
    b: mpq
    is_rescaled: bool = False

    @classmethod
    def stated(cls, p: Sequence[Stated], b: Stated) -> "Claim":
        return cls.of([share.numerator for share in p], [share.denominator for share in p], b)

    @classmethod
    def of(cls, tops: Sequence[Whole], bottoms: Sequence[Whole], b: Stated) -> "Claim":
        """A p that nearly sums to 1 is rescaled."""
        shares, whole = with_one_bottom(tops, bottoms)
        total = sum(shares)
        if min(shares) < 0 or not 0 <= b.numerator <= b.denominator:
            value = next(number for number in (*map(mpq, tops, bottoms), b.value) if not 0 <= number <= 1)
            raise UnreachableError(f"{brief(value)} is not a probability", "keep p and b from 0 to 1")
        if total != whole and abs(whole - total) > SUM_TOLERANCE * whole:
            remedy = f"make p sum to 1, to within {approximate(SUM_TOLERANCE)}"
            raise UnreachableError(f"p sums to {brief(mpq(total, whole))}, not 1", remedy)
        return cls(shares, total, b.value, total != whole)

    @property
    def squares(self) -> mpq:
        return mpq(sum(map(mul, self.shares, self.shares)), self.total * self.total)

    @property
    def report(self) -> Report:
        return Report([mpq(share, self.total) for share in self.shares], self.b)


def score(rule: Rule, claim: Claim, first: int, matched: bool) -> Score:
    """The score when the first sample is outcome `first`."""
    share, total = claim.shares[first], claim.total
    rational = rational_part(rule, claim, first, matched)
    if not rule.logarithmic or share == total:
        return LogSum(rational)
    return LogSum(rational, ((1, share), (-1, total))) if share else None


def rational_part(rule: Rule, claim: Claim, first: int, matched: bool) -> mpq:
    """The whole score, under a rule that is not logarithmic."""
    return rule.rational(Terms(mpq(claim.shares[first], claim.total), claim.squares, claim.b, mpq(matched)))


def worst_scores(rule: Rule, claims: Sequence[Claim]) -> list[Score]:
    """The least score that any samples could have given any claim, and those too near it to tell apart."""
    # The worst samples are an unlikely x₁, and another x₂.
    scores = {score(rule, claim, claim.shares.index(min(claim.shares)), matched=False) for claim in claims}
    estimates = {each: each.estimate() for each in scores if each is not None}
    if None in scores:
        return [None]
    least = min(estimates.values())
    return [each for each, estimate in estimates.items() if estimate - least <= abs(least) / 2**48]


def rounded(value: Score, digits: int) -> Decimal:
    return Decimal("-inf") if value is None else value.rounded(digits)
