"""Delimited text as people save it: finding the header, cutting it into rows, and checking those."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import is_number
from dirichlet_cli.core.wording import folded, listed, quoted
from dirichlet_cli.tables.columns import NamedColumn, renamed, replacement_notes
from dirichlet_cli.tables.header import Layout, other_command, repeated_header_fault
from dirichlet_cli.tables.source import Decoded, Places, Source

BLOCK = 1 << 21
"""Characters in a block: enough that threads seldom wait for the interpreter between numpy's calls."""

_SEPARATORS = ",;\t|"
_TALLEST_HEADER = 100
_OPEN_CELL = re.compile(rf'(?:^|[{_SEPARATORS}]) *+"(?:[^"]++|"")*+$')
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]+\s?%?")

csv.field_size_limit(2**31 - 1)


class CsvBlock(NamedTuple):
    """Whole rows."""

    text: str
    first_line: int


class Row(NamedTuple):
    line: int
    cells: list[str]
    commented: bool
    """Whether it starts with # and no digit: #12 is a label."""


@dataclass(frozen=True)
class CsvText:
    source: Source
    layout: Layout
    separator: str
    names: list[str]
    written: list[str]
    """The names as the file has them, before --column and --across."""
    above: list[str]
    """The lines above the header."""
    header_height: int = 1
    """How many lines the header takes, since a quoted name may hold line breaks."""
    notes: tuple[str, ...] = ()

    @classmethod
    def find(
        cls, source: Source, layouts: Sequence[Layout], columns: Sequence[NamedColumn] = ()
    ) -> "CsvText":
        """The header is the first line that some separator splits into the columns of one of the layouts."""
        above: list[str] = []
        likeliest: tuple[float, int, list[str]] = (0, 1, [])
        with source.text() as text:
            lines = _Lookahead(text)
            while len(above) <= limits.LINES_ABOVE_HEADER and (line := lines.at(len(above))):
                for height, separator, names in lines.possible_headers(len(above)):
                    layout = max(layouts, key=lambda each: each.likeness(renamed(names, each, columns)))
                    fields = renamed(names, layout, columns)
                    if (likeness := layout.likeness(fields)) == 1:
                        return cls(source, layout, separator, fields, names, above, height)
                    if likeness > likeliest[0] or (not likeliest[0] and len(likeliest[2]) < len(names)):
                        likeliest = (likeness, len(above) + 1, names)
                above.append(line.rstrip("\n"))
        fault = _no_header(above, likeliest, ", or ".join(each.wanted for each in layouts), source.places)
        fault.names = likeliest[2]
        raise fault

    @property
    def header_line(self) -> int:
        return len(self.above) + 1

    @cached_property
    def width(self) -> int:
        """The columns up to the last that has a name."""
        return max(index for index, name in enumerate(self.names) if name) + 1

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that must hold numbers."""
        return [
            index
            for index, name in enumerate(self.names)
            if self.layout.field_of(name) in self.layout.numbers
        ]

    def title_notes(self, lines: Sequence[int]) -> list[str]:
        """The notes on the top of the table, given the lines there that are neither blank nor comments."""
        places = self.source.places
        for line in lines:
            cells = [cell.strip() for cell in loose_cells(self.above[line - 1], self.separator)]
            # With no column of numbers to go by, a line such as "Exported,2027" must still pass for a title.
            if self._holds_data(cells) and (self.numeric or (self.width > 2 and any(map(is_number, cells)))):
                problem = "a row of data stands above the header"
                raise InputError(problem, "move the header to the top", place=places.of(line))
        titles = [f"ignored the text above the header, on {places.of_lines(lines)}"] if lines else []
        return [*self.notes, *titles, *replacement_notes(self.names)]

    def fault_in(self, row: Row) -> InputError | None:
        """What is wrong with the shape of a row or a comment. Every reader asks this."""
        cells = row.cells
        if row.commented:
            problem = "the row starts with #, so it may be data or a comment"
            remedy = "to keep it, put an apostrophe before the #; else delete it"
            return InputError(problem, remedy) if self._holds_data(cells) else None
        if len(cells) > self.width and any(cell.strip() for cell in cells[self.width :]):
            return InputError(
                f"the row has {len(cells)} cells, but the header names {self.width}",
                "quote any cell that holds the separator, such as a decimal comma, or name the extra column",
            )
        if folded(cells[0]) in self._folded_names and {"", *map(folded, cells)} == self._folded_names:
            return repeated_header_fault()
        return None

    @cached_property
    def _folded_names(self) -> set[str]:
        return {"", *map(folded, self.written)}

    def _holds_data(self, cells: Sequence[str]) -> bool:
        if not self.numeric:
            return sum(bool(cell.strip()) for cell in cells) == self.width
        filled = [cell for i in self.numeric if i < len(cells) and (cell := cells[i].strip("# "))]
        # A question need not have every outcome, so two numbers are enough.
        is_enough = len(filled) >= min(len(self.numeric), 2)
        return is_enough and all(is_number(cell.replace(",", ".")) for cell in filled)

    def blocks(self) -> Iterator[CsvBlock]:
        with self._below_header() as text:
            line = self.header_line + self.header_height
            while lines := text.lines(BLOCK, line):
                while self._ends_inside_quotes(lines) and (
                    more := text.lines(len(lines), line + lines.count("\n"))
                ):
                    lines += more
                yield CsvBlock(lines if lines.endswith("\n") else lines + "\n", line)
                line += line_count(lines)

    def all_rows(self) -> Iterator[Row]:
        return (row for block in self.blocks() for row in self.rows(block))

    def sample(self) -> list[Row]:
        """The first rows, as far as they can be read."""
        with self._below_header() as text:
            lines = text.lines(1 << 14, self.header_line + self.header_height).split("\n")[:100]
        return [Row(0, loose_cells(line, self.separator), is_comment(line)) for line in lines]

    @contextmanager
    def _below_header(self) -> Iterator[Decoded]:
        with self.source.text() as text:
            for line in range(len(self.above) + self.header_height):
                text.lines(0, line + 1)
            yield text

    def _ends_inside_quotes(self, lines: str) -> bool:
        last = lines.rfind('"')
        # A quote that follows ordinary text cannot open a cell.
        if last < 0 or (last > 0 and lines[last - 1] not in self.separator + '\n" '):
            return False
        try:
            for _ in self.rows(CsvBlock(lines, 0)):
                pass
        except _UnclosedQuoteError:
            return True
        except InputError:
            pass  # it is reported, with its line, when the block is read
        return False

    def rows(self, block: CsvBlock) -> Iterator[Row]:
        """Every row that is not blank."""
        text, line = block
        if '"' not in text:
            for number, raw in enumerate(text.split("\n"), line):
                if raw.strip(self.separator + " \t\u00a0"):
                    yield Row(number, raw.split(self.separator), is_comment(raw))
            return
        if '" ' in text:  # the csv module allows spaces before a quoted cell, but not after it
            text = re.sub(f'(?<![^{self.separator}\n]) *+("(?:[^"]++|"")*+") *', r"\1", text)
        lines = text.split("\n")
        reader = csv.reader(
            (raw + "\n" for raw in lines), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells):
                    yield Row(line, cells, is_comment(lines[line - block.first_line]))
                line = block.first_line + reader.line_num
        except csv.Error as error:
            kind = _UnclosedQuoteError if "end of data" in str(error) else InputError
            remedy = 'close the quote at the end of the cell, and write a quote within it as ""'
            raise kind(
                "a quoted cell does not end where it should", remedy, place=self.source.places.of(line)
            ) from None

    @cached_property
    def _has_decimal_commas(self) -> bool:
        cells = (cell.strip() for row in self.sample() for cell in row.cells)
        return self.separator == ";" or any(map(_DECIMAL_COMMA.fullmatch, cells))

    def number(self, cell: str) -> str:
        """A cell's number with a decimal point, whichever mark it was written with."""
        if "," not in cell and "." not in cell:
            return cell
        found = THOUSANDS.fullmatch(cell.strip())
        if found and found[0] not in self.source.decimals and (found[1] == "," or self._has_decimal_commas):
            plain = found[0].replace(found[1], "")
            raise InputError(
                f"{quoted(found[0])} is ambiguous: its mark may separate thousands or decimals",
                f"write {plain}, or add a 0 at the end to make it a decimal",
            )
        return with_point(cell)


class _Lookahead:
    """The first lines of a text, read as they are asked for."""

    def __init__(self, text: Decoded) -> None:
        self._text = text
        self._lines: list[str] = []

    def at(self, index: int) -> str:
        while len(self._lines) <= index:
            self._lines.append(self._text.lines(0, len(self._lines) + 1))
        return self._lines[index]

    def possible_headers(self, index: int) -> Iterator[tuple[int, str, list[str]]]:
        """For the row that starts at a line: each number of lines, separator and names that it may have."""
        for row in self._rows_from(index):
            for separator in [mark for mark in _SEPARATORS if mark in row] or ",":
                names = [name.strip().replace("\n", " ") for name in loose_cells(row.lstrip("# "), separator)]
                yield row.rstrip("\n").count("\n") + 1, separator, names

    def _rows_from(self, index: int) -> list[str]:
        """If the line ends inside a quoted cell, the row on to that cell's end; and then the line alone."""
        row = line = self.at(index)
        for later in range(index + 1, index + _TALLEST_HEADER):
            if not _OPEN_CELL.search(row) or row.count('"') % 2 == 0:
                return [line] if row == line else [row, line]
            row += self.at(later)
        return [line]


class NoHeaderError(InputError):
    names: Sequence[str] = ()
    """The cells of the line that comes nearest."""


def _no_header(
    lines: Sequence[str], likeliest: tuple[float, int, list[str]], wanted: str, places: Places
) -> NoHeaderError:
    likeness, line, names = likeliest
    if start := next((number for number, text in enumerate(lines, 1) if text.lstrip().startswith("{")), None):
        return NoHeaderError(
            f"JSON starts on {places.of(start)}, below other text", "delete that text: JSON has no comments"
        )
    if len(lines) > limits.LINES_ABOVE_HEADER and not likeness:
        return NoHeaderError(
            f"there is no header within the limit of {limits.LINES_ABOVE_HEADER:,} lines from the top",
            f"start the table higher up, with {wanted}",
        )
    remedy = "name the columns so, or say which they are with --column or --across"
    if type(places) is Places:
        remedy += "; separate them with commas, semicolons or tabs"
    return NoHeaderError(
        f"no line is a header with {wanted}",
        other_command(names) or remedy,
        (f"{places.of(line)} has {listed(map(quoted, names))}",),
    )


class _UnclosedQuoteError(InputError):
    pass


def is_comment(line: str) -> bool:
    return line[:1] == "#" and not line[1:2].isdigit()


def with_point(cell: str) -> str:
    return cell.replace(",", ".") if cell.count(",") == 1 and "." not in cell else cell


def line_count(lines: str) -> int:
    if len(lines) < BLOCK:
        return lines.count("\n")
    import numpy as np  # ten times as fast, and loaded anyway for a file of this size

    return int(np.count_nonzero(np.frombuffer(lines.encode(), np.uint8) == ord("\n")))


def loose_cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])
