"""The scoring rules. Each pays for a report (p, b) after the principal's two samples, x₁ and x₂."""

from collections.abc import Callable
from typing import NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import listed, quoted


class Terms(NamedTuple):
    """What a rule may look at, beside ln p(x₁)."""

    hit: mpq
    """p(x₁)"""
    squares: mpq
    """Σpᵢ²"""
    b: mpq
    matched: mpq
    """1 if x₁ = x₂, else 0"""


class Rule(NamedTuple):
    """The score is `rational`, plus ln p(x₁) if the rule is `logarithmic`.

    `rational` must be affine in `hit` and `matched`, so that its expectation is its value at theirs.
    """

    name: str
    formula: str
    logarithmic: bool
    rational: Callable[[Terms], mpq]
    guarantee: str | None = None
    """What is proved of every lie (r, d) about (p, b), beyond those that a search tries."""

    def __str__(self) -> str:
        return self.name


def _for_matching(terms: Terms) -> mpq:
    return terms.b * (2 * terms.matched - terms.b)


RULES = {
    rule.name: rule
    for rule in (
        Rule(
            "two-sample",
            "ln p(x₁) + 2b·[x₁ = x₂] − b²",
            logarithmic=True,
            rational=_for_matching,
            guarantee="any lie (r, d) costs at least ½(Σ|pᵢ − rᵢ|)² + (d − b)²",
        ),
        Rule(
            "brier",
            "2p(x₁) − Σpᵢ² + 2b·[x₁ = x₂] − b²",
            logarithmic=False,
            rational=lambda terms: 2 * terms.hit - terms.squares + _for_matching(terms),
            guarantee="any lie (r, d) costs exactly Σ(pᵢ − rᵢ)² + (d − b)²",
        ),
        Rule("log", "ln p(x₁)", logarithmic=True, rational=lambda terms: mpq(0)),
        Rule(
            "linear",
            "p(x₁) + 2b·[x₁ = x₂] − b²",
            logarithmic=False,
            rational=lambda terms: terms.hit + _for_matching(terms),
        ),
    )
}


def rule_named(name: str | Rule) -> Rule:
    if isinstance(name, Rule):
        return name
    if name not in RULES:
        raise InputError(f"there is no rule {quoted(name)}", f"use one of {listed(RULES)}")
    return RULES[name]
