"""A block of a table as columns."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from dirichlet_cli.files.bulk.cells import QUOTE, Array, Bytes, Grid
from dirichlet_cli.files.bulk.columns import Columns
from dirichlet_cli.files.bulk.numbers import Numbers, read_numbers
from dirichlet_cli.files.records import Heading, Record
from dirichlet_cli.files.table import Block, label_in, loose_cells

if TYPE_CHECKING:
    from dirichlet_cli.files.csv_reader import TableFields


def csv_columns(
    block: Block,
    fields: "TableFields",
    outcome_columns: list[int],
    heading: Heading,
    records: Callable[[Block], Iterator[Record]],
) -> Columns | None:
    separator = fields.table.separator
    text = Bytes(block.text.encode())
    has_quotes = '"' in block.text
    if has_quotes and not quotes_are_regular(text, separator):
        return None
    grid = Grid.split(text, separator.encode(), b"\n", has_quotes)
    whole_rows = grid.rows()
    rows = _usual_rows(grid, fields.width)
    lines = block.first_line + np.arange(len(whole_rows.starts))
    if has_quotes:
        lines = block.first_line + np.searchsorted(np.flatnonzero(text.codes == ord("\n")), whole_rows.starts)

    def numbers(columns: list[int] | int) -> Numbers:
        cells = grid.cells(rows, columns)
        cells = cells.unquoted() if has_quotes else cells
        read = read_numbers(cells.stripped() if " " in block.text else cells, has_quotes or separator != ",")
        if read.places.max(initial=0) >= 3:
            # 1,000 and 1.000 may be a thousand. The ordinary reader knows when.
            read.readable[(read.places == 3) & (read.top >= 1000)] = False
        return read

    def record(row: int) -> Iterator[Record]:
        return records(
            Block(text.data[whole_rows.starts[row] : whole_rows.ends[row] + 1].decode(), int(lines[row]))
        )

    def decode(cell: bytes) -> str | None:
        return label_in("".join(loose_cells(cell.decode(), separator)) if b'"' in cell else cell.decode())

    known = fields.header.fields
    return Columns(
        headings=[heading],
        heading_bounds=np.array([0, len(lines)]),
        positions=lines,
        record=record,
        rows=rows,
        vector=numbers(outcome_columns),
        numbers={field: numbers(known[field]) for field in ("mass", "agents", "b") if field in known},
        labels={field: grid.cells(rows, known[field]) for field in ("name", "question") if field in known},
        decode=decode,
    )


def quotes_are_regular(text: Bytes, separator: str) -> bool:
    """Whether quotes only open cells, close them or come doubled, so that counting them is enough."""
    quotes = np.flatnonzero(text.codes == QUOTE)
    allowed = np.zeros(256, bool)
    allowed[[ord(separator), ord("\n"), QUOTE]] = True
    opening, closing = quotes[::2], quotes[1::2]
    before, after = text.codes.take(opening[opening > 0] - 1), text.codes.take(closing + 1)
    return len(opening) == len(closing) and bool(allowed.take(before).all() and allowed.take(after).all())


def _usual_rows(grid: Grid, width: int) -> Array:
    """The rows that fill the header's width, have only separators after it, and cannot be comments."""
    widths, whole = grid.widths, grid.rows()
    last_named = grid.bounds.take(grid.row_bounds[:-1] + np.minimum(widths, width))
    first, second = grid.text.codes.take(whole.starts), grid.text.codes.take(whole.starts + 1)
    commented = (first == ord("#")) & (second - ord("0") > 9)
    return np.flatnonzero((widths >= width) & (whole.ends - last_named == widths - width) & ~commented)
