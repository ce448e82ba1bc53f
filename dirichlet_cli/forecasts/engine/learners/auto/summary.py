"""A stack in plain words."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from dirichlet_cli.forecasts.engine.learners.auto.members import Calibrated, Member, Pool, Product
from dirichlet_cli.forecasts.engine.learners.model import Fact

_NAMED = 5
_NOTABLE = 0.1


def facts(
    mix: Sequence[tuple[float, Member]], records: Mapping[str, float], outcomes: Sequence[str]
) -> list[Fact]:
    shares: Counter[str] = Counter()
    for share, member in mix:
        shares[_name(member)] += share  # type: ignore[assignment]
    found = [
        ("mix" if not rank else "", f"{share:4.0%} {name}")
        for rank, (name, share) in enumerate(shares.most_common())
    ]
    return found + _leanings(mix, outcomes) + _trust(mix, records)


def _name(member: Member) -> str:
    if isinstance(member, Pool):
        pool = "geometric mean" if member.pool == "geometric" else member.pool
        return f"the {pool}, weighted by record" if member.trust else f"the plain {pool}"
    if isinstance(member, Calibrated):
        if member.slopes is not None:
            return "a logistic model with a slope for each forecaster"
        # The slope of the logits where every outcome is as likely as not.
        boldness = "bolder" if member.power + member.stretch / 2 > 1 else "more cautious"
        return f"the {'weighted' if member.trust else 'plain'} geometric mean, made {boldness}"
    if isinstance(member, Product):
        return "the product of the forecasts, as if independent"
    return "what followed the same forecasts before"


def _leanings(mix: Sequence[tuple[float, Member]], outcomes: Sequence[str]) -> list[Fact]:
    offsets = np.zeros(len(outcomes))
    for share, member in mix:
        if isinstance(member, Calibrated) and member.offsets:
            offsets += share * np.array(member.offsets)
    if np.ptp(offsets) < _NOTABLE:
        return []
    pair = f"{outcomes[int(offsets.argmax())]} against {outcomes[int(offsets.argmin())]}"
    return [
        (
            "corrects",
            f"the forecasters underrate {pair}, by about {np.exp(np.ptp(offsets)):.3g} times in odds",
        )
    ]


def _trust(mix: Sequence[tuple[float, Member]], records: Mapping[str, float]) -> list[Fact]:
    names, values = list(records), np.array(list(records.values()))
    weights, slopes, logistic = np.zeros(len(names)), np.zeros(len(names)), 0.0
    for share, member in mix:
        own = np.exp(getattr(member, "trust", 0) * values)
        weights += share * own / own.mean()
        if isinstance(member, Calibrated) and member.slopes:
            slopes += share * np.array([member.slopes.get(name, 0) for name in names])
            logistic += share
    count, found = min(_NAMED, len(names) // 2), []
    if np.ptp(weights) >= _NOTABLE:
        for name, way in (("trusts most", 1), ("trusts least", -1)):
            chosen = (index for index in np.argsort(-way * weights)[:count] if way * (weights[index] - 1) > 0)
            found.append((name, ", ".join(f"{names[index]} ×{weights[index]:.2f}" for index in chosen)))
    if logistic >= _NOTABLE and count:
        towards, away = (
            ", ".join(names[index] for index in np.argsort(way * slopes)[:count]) for way in (-1, 1)
        )
        found.append(("logistic", f"leans towards {towards}; and away from {away}"))
    return (
        [*found, ("newcomers", "count as average forecasters")] if found else [("trusts", "everyone alike")]
    )
