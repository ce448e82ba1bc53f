"""Delimited text as people save it: finding the header and the separator, and cutting it into rows."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.tables.header import other_command
from dirichlet_cli.tables.source import Source
from dirichlet_cli.tables.text import Text

BLOCK = 1 << 21
"""Characters in a block: enough that threads seldom wait for the interpreter between numpy's calls."""
FORMULA = re.compile(r"'*[=+\-@#]")
"""What starts a formula or a comment. Such a label is written with an apostrophe before it."""

_SEPARATORS = ",;\t|"
_TALLEST_HEADER = 100
_OPEN_CELL = re.compile(rf'(?:^|[{_SEPARATORS}]) *+"(?:[^"]++|"")*+$')
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]+\s?%?")

csv.field_size_limit(2**31 - 1)


class Lines(NamedTuple):
    """Whole rows."""

    text: str
    first_line: int


class Row(NamedTuple):
    line: int
    cells: list[str]
    commented: bool
    """Whether it starts with # and no digit: #12 is a label."""


@dataclass(frozen=True)
class Table:
    source: Source
    separator: str
    names: list[str]
    above: list[str]
    """The lines above the header."""
    header_height: int = 1
    """How many lines the header takes, since a quoted name may hold line breaks."""

    @classmethod
    def find(cls, source: Source, likeness: Callable[[Sequence[str]], float], wanted: str) -> "Table":
        """The header is the first line that some separator splits into names with a likeness of 1."""
        above: list[str] = []
        best: tuple[float, int, list[str]] = (0, 1, [])
        with source.text() as text:
            lines = _Lookahead(text)
            while len(above) <= limits.LINES_ABOVE_HEADER and (line := lines.at(len(above))):
                for row in lines.rows_from(len(above)):
                    for separator in [mark for mark in _SEPARATORS if mark in row] or ",":
                        names = [
                            " ".join(name.strip().split("\n"))
                            for name in loose_cells(row.lstrip("# "), separator)
                        ]
                        if (score := likeness(names)) >= 1:
                            return cls(source, separator, names, above, row.rstrip("\n").count("\n") + 1)
                        if score > best[0] or not best[2]:
                            best = (score, len(above) + 1, names if any(names) else [])
                above.append(line.rstrip("\n"))
        if len(above) > limits.LINES_ABOVE_HEADER and not best[0]:
            raise InputError(
                f"there is no header within the limit of {limits.LINES_ABOVE_HEADER:,} lines from the top",
                f"start the table higher up, with {wanted}",
            )
        if start := next(
            (number for number, line in enumerate(above, 1) if line.lstrip().startswith("{")), None
        ):
            raise InputError(
                f"JSON starts on line {start}, below other text", "delete that text: JSON has no comments"
            )
        raise InputError(
            f"no line is a header with {wanted}",
            other_command(best[2])
            or "name the columns so, and separate them with commas, semicolons or tabs",
            (f"line {best[1]} has {listed(map(quoted, best[2]))}",),
        )

    @property
    def header_line(self) -> int:
        return len(self.above) + 1

    @property
    def width(self) -> int:
        """The columns up to the last that has a name."""
        return max(index for index, name in enumerate(self.names) if name) + 1

    def title_notes(self, lines: Sequence[int], is_data: Callable[[list[str]], bool]) -> list[str]:
        """For the lines above the header that are neither blank nor comments."""
        for line in lines:
            if is_data([cell.strip() for cell in loose_cells(self.above[line - 1], self.separator)]):
                problem = "a row of data stands above the header"
                raise InputError(problem, "move the header to the top", place=f"line {line}")
        return [f"ignored the text above the header, on line {listed(map(str, lines))}"] if lines else []

    def blocks(self) -> Iterator[Lines]:
        with self._below_header() as text:
            line = self.header_line + self.header_height
            while lines := text.lines(BLOCK, line):
                while self._ends_inside_quotes(lines) and (
                    more := text.lines(len(lines), line + lines.count("\n"))
                ):
                    lines += more
                yield Lines(lines if lines.endswith("\n") else lines + "\n", line)
                line += _line_count(lines)

    def sample(self) -> list[Row]:
        """The first rows, as far as they can be read."""
        with self._below_header() as text:
            lines = text.lines(1 << 14, self.header_line + self.header_height).split("\n")[:100]
        return [Row(0, loose_cells(line, self.separator), _is_comment(line)) for line in lines]

    @contextmanager
    def _below_header(self) -> Iterator[Text]:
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
            for _ in self.rows(Lines(lines, 0)):
                pass
        except _UnclosedQuoteError:
            return True
        except InputError:
            pass  # it is reported, with its line, when the block is read
        return False

    def rows(self, block: Lines) -> Iterator[Row]:
        """Every row that is not blank."""
        text, line = block
        if '"' not in text:
            for number, raw in enumerate(text.split("\n"), line):
                if raw.strip(self.separator + " \t\u00a0"):
                    yield Row(number, raw.split(self.separator), _is_comment(raw))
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
                    yield Row(line, cells, _is_comment(lines[line - block.first_line]))
                line = block.first_line + reader.line_num
        except csv.Error as error:
            kind = _UnclosedQuoteError if "end of data" in str(error) else InputError
            remedy = 'close the quote at the end of the cell, and write a quote within it as ""'
            raise kind("a quoted cell does not end where it should", remedy, place=f"line {line}") from None

    @cached_property
    def _has_decimal_commas(self) -> bool:
        cells = (cell.strip() for row in self.sample() for cell in row.cells)
        return self.separator == ";" or any(map(_DECIMAL_COMMA.fullmatch, cells))

    def number(self, cell: str) -> str:
        """A cell's number with a decimal point, whichever mark it was written with."""
        if "," not in cell and "." not in cell:
            return cell
        found = _THOUSANDS.fullmatch(cell.strip())
        if found and (found[1] == "," or self._has_decimal_commas):
            plain = found[0].replace(found[1], "")
            raise InputError(
                f"{quoted(found[0])} is ambiguous: its mark may separate thousands or decimals",
                f"write {plain}, or add a 0 at the end to make it a decimal",
            )
        return with_point(cell)


class _Lookahead:
    """The first lines of a text, read as they are asked for."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._lines: list[str] = []

    def at(self, index: int) -> str:
        while len(self._lines) <= index:
            self._lines.append(self._text.lines(0, len(self._lines) + 1))
        return self._lines[index]

    def rows_from(self, index: int) -> list[str]:
        """If the line ends inside a quoted cell, the row on to that cell's end; and then the line alone."""
        row = line = self.at(index)
        for later in range(index + 1, index + _TALLEST_HEADER):
            if not _OPEN_CELL.search(row) or row.count('"') % 2 == 0:
                return [line] if row == line else [row, line]
            row += self.at(later)
        return [line]


class _UnclosedQuoteError(InputError):
    pass


def _is_comment(line: str) -> bool:
    return line[:1] == "#" and not line[1:2].isdigit()


def with_point(cell: str) -> str:
    return cell.replace(",", ".") if cell.count(",") == 1 and "." not in cell else cell


def _line_count(lines: str) -> int:
    if len(lines) < BLOCK:
        return lines.count("\n")
    import numpy as np  # ten times as fast, and loaded anyway for a file of this size

    return int(np.count_nonzero(np.frombuffer(lines.encode(), np.uint8) == ord("\n")))


def too_many_cells(count: int, width: int) -> InputError:
    return InputError(
        f"the row has {count} cells, but the header names {width}",
        "quote any cell that holds the separator, such as a decimal comma, or name the extra column",
    )


def loose_cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def label_in(cell: str) -> str | None:
    """A cell's label, without the apostrophe that keeps a spreadsheet from running it."""
    text = normalize("NFC", cell.strip())
    return (text[1:] if text[:1] == "'" and FORMULA.match(text) else text) or None
