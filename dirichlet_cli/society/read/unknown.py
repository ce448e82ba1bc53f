"""Columns, keys and settings that dagg does not know. Those that may be meant to count are refused."""

import re
from collections.abc import Collection, Iterable, Sequence

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import is_number
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.society.heading import Overrides
from dirichlet_cli.society.read.records import REPORTS, WEIGHTS
from dirichlet_cli.tables.header import NO_VALUE, ROW_NUMBERS, near_miss_fault

SETTINGS = ("prior", "scale")
_WATCHED = ("name", "question", "round", *WEIGHTS, *SETTINGS, "types", "outcomes", "p", "b", "counts")
"""To lose any other field changes nothing, or is refused anyway."""


def absent_fields(fields: Iterable[str], present: Collection[str], overrides: Overrides) -> list[str]:
    given = {*present, *(name for name in SETTINGS if getattr(overrides, name) is not None)}
    if given.intersection(WEIGHTS):
        given.update(WEIGHTS)
    return [field for field in fields if field in _WATCHED and field not in given]


def refuse_near_miss(name: str, absent: Sequence[str]) -> None:
    # "background" and "rounded" are no rounds.
    is_round = re.search(r"(?<![a-z])rounds?(?![a-z])", folded(name))
    field = REPORTS.near_miss(name, [each for each in absent if each != "round" or is_round])
    if field in SETTINGS:
        fault = near_miss_fault(name, field, f'give "{field}" once for the whole society, or pass --{field}')
        if folded(name) == field:
            raise InputError(f"the {field} belongs to the society, not to a type", fault.remedy)
        raise fault
    if field == "agents":
        raise near_miss_fault(name, field, 'rename it to "agents", or to "name" if it holds labels')
    if field:
        raise near_miss_fault(name, field)


def refuse_head_count(name: str, absent: Collection[str]) -> None:
    """For a setting of the whole society."""
    if "scale" in absent and re.fullmatch(r"(total |number of |n_)?agents", folded(name)):
        raise InputError(
            f"{quoted(name)} is unknown here, but may be meant as the scale",
            f'call the number of agents in all "scale"; or pass --ignore {quoted(name)}',
        )


def may_be_weight(name: str, absent: Collection[str]) -> bool:
    """Where nothing else weighs the types, a spare column of numbers may well be meant to."""
    return "mass" in absent and not ROW_NUMBERS.fullmatch(folded(name)) and REPORTS.field_of(name) != "name"


def refuse_numbers(name: str, values: Iterable[str]) -> None:
    filled = [re.sub("[,'\u00a0\u202f ]", "", value) for value in values if folded(value) not in NO_VALUE]
    if filled and all(map(is_number, filled)):
        raise InputError(
            f"{quoted(name)} is unknown and holds numbers, and the types have no mass or agents",
            f'if it weighs the types, rename it to "agents" or "mass"; else pass --ignore {quoted(name)}',
        )
