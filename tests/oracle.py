"""The mathematics run forwards on `fractions`. It shares no code with the product."""

import json
from decimal import Decimal
from fractions import Fraction
from itertools import product


def report(counts, prior):
    alpha = [Fraction(start) + count for start, count in zip(prior, counts, strict=True)]
    total = sum(alpha)
    p = [a / total for a in alpha]
    # The second draw is predicted after seeing the first.
    return p, sum(share * (a + 1) / (total + 1) for share, a in zip(p, alpha, strict=True))


def pooled(all_counts, prior, agents=None):
    agents = agents or [1] * len(all_counts)
    beta = [
        Fraction(start) + sum(many * counts[i] for many, counts in zip(agents, all_counts, strict=True))
        for i, start in enumerate(prior)
    ]
    return [value / sum(beta) for value in beta]


def compositions(total, parts):
    if parts == 1:
        yield (total,)
        return
    for first in range(total + 1):
        for rest in compositions(total - first, parts - 1):
            yield (first, *rest)


def society_csv(all_counts, prior, write=str, **columns):
    """A table of honest reports. Each keyword adds a column."""
    header = [*columns, *(f"p_{i + 1}" for i in range(len(prior))), "b"]
    lines = ["# prior: " + ", ".join(map(str, prior)), ",".join(header)]
    for row, counts in enumerate(all_counts):
        p, b = report(counts, prior)
        lines.append(",".join([*(str(column[row]) for column in columns.values()), *map(write, [*p, b])]))
    return "\n".join(lines) + "\n"


def society_json(all_counts, prior, write=str, indent=None, **columns):
    types = []
    for row, counts in enumerate(all_counts):
        p, b = report(counts, prior)
        own = {key: str(column[row]) for key, column in columns.items()}
        types.append(own | {"p": list(map(write, p)), "b": write(b)})
    return json.dumps({"prior": list(map(str, prior)), "types": types}, indent=indent)


def fractions(values):
    return [Fraction(str(value)) for value in values]


def decimal(value):
    return Decimal(value.numerator) / value.denominator


def score(rule, p, b, first, second):
    """In the current decimal context."""
    matching = decimal(2 * b * (first == second) - b * b)
    if rule == "brier":
        return decimal(2 * p[first] - sum(share * share for share in p)) + matching
    if rule == "linear":
        return decimal(p[first]) + matching
    return decimal(p[first]).ln() + (matching if rule == "two-sample" else 0)


def expected_score(rule, counts, prior, p, b):
    """Summed over every pair of samples."""
    alpha = [Fraction(start) + count for start, count in zip(prior, counts, strict=True)]
    total, pairs = sum(alpha), product(range(len(alpha)), repeat=2)
    return sum(
        decimal(alpha[i] * (alpha[j] + (i == j)) / total / (total + 1)) * score(rule, p, b, i, j)
        for i, j in pairs
    )


def regret(rule, truth, lie):
    """By the closed formula of the two truthful rules."""
    (p, b), (r, d) = truth, lie
    if rule == "brier":
        return decimal(sum((x - y) ** 2 for x, y in zip(p, r, strict=True)) + (d - b) ** 2)
    return sum(decimal(x) * decimal(x / y).ln() for x, y in zip(p, r, strict=True)) + decimal((d - b) ** 2)
