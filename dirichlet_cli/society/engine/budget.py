"""A fixed budget, shared by score (Kilgour and Gerchak, 2004). With merits u from 0 to 1, each of N gets

    (budget / N) · (1 + u − the mean u of the others)

A report moves only its sender's own u, so the truth stays the only best one.
"""

from collections.abc import Mapping, Sequence

from gmpy2 import mpq, mpz

from dirichlet_cli.society.engine.tally import total_of

CENTS = 100


def merit(scores: Sequence[mpq], questions: int) -> mpq:
    """u, from a person's Brier scores, which lie between −2 and 2. A question without one counts 0."""
    return (total_of([*scores, mpq(0)]) + 2 * len(scores)) / (4 * questions)


def dues(merits: Mapping[str, mpq], budget: mpq) -> dict[str, mpq]:
    """Exactly, for two people or more. They sum to the budget, and none is negative."""
    total, people = total_of(merits.values()), len(merits)
    return {name: budget / people * (1 + own - (total - own) / (people - 1)) for name, own in merits.items()}


def in_cents(amounts: Mapping[str, mpq], budget: mpq) -> dict[str, mpz]:
    """Each rounded down. The cents that are left go to the largest remainders, and among equals by name."""
    cents = {name: amount.numerator * CENTS // amount.denominator for name, amount in amounts.items()}
    left = int(budget * CENTS - sum(cents.values()))
    for name in sorted(cents, key=lambda name: (cents[name] - amounts[name] * CENTS, name))[:left]:
        cents[name] += 1
    return cents
