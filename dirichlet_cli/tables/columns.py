"""`--column FIELD=HEADER`: the user's own names for the columns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.tables.header import REPLACED, Layout, outcome_of


class NamedColumn(NamedTuple):
    field: str
    header: str

    def fits(self, layout: Layout) -> bool:
        return layout.field_of(self.field) in layout.fields

    def is_called(self, name: str) -> bool:
        return name.casefold().split() == self.header.casefold().split()


def named_columns(given: Mapping[str, object] | str | Iterable[str]) -> tuple[NamedColumn, ...]:
    if isinstance(given, Mapping):
        given = [f"{field}={header}" for field, header in given.items()]
    columns = []
    for text in map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]):
        field, _, header = (part.strip() for part in text.partition("="))
        if not field or not header:
            raise InputError(f"{quoted(text)} is not FIELD=HEADER", "write it like question=Topic")
        columns.append(NamedColumn(field, header))
    return tuple(dict.fromkeys(columns))


def found_among(names: Sequence[str], layout: Layout, columns: Iterable[NamedColumn]) -> list[NamedColumn]:
    return [column for column in columns if column.fits(layout) and any(map(column.is_called, names))]


def renamed(names: Sequence[str], layout: Layout, columns: Sequence[NamedColumn]) -> list[str]:
    """Each named column goes by its field, and a column that went by that field is marked as replaced."""
    if not (found := found_among(names, layout, columns)):
        return list(names)
    taken = {_meaning(column.field, layout) for column in found}
    return [
        next((column.field for column in found if column.is_called(name)), None)
        or (REPLACED + name if _meaning(name, layout) in taken else name)
        for name in names
    ]


def _meaning(name: str, layout: Layout) -> tuple[str, str | None]:
    return layout.field_of(name), outcome_of(name, layout.prefix) if layout.prefix else None


def refuse_clashes(names: Sequence[str], layout: Layout, columns: Sequence[NamedColumn]) -> None:
    headers: dict[object, str] = {}
    found = found_among(names, layout, columns)
    for column in found:
        field, header = column
        if sum(map(column.is_called, names)) > 1:
            raise InputError(f"several columns are called {quoted(header)}", "give each its own header")
        if sum(column.is_called(other.header) for other in found) > 1:
            raise InputError(f"--column gives {quoted(header)} for two fields", "keep one of them")
        if (other := headers.setdefault(_meaning(field, layout), header)) != header:
            raise InputError(f"--column gives {quoted(other)} and {quoted(header)} for {field}", "keep one")


def replacement_notes(names: Iterable[str]) -> list[str]:
    return [
        f"ignored the column {quoted(name.removeprefix(REPLACED))}, since --column names another for it"
        for name in names
        if name.startswith(REPLACED)
    ]


def refuse_unknown_fields(columns: Iterable[NamedColumn], layouts: Collection[Layout]) -> None:
    for column in columns:
        if not any(map(column.fits, layouts)):
            fields = [field for layout in layouts for field in layout.fields]
            fields += [f"{layout.prefix}_OUTCOME" for layout in layouts if layout.prefix]
            raise InputError(
                f"--column names {quoted(column.field)}, which is no field here",
                f"write FIELD=HEADER, where FIELD is one of {listed(dict.fromkeys(fields), 20)}",
            )


def absent_header_fault(column: NamedColumn, names: Iterable[str]) -> InputError:
    return InputError(
        f"there is no column {quoted(column.header)}, which --column gives for {column.field}",
        f"use one of {listed((quoted(name) for name in names if name), 20)}",
    )
