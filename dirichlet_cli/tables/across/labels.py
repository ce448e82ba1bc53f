"""Telling outcomes and forecasters from fields, where they are spelt alike: the B of A, B and C is no b."""

from collections.abc import Collection, Sequence

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import folded, listed, quoted
from dirichlet_cli.tables.header import Layout

_MIDDLE = {"medium", "med", "mid", "middle", "moderate", "normal", "average", "very low", "very high"}
_COMPANIONS = {
    "b": {"a", "c"},
    "n": {"y", "j", "m", "o", "s"},
    "p": {"o", "q"},
    "low": _MIDDLE,
    "high": _MIDDLE,
}
"""Beside one of these, a field's name is one of a series of labels."""


def confidence_fields(layout: Layout) -> tuple[str, ...]:
    return (*layout.numbers[1:], *layout.stand_ins)


def is_in_a_series(label: str, labels: Collection[str]) -> bool:
    key = folded(label)
    # Letters of one series have one case, so in Y, N and n the field is n.
    others = {folded(other) for other in labels if len(key) > 1 or other.isupper() == label.isupper()}
    if "x" in others:
        others.discard("y")  # which then is no yes
    return not _COMPANIONS.get(key, set()).isdisjoint(others)


def fields_among(labels: Sequence[str], layout: Layout, fields: Collection[str]) -> dict[str, str]:
    """The labels that stand for one of the fields, each with its field. The others are outcomes."""
    found = {
        label: field
        for label in labels
        if (field := layout.aliases.get(folded(label), folded(label))) in fields
        and not is_in_a_series(label, labels)
    }
    # A range is for a chance, so with no chance beside them low and high are the outcomes.
    if len(found) == len(labels) and layout.numbers[0] not in found.values():
        return {label: field for label, field in found.items() if field not in ("low", "high")}
    return found


def require_confidence(outcomes: Sequence[str], fields: Collection[str], layout: Layout) -> None:
    """Refuses outcomes of which one may have been meant for the confidence, since nothing else gives it."""
    confidence = confidence_fields(layout)
    doubtful = [label for label in outcomes if folded(label) in confidence]
    if doubtful and set(confidence).isdisjoint(fields):
        raise InputError(
            f"{quoted(doubtful[0])} may be the confidence, or one of {listed(map(quoted, outcomes))}",
            "if it is the confidence, give the others longer labels; if not, add the confidence",
        )
