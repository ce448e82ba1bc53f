"""A block of a table, cut into cells."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.labels import label_in
from dirichlet_cli.tables.csv_text import CsvBlock, loose_cells
from dirichlet_cli.tables.tokeniser.cells import QUOTE, Bytes, Cells, Grid
from dirichlet_cli.tables.tokeniser.numbers import Numbers, read_numbers


class CsvGrid(NamedTuple):
    grid: Grid
    lines: Array
    """The line on which each row starts."""
    usual: Array
    """The rows that fill the header's width, have only separators after it, and cannot be comments."""
    separator: str
    has_quotes: bool
    has_spaces: bool

    @classmethod
    def of(cls, block: CsvBlock, separator: str, width: int) -> "CsvGrid | None":
        """None where only the standard library can tell the rows."""
        text, has_quotes = Bytes(block.text.encode(), partial(_label, separator)), '"' in block.text
        if has_quotes and not _quotes_are_regular(text, separator):
            return None
        grid = Grid.split(text, separator.encode(), b"\n", has_quotes)
        whole = grid.rows
        lines = np.arange(block.first_line, block.first_line + len(whole.starts))
        if has_quotes:
            lines = block.first_line + np.searchsorted(np.flatnonzero(text.codes == ord("\n")), whole.starts)
        widths = grid.widths
        is_usual = widths == width
        if not is_usual.all():
            last_named = grid.bounds.take(grid.row_bounds[:-1] + np.minimum(widths, width))
            is_usual = (widths >= width) & (whole.ends - last_named == widths - width)
        if "#" in block.text:
            first, second = text.codes.take(whole.starts), text.codes.take(whole.starts + 1)
            is_usual &= (first != ord("#")) | (second - ord("0") <= 9)
        return cls(grid, lines, np.flatnonzero(is_usual), separator, has_quotes, " " in block.text)

    def cells(self, columns: Any) -> Cells:
        return self.grid.cells(self.usual, columns)

    def numbers(self, columns: list[int] | int) -> Numbers:
        return self.numbers_in(self.cells(columns))

    def numbers_in(self, cells: Cells) -> Numbers:
        cells = cells.unquoted() if self.has_quotes else cells
        return table_numbers(
            cells.stripped() if self.has_spaces else cells, self.has_quotes or self.separator != ","
        )

    def rows(self, first: int, stop: int) -> CsvBlock:
        start, end = self.grid.bounds[self.grid.row_bounds[[first, stop]]]
        return CsvBlock(self.grid.text.data[start + 1 : end + 1].decode(), int(self.lines[first]))


def _label(separator: str, cell: bytes) -> str | None:
    return label_in("".join(loose_cells(cell.decode(), separator)) if b'"' in cell else cell.decode())


def table_numbers(cells: Cells, decimal_comma: bool) -> Numbers:
    read = read_numbers(cells, decimal_comma)
    if read.places.max(initial=0) >= 3:
        # 1,000 and 1.000 may be a thousand. The ordinary reader knows when.
        read.readable[(read.places == 3) & (read.top >= 1000)] = False
    return read


def _quotes_are_regular(text: Bytes, separator: str) -> bool:
    """Whether quotes only open cells, close them or come doubled, so that counting them is enough."""
    quotes = np.flatnonzero(text.codes == QUOTE)
    allowed = np.zeros(256, bool)
    allowed[[ord(separator), ord("\n"), QUOTE]] = True
    opening, closing = quotes[::2], quotes[1::2]
    before, after = text.codes.take(opening[opening > 0] - 1), text.codes.take(closing + 1)
    return len(opening) == len(closing) and bool(allowed.take(before).all() and allowed.take(after).all())
