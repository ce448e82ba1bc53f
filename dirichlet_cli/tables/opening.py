"""From a file or a data frame to a table in memory whose header is resolved."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.tables.columns import renamed, replacement_notes
from dirichlet_cli.tables.finding import DataFrame, find_table
from dirichlet_cli.tables.header import Header, Layout, near_miss_fault
from dirichlet_cli.tables.request import Request, Taken
from dirichlet_cli.tables.source import FilePath, Source, name_of, open_source
from dirichlet_cli.tables.table import Table, floats_of
from dirichlet_cli.tables.tokeniser.column_reader import ColumnReader

if TYPE_CHECKING:
    import polars as pl


GivenTable: TypeAlias = (
    FilePath | DataFrame | Mapping[str, Collection[object]] | Sequence[Mapping[str, object]]
)
"""A path, a data frame, a dictionary of columns or a list of rows."""


def read_table(given: object, request: Request) -> Table:
    is_file = isinstance(given, str | os.PathLike | Source)
    name = (
        name_of(given) if isinstance(given, str | os.PathLike | Source) else f"the {request.layouts[0].kind}"
    )
    try:
        table = _from_file(given, request) if is_file else _from_python(name, given, request)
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


def _from_file(given: Any, request: Request) -> Table:
    with open_source(given, request.options.encoding) as source:
        if not source.is_typed:
            return _from_text(source, request)
        from dirichlet_cli.tables.frames import stored_frame

        with source.open_bytes() as stream:
            return _from_frame(source.name, stored_frame(stream), request)


def _from_python(name: str, given: object, request: Request) -> Table:
    from dirichlet_cli.tables.frames import given_frame

    return _from_frame(name, given_frame(given), request)


def _from_frame(name: str, frame: "pl.DataFrame", request: Request) -> Table:
    from dirichlet_cli.tables.frames import column_of, filled_rows, frame_source

    if request.is_across:
        return _from_text(frame_source(name, frame), request)
    request.check_fields()
    [layout] = request.layouts
    taken = Taken(request.columns_among(frame.columns, layout))
    names = renamed(frame.columns, layout, taken.columns)
    if layout.likeness(names) < 1:
        remedy = "name them so, or say which they are with --column or --across"
        raise InputError(
            f"it lacks {layout.wanted}", remedy, (f"it has {listed(map(quoted, frame.columns))}",)
        )
    columns = [
        column_of(cells, layout.field_of(field) in layout.numbers, request.percent)
        for field, cells in zip(names, frame, strict=True)
    ]
    notes = [f"{name}: {note}" for note in replacement_notes(names)]
    table = Table(
        name,
        names,
        columns,
        np.arange(len(frame)),
        lambda row, _: f"{name}, row {row + 1}",
        notes,
        taken=taken,
    )
    return table if (filled := filled_rows(frame)).all() else table.only(filled)


def _from_text(source: Source, request: Request) -> Table:
    if not source.size:
        raise InputError("it is empty", f"give a table with {request.layouts[0].wanted}")
    text, taken = find_table(source, request)
    name, places = source.name, text.source.places
    reader = ColumnReader(text, partial(floats_of, percent=request.percent))
    lines, columns = reader.read(in_order_of_labels=True)
    starts = (line.lstrip(f'" \t{text.separator}')[:1] for line in text.above)
    titles = [number for number, start in enumerate(starts, 1) if start not in ("", "#")]
    notes = [f"{name}: {note}" for note in text.title_notes(titles)]
    return Table(
        name,
        text.names[: text.width],
        columns,
        lines,
        lambda line, column: f"{name}, {places.of(line, column)}",
        notes,
        text.number,
        taken,
    )
