"""From a file or a data frame to a sheet whose header is resolved."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import is_number
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.tables import header as headers
from dirichlet_cli.tables.sheet import Sheet, floats_of
from dirichlet_cli.tables.source import Source, name_of, open_source
from dirichlet_cli.tables.table import Row, Table, too_many_cells
from dirichlet_cli.tables.tokeniser.table_columns import WholeTable

if TYPE_CHECKING:
    import polars as pl


class ReadOptions(NamedTuple):
    ignore: frozenset[str] = frozenset()
    encoding: str | None = None
    percent: bool = False
    where: Mapping[str, frozenset[str]] = {}
    """Only the rows that have one of these values in each of these columns."""
    exact_labels: bool = False


class Form(NamedTuple):
    """The columns of one kind of table."""

    kind: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    aliases: Mapping[str, str]
    numbers: str = ""
    """The required column of probabilities, if there is one."""
    prefix: str = ""
    """Columns for each outcome may stand for that column."""

    def field_of(self, name: str) -> str:
        is_share = self.prefix and headers.outcome_of(name, self.prefix)
        return self.numbers if is_share else headers.field_of(name, self.aliases)

    def is_numeric(self, name: str) -> bool:
        return self.field_of(name) == self.numbers != ""

    def likeness(self, names: Sequence[str]) -> float:
        return len(set(map(self.field_of, names)).intersection(self.required)) / len(self.required)

    @property
    def wanted(self) -> str:
        wide = f" (or {self.prefix}_rain, {self.prefix}_sun and so on)" if self.prefix else ""
        return f"the columns {', '.join(self.required[:-1])} and {self.required[-1]}{wide}"


def read_sheet(given: Any, form: Form, options: ReadOptions) -> Sheet:
    is_file = isinstance(given, str | os.PathLike | Source)
    name = given.name if isinstance(given, Source) else name_of(given) if is_file else f"the {form.kind}"
    try:
        if not is_file:
            from dirichlet_cli.tables.frames import given_frame

            return _typed_sheet(name, given_frame(given), form, options.percent)
        with (
            nullcontext(given)
            if isinstance(given, Source)
            else open_source(given, options.encoding) as source
        ):
            if not source.is_typed:
                return _text_sheet(source, form, options.percent)
            from dirichlet_cli.tables.frames import stored_frame

            with source.open_bytes() as stream:
                return _typed_sheet(name, stored_frame(stream), form, options.percent)
    except InputError as error:
        raise error.at(name) from None


def resolved(sheet: Sheet, form: Form, options: ReadOptions) -> headers.Header:
    """The sheet's header. A column that is passed over is noted, or refused if it may be misspelt."""
    fields = (*form.required, *form.optional)
    try:
        header = headers.resolve(sheet.names, fields, options.ignore, form.prefix, form.aliases)
        present = [*header.fields, *[form.numbers] * bool(header.outcomes)]
        if lost := [field for field in form.required if field not in present]:
            raise InputError(f"the column {lost[0]} is needed", "take it out of --ignore")
        for name in filter(None, header.unknown.values()):
            if form.field_of(name) not in options.where:
                headers.refuse_near_miss(name, [field for field in fields if field not in present])
                sheet.notes.append(f"{sheet.file}: ignored the column {quoted(name)}")
    except InputError as error:
        raise error.at(sheet.file) from None
    return header


def _typed_sheet(name: str, frame: "pl.DataFrame", form: Form, percent: bool) -> Sheet:
    from dirichlet_cli.tables.frames import column_of, filled_rows

    if form.likeness(frame.columns) < 1:
        raise InputError(
            f"it lacks {form.wanted}", "name them so", (f"it has {listed(map(quoted, frame.columns))}",)
        )
    columns = [column_of(column, form.is_numeric(column.name), percent) for column in frame]
    sheet = Sheet(name, frame.columns, columns, np.arange(len(frame)), lambda row: f"{name}, row {row + 1}")
    return sheet if (filled := filled_rows(frame)).all() else sheet.only(filled)


def _text_sheet(source: Source, form: Form, percent: bool) -> Sheet:
    if not source.size:
        raise InputError("it is empty", f"give a table with {form.wanted}")
    table = Table.find(source, form.likeness, form.wanted)
    numeric = [index for index, name in enumerate(table.names) if form.is_numeric(name)]
    whole = WholeTable(table, numeric, partial(floats_of, percent=percent), partial(_is_data, table))
    lines, columns = whole.read(in_order_of_labels=True)
    name, names = source.name, table.names[: table.width]
    return Sheet(
        name, names, columns, lines, lambda line: f"{name}, line {line}", _titles(table), table.number
    )


def _is_data(table: Table, row: Row) -> bool:
    filled, width = [bool(cell.strip()) for cell in row.cells], table.width
    if row.commented and filled[:width] == [True] * width and not any(filled[width:]):
        remedy = "to keep it, put an apostrophe before the #; else delete it"
        raise InputError("the row starts with #, so it may be data or a comment", remedy).at(
            f"line {row.line}"
        )
    if not row.commented and any(filled[width:]):
        raise too_many_cells(len(filled), width).at(f"line {row.line}")
    return not row.commented


def _titles(table: Table) -> list[str]:
    def is_data(cells: list[str]) -> bool:
        return len(cells) == len(table.names) > 2 and all(cells) and any(map(is_number, cells))

    starts = (line.lstrip(f'" \t{table.separator}')[:1] for line in table.above)
    titles = [number for number, start in enumerate(starts, 1) if start not in ("", "#")]
    return [f"{table.source.name}: {note}" for note in table.title_notes(titles, is_data)]
