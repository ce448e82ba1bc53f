"""From a file or a data frame to a sheet whose header is resolved."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dirichlet_cli.errors import InputError
from dirichlet_cli.files import header as headers
from dirichlet_cli.files.forecasts.sheet import Sheet, coded
from dirichlet_cli.files.source import Source, name_of, open_source
from dirichlet_cli.files.table import Table, loose_cells, too_many_cells
from dirichlet_cli.rational import is_number
from dirichlet_cli.wording import listed, quoted

if TYPE_CHECKING:
    import polars as pl

FOR_POLARS = 1 << 19
"""From this many bytes on, polars repays its import."""


class ReadOptions(NamedTuple):
    ignore: frozenset[str] = frozenset()
    encoding: str | None = None
    percent: bool = False
    where: Mapping[str, frozenset[str]] = {}
    """Only the rows that have one of these values in each of these columns."""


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

    def likeness(self, names: Sequence[str]) -> float:
        return len(set(map(self.field_of, names)).intersection(self.required)) / len(self.required)

    @property
    def wanted(self) -> str:
        wide = f" (or {self.prefix}_rain, {self.prefix}_sun and so on)" if self.prefix else ""
        return f"the columns {', '.join(self.required[:-1])} and {self.required[-1]}{wide}"


def read_sheet(given: Any, form: Form, options: ReadOptions, *, at_any_size: bool = False) -> Sheet:
    """`at_any_size` takes even a small file to polars, for a caller that has many."""
    is_file = isinstance(given, str | os.PathLike | Source)
    name = given.name if isinstance(given, Source) else name_of(given) if is_file else f"the {form.kind}"
    try:
        if not is_file:
            from dirichlet_cli.files.forecasts.frames import given_frame

            return _typed_sheet(name, given_frame(given), form)
        with (
            nullcontext(given)
            if isinstance(given, Source)
            else open_source(given, options.encoding) as source
        ):
            if not source.is_parquet:
                return _text_sheet(source, form, at_any_size or source.size >= FOR_POLARS)
            from dirichlet_cli.files.forecasts.frames import parquet_frame

            with source.open_bytes() as stream:
                return _typed_sheet(name, parquet_frame(stream), form)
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


def _typed_sheet(name: str, frame: "pl.DataFrame", form: Form) -> Sheet:
    if form.likeness(frame.columns) < 1:
        raise InputError(
            f"it lacks {form.wanted}", "name them so", (f"it has {listed(map(quoted, frame.columns))}",)
        )
    return _frame_sheet(name, frame.columns, frame, lambda row: f"{name}, row {row + 1}")


def _frame_sheet(
    name: str, names: Sequence[str], frame: "pl.DataFrame", describe: Callable[[int], str]
) -> Sheet:
    from dirichlet_cli.files.forecasts.frames import filled_rows

    sheet, filled = (
        Sheet(name, names, frame.get_columns(), np.arange(len(frame)), describe),
        filled_rows(frame),
    )
    return sheet if filled.all() else sheet.only(filled)


def _text_sheet(source: Source, form: Form, with_polars: bool) -> Sheet:
    if not source.size:
        raise InputError("it is empty", f"give a table with {form.wanted}")
    table, frame = Table.find(source, form.likeness, form.wanted), None
    name, first = source.name, table.header_line + 1

    def describe(row: int) -> str:
        return f"{name}, line {first + row}"

    if with_polars:
        from dirichlet_cli.files.forecasts.frames import csv_frame

        frame = csv_frame(table, lambda column: form.field_of(column) == form.numbers != "")
    sheet = _row_sheet(table, describe) if frame is None else _frame_sheet(name, table.names, frame, describe)
    return _without_comments(replace(sheet, notes=_titles(table), number_text=table.number))


def _row_sheet(table: Table, describe: Callable[[int], str]) -> Sheet:
    width, lines, rows = len(table.names), [], []
    for line, cells, commented in (row for block in table.blocks() for row in table.rows(block)):
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]):
                if commented:
                    continue
                raise too_many_cells(len(cells), width).at(f"line {line}")
            cells = (cells + [""] * width)[:width]
        lines.append(line - table.header_line - 1)
        rows.append(cells)
    columns = [[cells[index] for cells in rows] for index in range(width)]
    return Sheet(table.source.name, table.names, columns, np.array(lines, np.int64), describe)


def _titles(table: Table) -> list[str]:
    titles = []
    for number, line in enumerate(table.above, 1):
        cells = [cell.strip() for cell in loose_cells(line, table.separator)]
        if any(cells) and not cells[0].startswith("#"):
            if len(cells) == len(table.names) > 2 and all(cells) and any(map(is_number, cells)):
                raise InputError("a row of data stands above the header", "move the header to the top").at(
                    f"line {number}"
                )
            titles.append(str(number))
    return (
        [f"{table.source.name}: ignored the text above the header, on line {listed(titles)}"]
        if titles
        else []
    )


def _without_comments(sheet: Sheet) -> Sheet:
    """A row that starts with # is a comment, unless a digit follows, as in the question #12."""
    first = coded(sheet.columns[0])
    marked = {label for label in first.labels if label[:1] == "#" and not label[1:2].isdigit()}
    if not marked:
        return sheet
    is_marked = first.among(marked)
    comments = sheet.only(is_marked)
    named = [index for index, name in enumerate(sheet.names) if name]
    is_full = ~np.any([comments.labels(index).among({""}) for index in named], axis=0)
    if is_full.any():
        raise InputError(
            "the row starts with #, so it may be data or a comment",
            "to keep it, put an apostrophe before the #; else delete it",
            place=comments.place(int(is_full.argmax())).removeprefix(f"{sheet.file}, "),
        )
    return sheet.only(~is_marked)
