"""What an agent expects a report to earn, from the joint law of the principal's two samples:

Pr(i, j) = αᵢ (αⱼ + [i = j]) / (A (A + 1))
"""

from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

from gmpy2 import mpq, mpz

from dirichlet_cli.core.numbers import Exact, Whole
from dirichlet_cli.society.engine.logarithms import LogSum
from dirichlet_cli.society.engine.recovery import Prior, over_one_denominator
from dirichlet_cli.society.engine.rules import Rule, Terms
from dirichlet_cli.society.engine.scoring import Claim


class Deviation(NamedTuple):
    """A lie, as far as its expected score depends on it."""

    expected: Terms
    log_loss: Sequence[tuple[Whole, Whole]] | None
    """The terms of A·E[ln p(x₁) − ln r(x₁)], with A over the belief's unit. None is +∞."""
    claim: Callable[[], Claim]
    """Made only when it is shown, since that takes a step for each outcome."""


class Belief:
    """The posterior Dirichlet(α), with αᵢ = alpha[i] / unit."""

    def __init__(self, counts: Sequence[Exact], prior: Prior) -> None:
        self.counts = counts
        self.alpha, self.unit = over_one_denominator(
            [start + count for start, count in zip(prior.values, counts, strict=True)]
        )
        self.total = sum(self.alpha, mpz(0))
        self._squares = sum(map(mul, self.alpha, self.alpha))
        # A rule sees the samples only through x₁ and whether they match. So the law's row sums, αᵢ/A,
        # and the sum of its diagonal are all of it that counts, and no step is quadratic in K.
        self.matching = self._matching(self._squares, self.total)
        self.truth = Claim(self.alpha, self.total, self.matching)
        squares = mpq(self._squares, self.total**2)
        self._honest = Terms(squares, squares, self.matching, self.matching)
        self._honest_logs = [*zip(self.alpha, self.alpha, strict=True), (-self.total, self.total)]

    def _matching(self, squares: Whole, total: Whole) -> mpq:
        return mpq(squares + self.unit * total, total * (total + self.unit))

    def honest_score(self, rule: Rule) -> LogSum:
        return LogSum(rule.rational(self._honest), self._honest_logs if rule.logarithmic else (), self.total)

    def regret(self, rule: Rule, lie: Deviation) -> LogSum | None:
        """The honest expected score less that of the lie. None is +∞."""
        rational = rule.rational(self._honest) - rule.rational(lie.expected)
        if not rule.logarithmic:
            return LogSum(rational)
        return None if lie.log_loss is None else LogSum(rational, lie.log_loss, self.total)

    def claiming(self, claim: Claim) -> Deviation | None:
        """None if the claim is the truth."""
        shares, total, b, _ = claim
        if all(share * self.total == own * total for share, own in zip(shares, self.alpha, strict=True)):
            return self.claiming_b(b)
        hit = mpq(sum(map(mul, self.alpha, shares)), self.total * total)
        losses: list[tuple[Whole, Whole]] = [
            *self._honest_logs,
            *((-own, share) for own, share in zip(self.alpha, shares, strict=True)),
            (self.total, total),
        ]
        return Deviation(
            Terms(hit, claim.squares, b, self.matching), losses if all(shares) else None, lambda: claim
        )

    def claiming_b(self, b: mpq) -> Deviation | None:
        """The true p with another b."""
        if b == self.matching:
            return None
        return Deviation(self._honest._replace(b=b), (), lambda: self.truth._replace(b=b))

    def claiming_confidence(self, factor: mpq) -> Deviation | None:
        """The true p, as if it rested on `factor` times the concentration."""
        squares = self._honest.squares
        return self.claiming_b(squares + (1 - squares) / (factor * self.total / self.unit + 1))

    def miscounting(self, outcome: int, change: int) -> Deviation:
        """The honest report of someone who saw `change` more of one outcome. It takes constant time."""
        own, step = self.alpha[outcome], change * self.unit
        total, squares = self.total + step, self._squares + step * (2 * own + step)
        b = self._matching(squares, total)
        expected = Terms(
            mpq(self._squares + own * step, self.total * total), mpq(squares, total**2), b, self.matching
        )
        # Every other outcome keeps its αⱼ, so its logarithm cancels.
        losses = (own, own), (-own, own + step), (-self.total, self.total), (self.total, total)
        return Deviation(
            expected,
            losses,
            lambda: Claim([*self.alpha[:outcome], own + step, *self.alpha[outcome + 1 :]], total, b),
        )
