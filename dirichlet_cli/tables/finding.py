"""From any source to CSV text with its header, as --sheet, --column and --across would have it."""

from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeGuard

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import folded
from dirichlet_cli.tables.columns import (
    absent_header_fault,
)
from dirichlet_cli.tables.csv_text import CsvText, NoHeaderError
from dirichlet_cli.tables.request import Request, Taken
from dirichlet_cli.tables.source import Source


class DataFrame(Protocol):
    """One of polars or pandas."""

    @property
    def columns(self) -> Any: ...


def find_table(source: Source, request: Request) -> tuple[CsvText, Taken]:
    """Read on from the text's own source, which may be a rewritten one."""
    request.check_fields()
    taken = Taken()
    if source.is_workbook:
        text, taken = _in_workbook(source, request)
    else:
        text = _with_header(_as_text(source), request)
    try:
        taken = taken._replace(columns=request.columns_among(text.written, text.layout))
    except InputError as error:
        raise error.at(text.source.places.of(text.header_line)) from None
    if request.is_across:
        from dirichlet_cli.tables.across.turning import turned

        text = turned(text, request.layouts, request.options)
    return text, taken


def is_frame(given: object) -> TypeGuard[DataFrame]:
    return hasattr(given, "columns")


def source_of_frame(name: str, frame: DataFrame) -> Source:
    from dirichlet_cli.tables.frames import frame_source, given_frame

    try:
        return frame_source(name, given_frame(frame))
    except InputError as error:
        raise error.at(name) from None


def _as_text(source: Source) -> Source:
    if not source.is_typed:
        return source
    from dirichlet_cli.tables.frames import frame_source, stored_frame

    with source.open_bytes() as stream:
        return frame_source(source.name, stored_frame(stream))


def _with_header(source: Source, request: Request) -> CsvText:
    layouts = request.layouts
    if request.is_across:
        from dirichlet_cli.tables.across.keys import KeyLayout

        layouts = [KeyLayout.of(layouts, request.options)]
    try:
        return CsvText.find(source, layouts, request.options.column)
    except NoHeaderError as error:
        error.details += tuple(
            absent_header_fault(column, error.names).problem
            for column in request.options.column
            if any(map(column.fits, layouts)) and not any(map(column.is_called, error.names))
        )
        raise


def _in_workbook(source: Source, request: Request) -> tuple[CsvText, Taken]:
    from dirichlet_cli.tables.workbook.book import Workbook

    book, wanted, main = Workbook(source, request.percent), request.options.sheet, request.main
    named = book.named(wanted)
    taken = main.sheets[0] if main and main.workbook == book.checksum else None
    # A name may be meant for the job's other table, but none may go unheeded.
    owed = [name for name in wanted if not (main and folded(name) in map(folded, main.sheets))]
    if owed and not book.named(owed):
        raise book.absent_sheet_fault(owed[0])
    find = partial(_with_header, request=request)
    if named and not owed and not taken and not book.has_table(named, find):
        named = []  # the names are the main table's
    sheet, top, notes = book.choose(named, find, taken)
    used, numeric = _columns_read(top, request)
    text = _with_header(sheet.table(top, used, numeric), request)
    return replace(text, notes=(*notes, *text.notes)), Taken((), [sheet.name], book.checksum)


def _columns_read(text: CsvText, request: Request) -> tuple[set[int], set[int]]:
    """Those that will be read, and those among them that may hold probabilities or counts."""
    layout, ignore = text.layout, request.options.ignore
    fields = {
        index: layout.field_of(name)
        for index, name in enumerate(text.names)
        if name and not layout.ignores(name, ignore) and text.separator == ","
    }
    remaining = {index for index, field in fields.items() if request.is_across and field not in layout.fields}
    used = {index for index, field in fields.items() if field in layout.fields}
    numeric = {index for index in used if fields[index] in (*layout.numbers, *layout.stand_ins)}
    return used | remaining, numeric | remaining
