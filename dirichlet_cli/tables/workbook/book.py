"""Opening a workbook, and choosing the sheet that holds the table."""

import io
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import folded, listed, printable, quoted
from dirichlet_cli.tables.csv_text import CsvText, NoHeaderError
from dirichlet_cli.tables.source import Source
from dirichlet_cli.tables.workbook.markup import markup_reader, password_fault
from dirichlet_cli.tables.workbook.sheet import Sheet

_MOST_LISTED = 20


class Chosen(NamedTuple):
    sheet: Sheet
    top: CsvText
    """Its first rows, with the header."""
    notes: tuple[str, ...] = ()


class Workbook:
    def __init__(self, source: Source, percent: bool) -> None:
        self._file, self._percent = source.name, percent
        with source.open_bytes() as stream:
            data = stream.read()
        self.checksum = zlib.crc32(data)
        with _refusing_damage():
            self._markup_of = markup_reader(data)
            with _without_standard_error():
                self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self._names = [each.name for each in sheets]
        self._visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]

    def named(self, wanted: Sequence[str]) -> list[str]:
        return [name for name in self._names if folded(name) in map(folded, wanted)]

    def has_table(self, names: Sequence[str], find: Callable[[Source], CsvText]) -> bool:
        return bool(self._fitting(names, find)[0])

    def absent_sheet_fault(self, name: str) -> InputError:
        return InputError(f"there is no sheet {quoted(name)}", f"give --sheet one of {_listed(self._names)}")

    def choose(self, named: Sequence[str], find: Callable[[Source], CsvText], taken: str | None) -> Chosen:
        """The one sheet in which `find` sees a header, among those named or else among the visible ones.

        A sheet that another table has `taken` is the last resort, since forecasts would pass for truths.
        """
        names = [name for name in named if name != taken] or [name for name in self._visible if name != taken]
        fitting, faults = self._fitting(names, find)
        if taken and not fitting and not faults:
            fitting, faults = self._fitting([taken], find)
        if len(fitting) > 1:
            raise InputError(
                f"several sheets hold such a table: {_listed([each.sheet.name for each in fitting])}",
                f"choose one, as in --sheet {quoted(fitting[0].sheet.name)}",
            )
        if not fitting:
            raise self._no_table(faults)
        [chosen] = fitting
        if faults and not taken and not named:
            note = f"read the sheet {quoted(chosen.sheet.name)}, since no other has such a header"
            return chosen._replace(notes=(note,))
        return chosen

    def _fitting(
        self, names: Sequence[str], find: Callable[[Source], CsvText]
    ) -> tuple[list[Chosen], list[NoHeaderError]]:
        fitting, faults = [], []
        for sheet in map(self._sheet, names):
            try:
                if sheet.has_data:
                    fitting.append(Chosen(sheet, find(sheet.top())))
            except NoHeaderError as error:
                faults.append(error)
        return fitting, faults

    def _sheet(self, name: str) -> Sheet:
        with _refusing_damage():
            markup = self._markup_of(name)
            cells = self._book.get_sheet_by_name(name, load_merged_cells=markup.merged is None)
            if markup.merged is None:
                markup.merged = cells.merged_cell_ranges
        return Sheet(self._file, cells, markup, self._percent)

    def _no_table(self, faults: Sequence[InputError]) -> InputError:
        details = [detail for fault in faults[:_MOST_LISTED] for detail in fault.details]
        if hidden := [name for name in self._names if name not in self._visible]:
            details.append(f"a hidden sheet is read only if --sheet names it: {_listed(hidden)}")
        if not faults:
            return InputError("the sheet is empty", "give a workbook with a table in it", tuple(details))
        return InputError(faults[0].problem, faults[0].remedy, tuple(details))


def _listed(names: Sequence[str]) -> str:
    return listed(map(quoted, names), _MOST_LISTED)


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """A damaged .xls makes calamine panic, and Rust prints its backtrace before we can catch that."""
    with ExitStack() as stack:
        with suppress(OSError):  # it may be closed
            original = os.dup(2)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        yield


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise password_fault() from None
    except (InputError, MemoryError):
        raise
    except BaseException as error:
        # Damage shows as any error of the zip, XML and Rust readers. A panic in Rust is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            "it is a damaged workbook, or another kind of document",
            "open it in a spreadsheet, and save it again as .xlsx or CSV",
            (printable(str(error)[:200]),),
        ) from None
