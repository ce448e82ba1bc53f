"""The one resolver of column names and JSON keys."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import is_number
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.society.outcomes import Outcomes

ALIASES = {"alpha0": "prior", "h": "scale", "mu": "mass", "weight": "mass", "id": "name", "type": "name"}
_ROW_NUMBERS = re.compile(r"|unnamed: \d+|\.\.\.\d+")
"""What pandas and R call a column of row numbers."""
NO_VALUE = {"", "na", "n/a", "nan", "null", "none", "-", "#n/a"}


class Header(NamedTuple):
    """Where each thing stands among the names."""

    fields: dict[str, int]
    outcomes: dict[str, int]
    unknown: dict[int, str]

    def outcome_columns(self) -> tuple[Outcomes, list[int]]:
        """The outcomes and their columns. Numbering from 0 or from 1 fixes their order."""
        for first in (0, 1):
            numbers = tuple(str(first + index) for index in range(len(self.outcomes)))
            if all(number in self.outcomes for number in numbers):
                return Outcomes(numbers, ordered=True), [self.outcomes[number] for number in numbers]
        return Outcomes(tuple(self.outcomes), ordered=False), list(self.outcomes.values())


def field_of(name: str, aliases: Mapping[str, str] = ALIASES) -> str:
    key = folded(name)
    return aliases.get(key, key)


def outcome_of(name: str, prefix: str) -> str | None:
    """The label in a column name such as p_rain, p.rain, P(rain) or p1."""
    found = re.fullmatch(rf"(?is){prefix}(?:[_. ](.+)|([0-9]+)| ?[(\[](.+)[)\]])", name.strip())
    return (found[1] or found[2] or found[3]).strip() if found else None


def resolve(
    names: Sequence[str],
    fields: Collection[str],
    ignore: Collection[str],
    prefix: str = "",
    aliases: Mapping[str, str] = ALIASES,
) -> Header:
    header = Header({}, {}, {})
    # Proper names come first, so that `id` beside `name` is only a spare column.
    for index in sorted(range(len(names)), key=lambda index: folded(names[index]) in aliases):
        name, field = names[index], field_of(names[index], aliases)
        if folded(name) in ignore:
            continue
        label = outcome_of(name, prefix) if prefix else None
        known, key = (header.fields, field) if label is None else (header.outcomes, label)
        if label is None and (field not in fields or (field == "name" != folded(name) and field in known)):
            header.unknown[index] = name
        elif known.setdefault(key, index) != index:
            raise InputError(
                f"{quoted(names[known[key]])} and {quoted(name)} are the same field", "keep one of them"
            )
    if "mass" in header.fields and "agents" in header.fields and prefix:
        raise InputError(
            "there are columns for both mass and agents", "keep one, or name the other in --ignore"
        )
    return header


def other_command(names: Iterable[str]) -> str | None:
    """Where a file belongs that was given to the wrong command."""
    fields = {
        "p" if outcome_of(name, "p") else "c" if outcome_of(name, "c") else folded(name) for name in names
    }
    if {"p", "b"} <= fields:
        return "these are reports: give them to `dagg aggregate` or `dagg recover`"
    if fields & {"c", "counts"} or {"name", "outcome", "count"} <= fields:
        return "these are counts: pipe them through `dagg report` first"
    if {"question", "forecaster"} <= fields and fields & {"p", "probability"}:
        return "these are forecasts with no b: give them to `dagg pool`"
    return None


def absent_fields(fields: Iterable[str], present: Collection[str]) -> list[str]:
    weights = ("mass", "agents")
    weighted = any(weight in present for weight in weights)
    return [field for field in fields if field not in present and not (weighted and field in weights)]


def refuse_near_miss(name: str, absent: Sequence[str]) -> None:
    """Ignoring a misspelt field would change the answer without a sign."""
    from difflib import get_close_matches

    key = folded(name)
    if _ROW_NUMBERS.fullmatch(key):
        return
    spellings = {field: field for field in absent} | {
        a: field for a, field in ALIASES.items() if field in absent
    }
    words = [word for word in spellings if len(word) > 2 and word != "type"]
    near = [key] if key in spellings else [word for word in words if word in key]
    near = near or get_close_matches(key[:40], words, 1, 0.8)
    if near:
        field = spellings[near[0]]
        problem = f'{quoted(name)} is unknown here, but looks like "{field}", which is absent'
        remedy = f'rename it to "{field}"' + ', or to "name" if it holds labels' * (field == "agents")
        if field in ("prior", "scale"):
            problem = f"the {field} belongs to the society, not to a type" if key == field else problem
            remedy = f'give "{field}" once for the whole society, or pass --{field}'
        raise InputError(problem, f"{remedy}; or pass --ignore {quoted(name)}")


def refuse_head_count(name: str, absent: Collection[str]) -> None:
    """For a setting of the whole society."""
    if "scale" in absent and re.fullmatch(r"(total |number of |n_)?agents", folded(name)):
        raise InputError(
            f"{quoted(name)} is unknown here, but may be meant as the scale",
            f'call the number of agents in all "scale"; or pass --ignore {quoted(name)}',
        )


def may_be_weight(name: str, absent: Collection[str]) -> bool:
    """Where nothing else weighs the types, a spare column of numbers may well be meant to."""
    return "mass" in absent and not _ROW_NUMBERS.fullmatch(folded(name)) and field_of(name) != "name"


def refuse_numbers(name: str, values: Iterable[str]) -> None:
    filled = [re.sub("[,'\u00a0\u202f ]", "", value) for value in values if folded(value) not in NO_VALUE]
    if filled and all(map(is_number, filled)):
        raise InputError(
            f"{quoted(name)} is unknown and holds numbers, and the types have no mass or agents",
            f'if it weighs the types, rename it to "agents" or "mass"; else pass --ignore {quoted(name)}',
        )
