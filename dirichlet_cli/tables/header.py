"""The one resolver of column names and JSON keys, for every kind of table."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import folded, quoted

NO_VALUE = {"", "na", "n/a", "nan", "null", "none", "-", "#n/a"}
ROW_NUMBERS = re.compile(r"|unnamed: \d+|\.\.\.\d+")
"""What pandas and R call a column of row numbers."""
REPLACED = "replaced: "
"""What marks the name of a column whose field --column has given to another."""

_IGNORED_UNDER_ANY_NAME = ("name", "prior")
"""Messages offer --ignore for these, whatever the file calls them."""


class Header(NamedTuple):
    """Where each thing stands among the names."""

    fields: dict[str, int]
    outcomes: dict[str, int]
    unknown: dict[int, str]


class Layout(NamedTuple):
    """The columns of one kind of table."""

    kind: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = {}
    numbers: tuple[str, ...] = ()
    """The required fields that hold numbers."""
    prefix: str = ""
    """Columns for each outcome, such as p_rain for the prefix p, may stand for the first of those."""
    stand_ins: tuple[str, ...] = ()
    """Optional fields of which any one does in place of the last required field."""

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)

    @property
    def wanted(self) -> str:
        """The required columns, in words."""
        each = f"{self.prefix}_rain, {self.prefix}_sun and so on"
        names = [
            f"{field} (or {each})" if self.prefix and field == self.numbers[0] else field
            for field in self.required
        ]
        if self.stand_ins:
            names[-1] += f" (or {', '.join(self.stand_ins)})"
        return (
            f"the columns {', '.join(names[:-1])} and {names[-1]}"
            if len(names) > 1
            else f"the columns {each}"
        )

    def field_of(self, name: str) -> str:
        if self.prefix and outcome_of(name, self.prefix):
            return self.numbers[0]
        return self.aliases.get(folded(name), folded(name))

    def likeness(self, names: Iterable[str]) -> float:
        """The share of the required fields that are among the names."""
        return len(self._required_among(map(self.field_of, names))) / len(self.required)

    def _required_among(self, fields: Iterable[str]) -> set[str]:
        return {self.required[-1] if each in self.stand_ins else each for each in fields}.intersection(
            self.required
        )

    def ignores(self, name: str, ignore: Collection[str]) -> bool:
        field = self.field_of(name)
        return folded(name) in ignore or (field in ignore and field in _IGNORED_UNDER_ANY_NAME)

    def resolve(self, names: Sequence[str], ignore: Collection[str]) -> Header:
        header = Header({}, {}, {})
        # Proper names come first, so that `id` beside `name` is only a spare column.
        for index in sorted(range(len(names)), key=lambda index: folded(names[index]) in self.aliases):
            name, field = names[index], self.field_of(names[index])
            if self.ignores(name, ignore) or name.startswith(REPLACED):
                continue
            label = outcome_of(name, self.prefix) if self.prefix else None
            known, key = (header.fields, field) if label is None else (header.outcomes, label)
            is_second_name = field == "name" and field in known and folded(name) != "name"
            if field not in self.fields or is_second_name:
                header.unknown[index] = name
            elif known.setdefault(key, index) != index:
                raise InputError(
                    f"{quoted(names[known[key]])} and {quoted(name)} are the same field", "keep one of them"
                )
        return header

    def absent_from(self, header: Header) -> list[str]:
        """The optional fields that it lacks. It is refused if it lacks a required one."""
        present = [*header.fields, *self.numbers[:1]] if header.outcomes else list(header.fields)
        for field in self.required:
            if field not in self._required_among(present):
                raise InputError(f"the column {field} is needed", "take it out of --ignore")
        return [field for field in self.optional if field not in present]

    def near_miss(self, name: str, absent: Sequence[str]) -> str | None:
        """The absent field that an unknown name may be meant for, and that must not be lost unseen."""
        from difflib import get_close_matches

        key = folded(name)
        if ROW_NUMBERS.fullmatch(key):
            return None
        spellings = {field: field for field in absent}
        spellings |= {alias: field for alias, field in self.aliases.items() if field in absent}
        if key in spellings:
            return spellings[key]
        words = [word for word in spellings if len(word) > 2 and word != "type"]
        near = [word for word in words if word in key] or get_close_matches(key[:40], words, 1, 0.8)
        return spellings[near[0]] if near else None


def near_miss_fault(name: str, field: str, remedy: str | None = None) -> InputError:
    remedy = remedy or f'rename it to "{field}"'
    return InputError(
        f'{quoted(name)} is unknown here, but looks like "{field}", which is absent',
        f"{remedy}; or pass --ignore {quoted(name)}",
    )


def repeated_header_fault() -> InputError:
    return InputError(
        "the header is repeated", "delete this line, if the columns below it are in the same order"
    )


@lru_cache(maxsize=1024)  # many small files share one header
def outcome_of(name: str, prefix: str) -> str | None:
    """The label in a column name such as p_rain, p.rain, P(rain) or p1."""
    found = re.fullmatch(rf"(?is){prefix}(?:[_. ](.+)|([0-9]+)| ?[(\[](.+)[)\]])", name.strip())
    return (found[1] or found[2] or found[3]).strip() if found else None


def other_command(names: Iterable[str]) -> str | None:
    """Where a file belongs that was given to the wrong command."""
    fields = {folded(name) for name in names}
    fields |= {prefix for prefix in "pc" for name in fields if outcome_of(name, prefix)}
    if {"p", "b"} <= fields:
        return "these are reports: give them to `dagg aggregate` or `dagg recover`"
    if fields & {"c", "counts"} or {"name", "outcome", "count"} <= fields:
        return "these are counts: pipe them through `dagg report` first"
    if {"question", "forecaster"} <= fields and fields & {"p", "probability"}:
        return "these are forecasts with no b: give them to `dagg pool`"
    return None
