"""What calamine does not tell of a sheet, or tells only after filling memory, read from the file itself."""

import io
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.tables.rewritten import column_letters
from dirichlet_cli.tables.source import check_expansion

Cell = tuple[int, int]
"""A row and a column, counted from 0."""

_Attributes = dict[str, str]

_BUILT_IN_PERCENT_FORMATS = ("9", "10")
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(..\0\0..[\0\1]\0.\0.[\0\1])\0\0", re.DOTALL)
_TOO_LARGE = "delete stray cells far from the table, or export the table as CSV"


@dataclass
class Markup:
    sheet: str
    percentages: set[Cell] | None = field(default_factory=set)
    """The cells that are shown with a % sign. None where the format does not let us tell."""
    uncalculated: set[Cell] = field(default_factory=set)
    """Formulas that were saved without their result."""
    merged: list[tuple[Cell, Cell]] | None = None
    """None where calamine can tell."""
    height: int = 0
    width: int = 0

    def reach(self, height: int, width: int) -> None:
        """calamine holds the whole rectangle round the filled cells, however empty it is."""
        self.height, self.width = max(self.height, height), max(self.width, width)
        if self.height * self.width > limits.SHEET_CELLS:
            last = f"{column_letters(self.width - 1)}{self.height}"
            raise InputError(
                f"it reaches cell {last}, which is past the limit of {limits.SHEET_CELLS:,} cells",
                _TOO_LARGE,
                place=f"sheet {quoted(self.sheet)}",
            )


def markup_reader(data: bytes) -> Callable[[str], Markup]:
    """From a sheet's name to its markup. calamine opens .xls and .ods whole, so those are checked at once."""
    if not data.startswith(b"PK"):
        spans = (struct.unpack("<IIHH", found) for found in _XLS_DIMENSIONS.findall(data))
        _check_total(sum(max(bottom - top, 0) * max(right - left, 0) for top, bottom, left, right in spans))
        return lambda sheet: Markup(sheet, percentages=None)
    archive = ZipFile(io.BytesIO(data))
    unpacked = sum(member.file_size for member in archive.infolist())
    check_expansion(len(data), unpacked)
    if unpacked > limits.UNPACKED_BYTES:
        problem = f"it unpacks to more than the limit of {limits.UNPACKED_BYTES:,} bytes"
        raise InputError(problem, "export the table as CSV")
    if damaged := archive.testzip():
        raise ValueError(f"{damaged} fails its checksum")
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return _Xlsx(archive).markup
    if "content.xml" in names and "mimetype" in names and b"spreadsheet" in archive.read("mimetype"):
        return _Ods(archive).sheets.__getitem__
    raise InputError(
        "it is a zip archive, but no .xlsx or .ods workbook", "unpack it, or save the table as .xlsx or CSV"
    )


def _check_total(cells: int) -> None:
    if cells > limits.SHEET_CELLS:
        raise InputError(f"its sheets span more than the limit of {limits.SHEET_CELLS:,} cells", _TOO_LARGE)


def _parse(archive: ZipFile, member: str, parser: expat.XMLParserType) -> None:
    with archive.open(member) as stream:
        while piece := stream.read(1 << 20):
            parser.Parse(piece)
    parser.Parse(b"", True)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


@cache
def _column_number(letters: str) -> int:
    return _column_number(letters[:-1]) * 26 + int(letters[-1], 36) - 9 if letters else 0


class _Xlsx:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._workbook = self._tree("xl/workbook.xml")

    def _tree(self, member: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(member))

    def markup(self, sheet: str) -> Markup:
        reader = _XlsxSheet(Markup(sheet), self._percent_styles)
        _parse(self._archive, self._members[sheet], reader.parser)
        # A program that cannot calculate stores 0 for every formula, and asks Excel to calculate on opening.
        asks = self._workbook.find("{*}calcPr[@fullCalcOnLoad]") is not None
        results = reader.results
        placeholders = ("", "0") if asks and {"", "0"}.issuperset(results.values()) else ("",)
        reader.markup.uncalculated = {cell for cell, result in results.items() if result in placeholders}
        return reader.markup

    @cached_property
    def _members(self) -> dict[str, str]:
        targets = {each.get("Id"): each.attrib["Target"] for each in self._tree("xl/_rels/workbook.xml.rels")}
        return {
            sheet.attrib["name"]: "xl/" + targets[value].lstrip("/").removeprefix("xl/")
            for sheet in self._workbook.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }

    @cached_property
    def _percent_styles(self) -> set[str]:
        if "xl/styles.xml" not in self._archive.namelist():
            return set()
        styles = self._tree("xl/styles.xml")
        formats = {
            each.get("numFmtId")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
            if "%" in _LITERAL_IN_FORMAT.sub("", each.get("formatCode", ""))
        }.union(_BUILT_IN_PERCENT_FORMATS)
        used = styles.iterfind("{*}cellXfs/{*}xf")
        return {str(number) for number, style in enumerate(used) if style.get("numFmtId") in formats}


class _XlsxSheet:
    def __init__(self, markup: Markup, percent_styles: set[str]) -> None:
        self.markup, self._percent_styles = markup, percent_styles
        self.results: dict[Cell, str] = {}
        """What is stored for each formula."""
        self._row = self._column = 0
        self._cell: _Attributes = {}
        self._percentages = markup.percentages = set()
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start

    def _start(self, name: str, attributes: _Attributes) -> None:
        name = _local(name) if ":" in name else name
        if name == "c":
            self.parser.CharacterDataHandler, self._cell = None, attributes
            self._column += 1
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                self._row, self._column = int(reference[len(letters) :]), _column_number(letters)
        elif name in ("v", "is"):
            self._value()
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif name == "f" and self._cell:
            self.results[self._row - 1, self._column - 1] = ""
            self.markup.reach(self._row, self._column)
        else:
            self.parser.CharacterDataHandler = None
            self._cell = {} if name == "extLst" else self._cell  # validations have formulas too

    def _value(self) -> None:
        cell = (self._row - 1, self._column - 1)
        if self._row > self.markup.height or self._column > self.markup.width:
            self.markup.reach(self._row, self._column)
        if self._cell.get("s", "0") in self._percent_styles:
            self._percentages.add(cell)
        if cell in self.results and self._cell.get("t") in ("str", "inlineStr"):
            self.results[cell] = "text"  # which may be empty, and still a result
        elif cell in self.results:
            self.parser.CharacterDataHandler = self._result

    def _result(self, text: str) -> None:
        self.results[self._row - 1, self._column - 1] += text.strip()


class _Ods:
    def __init__(self, archive: ZipFile) -> None:
        self.sheets: dict[str, Markup] = {}
        self._markup = Markup("")
        self._rows = self._columns = range(0)
        self._cells_before = 0
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise password_fault()
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        _parse(archive, "content.xml", parser)

    def _start(self, name: str, attributes: _Attributes) -> None:
        if name in ("table:table-cell", "table:covered-table-cell"):
            self._columns = _following(self._columns, attributes.get("table:number-columns-repeated"))
            self._cell(attributes)
        elif name == "table:table-row":
            self._rows = _following(self._rows, attributes.get("table:number-rows-repeated"))
            self._columns = range(0)
        elif name == "text:p":  # a formula whose result is "" has a paragraph, but no type
            self._markup.uncalculated.discard((self._rows.start, self._columns.start))
        elif name == "table:table":
            self._cells_before += self._markup.height * self._markup.width
            self._markup, self._rows = Markup(attributes.get("table:name", ""), merged=[]), range(0)
            self.sheets[self._markup.sheet] = self._markup

    def _cell(self, attributes: _Attributes) -> None:
        markup, kind = self._markup, attributes.get("office:value-type")
        if not (kind or "table:formula" in attributes or "office:value" in attributes):
            return
        markup.reach(self._rows.stop, self._columns.stop)
        _check_total(self._cells_before + markup.height * markup.width)
        row, column = self._rows.start, self._columns.start
        if kind == "percentage" and markup.percentages is not None:
            markup.percentages.update(product(self._rows, self._columns))
        if kind is None and "table:formula" in attributes:
            markup.uncalculated.add((row, column))
        down, right = (int(attributes.get(f"table:number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if down * right > 1 and markup.merged is not None:
            markup.merged.append(((row, column), (row + down - 1, column + right - 1)))


def _following(earlier: range, repeats: str | None) -> range:
    return range(earlier.stop, earlier.stop + int(repeats or 1))


def password_fault() -> InputError:
    return InputError("the workbook is protected by a password", "save a copy without one")
