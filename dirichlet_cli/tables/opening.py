"""From a file or a data frame to a table in memory whose header is resolved."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.tables.csv_text import CsvText
from dirichlet_cli.tables.header import Header, Layout, near_miss_fault
from dirichlet_cli.tables.source import FilePath, Source, name_of, open_source
from dirichlet_cli.tables.table import Table, floats_of
from dirichlet_cli.tables.tokeniser.column_reader import ColumnReader

if TYPE_CHECKING:
    import polars as pl


class DataFrame(Protocol):
    """One of polars or pandas."""

    @property
    def columns(self) -> Any: ...


GivenTable: TypeAlias = (
    FilePath | DataFrame | Mapping[str, Collection[object]] | Sequence[Mapping[str, object]]
)
"""A path, a data frame, a dictionary of columns or a list of rows."""


def read_table(given: object, layout: Layout, encoding: str | None, percent: bool = False) -> Table:
    is_file = isinstance(given, str | os.PathLike | Source)
    name = name_of(given) if isinstance(given, str | os.PathLike | Source) else f"the {layout.kind}"
    try:
        table = (
            _from_file(given, layout, encoding, percent)
            if is_file
            else _from_python(name, given, layout, percent)
        )
    except InputError as error:
        raise error.at(name) from None
    table.refuse_repeated_header()
    return table


def resolved(table: Table, layout: Layout, ignore: Collection[str], used: Collection[str] = ()) -> Header:
    """Its header. An unknown column that is not `used` is noted, or refused if it may be misspelt."""
    try:
        header = layout.resolve(table.names, ignore)
        absent = layout.absent_from(header)
        for name in header.unknown.values():
            if name and layout.field_of(name) not in used:
                if field := layout.near_miss(name, absent):
                    raise near_miss_fault(name, field)
                table.notes.append(f"{table.file}: ignored the column {quoted(name)}")
    except InputError as error:
        raise error.at(table.file) from None
    return header


def _from_file(given: Any, layout: Layout, encoding: str | None, percent: bool) -> Table:
    with open_source(given, encoding) as source:
        if not source.is_typed:
            return _from_text(source, layout, percent)
        from dirichlet_cli.tables.frames import stored_frame

        with source.open_bytes() as stream:
            return _from_frame(source.name, stored_frame(stream), layout, percent)


def _from_python(name: str, given: object, layout: Layout, percent: bool) -> Table:
    from dirichlet_cli.tables.frames import given_frame

    return _from_frame(name, given_frame(given), layout, percent)


def _from_frame(name: str, frame: "pl.DataFrame", layout: Layout, percent: bool) -> Table:
    from dirichlet_cli.tables.frames import column_of, filled_rows

    if layout.likeness(frame.columns) < 1:
        raise InputError(
            f"it lacks {layout.wanted}", "name them so", (f"it has {listed(map(quoted, frame.columns))}",)
        )
    columns = [column_of(column, layout.field_of(column.name) in layout.numbers, percent) for column in frame]
    table = Table(name, frame.columns, columns, np.arange(len(frame)), lambda row: f"{name}, row {row + 1}")
    return table if (filled := filled_rows(frame)).all() else table.only(filled)


def _from_text(source: Source, layout: Layout, percent: bool) -> Table:
    if not source.size:
        raise InputError("it is empty", f"give a table with {layout.wanted}")
    text, name = CsvText.find(source, [layout]), source.name
    lines, columns = ColumnReader(text, partial(floats_of, percent=percent)).read(in_order_of_labels=True)
    starts = (line.lstrip(f'" \t{text.separator}')[:1] for line in text.above)
    titles = [number for number, start in enumerate(starts, 1) if start not in ("", "#")]
    notes = [f"{name}: {note}" for note in text.title_notes(titles)]
    return Table(
        name,
        text.names[: text.width],
        columns,
        lines,
        lambda line: f"{name}, line {line}",
        notes,
        text.number,
    )
