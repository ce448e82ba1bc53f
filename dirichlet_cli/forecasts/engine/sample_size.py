"""How many questions each learner needs, by the bounds of Lin and Chen (2023)."""

from typing import Literal, NamedTuple

from gmpy2 import ceil, exp, log, mpfr, sqrt


class Problem(NamedTuple):
    forecasters: int
    signals: int
    outcomes: int
    epsilon: float
    delta: float
    gamma: float
    evenness: float
    """c, where every Pr(signals, ω) is above c/mⁿ."""
    base_rate: float
    miss: float
    """μ₀, the mean forecast given ω = 0. It is at most the base rate."""


class Need(NamedTuple):
    method: str
    """A learner, or "any" for a lower bound."""
    kind: Literal["guarantee", "rate", "lower bound"]
    """Only a guarantee has a known constant. The others are shown with a constant of 1."""
    questions: mpfr
    formula: str
    assumes: str


def needs(problem: Problem) -> list[Need]:
    n, m, k = problem.forecasters, mpfr(problem.signals), problem.outcomes
    epsilon, surprise = mpfr(problem.epsilon), -log(problem.delta)
    free, independent = "nothing", "independent signals"
    found = [
        Need("empirical", "rate", (k * m**n + surprise) / epsilon**2, "(K·mⁿ + ln(1/δ))/ε²", free),
        Need(
            "independent",
            "rate",
            (k * log(k) * log(1 / epsilon) + surprise) / epsilon**2,
            "(K ln K·ln(1/ε) + ln(1/δ))/ε²",
            independent,
        ),
        *(_for_two_outcomes(problem) if k == 2 else []),
        Need("any", "lower bound", (m ** (n - 2) + surprise) / epsilon, "(mⁿ⁻² + ln(1/δ))/ε", free),
        Need("any", "lower bound", surprise / epsilon, "ln(1/δ)/ε", independent),
    ]
    if n == 1:
        found = [
            Need("mean", "guarantee", mpfr(0), "0", "one forecaster, whose forecast is already the best")
        ]
    return [need._replace(questions=ceil(need.questions)) for need in found]


def vote_margin(forecasters: int, epsilon: float) -> mpfr:
    """The least γ/(1 + γ) with which `strong` is sound. No γ reaches 1."""
    return 8 * sqrt(2 * log(2 / mpfr(epsilon)) / forecasters)


def fewest_voters(epsilon: float) -> int:
    """How many forecasters bring that margin below 1."""
    return int(128 * log(2 / mpfr(epsilon))) + 1


def _for_two_outcomes(problem: Problem) -> list[Need]:
    n, signals, _, _, _, gamma, c, p, miss = problem
    profiles, epsilon, delta = mpfr(signals) ** n, mpfr(problem.epsilon), mpfr(problem.delta)
    # 1/Δ², for the Δ = √ε/(2(n − 1)) that makes `moment` ε-optimal.
    sharpness = 4 * (n - 1) ** 2 / epsilon
    margin = vote_margin(n, problem.epsilon)
    strength = f"{fewest_voters(problem.epsilon):,} forecasters or more, which is not met"
    if margin < 1:
        strength = f"every likelihood ratio beyond {1 / (1 - margin):.3g}"
    for_accuracy = 54 * exp(1) * gamma * n / epsilon * log(2 / delta), "54eγn/ε·ln(2/δ)"
    # `weak` cannot run without 1/γ forecasts on the commoner truth, which may have only half the questions.
    for_one_group = mpfr(2 / (gamma * n)), "2/(γn)"
    found = [
        Need(
            "empirical",
            "guarantee",
            48 * profiles / (c * epsilon) * log(4 * profiles / delta),
            "48mⁿ/(cε)·ln(4mⁿ/δ)",
            f"every Pr(signals, ω) above c/mⁿ, c = {c:g}",
        ),
        Need(
            "moment",
            "guarantee",
            (6 * sharpness / ((1 - p) * miss * n) + 12 / min(p, 1 - p)) * log(2 / delta),
            "(24(n − 1)²/((1 − p)μ₀nε) + 12/min(p, 1 − p))·ln(2/δ)",
            f"independent signals, p = {p:g}, μ₀ = {miss:g}; it fails with chance 4δ",
        ),
        Need(
            "strong",
            "rate",
            log(1 / delta) / epsilon,
            "ln(1/δ)/ε",
            f"independent signals, {strength}",
        ),
        Need(
            "weak",
            "guarantee",
            *max(for_accuracy, for_one_group),
            f"independent signals, every likelihood ratio within {1 + gamma:g}",
        ),
    ]
    if (1 - p) * miss < epsilon / 2:
        found.append(Need("mean", "guarantee", mpfr(0), "0", "(1 − p)μ₀ < ε/2"))
    return found
