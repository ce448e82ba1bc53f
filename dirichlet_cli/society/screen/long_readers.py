"""The fast readers of a large long table, in the order in which they are tried."""

from collections.abc import Iterator

import numpy as np

from dirichlet_cli.core.arrays import Array, Words
from dirichlet_cli.core.threads import in_order
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.records import Reader, ScatteredRowsError
from dirichlet_cli.society.screen.columns import ScreenedFields
from dirichlet_cli.society.screen.long_columns import LongColumnsReader
from dirichlet_cli.society.screen.stretches import StretchBatch, StretchReader
from dirichlet_cli.tables import csv_text
from dirichlet_cli.tables.csv_text import CsvBlock, line_count
from dirichlet_cli.tables.tokeniser.cells import MIXER
from dirichlet_cli.tables.tokeniser.csv_grid import CsvGrid


def fast_readers(table: CsvFields, is_counts: bool, exact_labels: bool) -> Iterator[Reader]:
    if table.drops_names:  # these tell a type that is torn apart by its repeated name
        return
    if is_counts:
        if reader := LongColumnsReader.of(table, exact_labels):
            yield reader
    elif (known := ScreenedFields.of(table)) and "name" in known.labels:
        for kind in (StretchReader, _GatheringReader):
            yield kind(table, known, exact_labels)
            table.forget_rows()


class _GatheringReader(StretchReader):
    """For a table in another order, such as by outcome. It first moves each type's rows together."""

    def batches(self) -> Iterator[StretchBatch]:
        pieces = list(in_order(self._piece, self.table.text.blocks()))
        if not pieces:
            raise ScatteredRowsError
        text, lengths, lines, keys = map(np.concatenate, zip(*pieces, strict=True))
        del pieces
        # Types that share a key by chance end up torn, which only passes the table on to the next reader.
        _, firsts, member = np.unique(keys, return_index=True, return_inverse=True)
        first_row = firsts[member]
        order = first_row.argsort(kind="stable")
        starts, lengths = (lengths.cumsum() - lengths)[order], lengths[order]
        types = np.flatnonzero(np.diff(first_row[order], prepend=-1))
        blocks = (lengths.cumsum()[types] - lengths[types]) // csv_text.BLOCK
        cuts = [*types[np.diff(blocks, prepend=-1) > 0].tolist(), len(order)]

        def batch(some: slice) -> StretchBatch:
            stops = lengths[some].cumsum()
            moved = text.take(
                (starts[some] - stops + lengths[some]).repeat(lengths[some]) + np.arange(stops[-1])
            )
            return StretchBatch(self, CsvBlock(moved.tobytes().decode(), 0), lines[order[some]])

        yield from in_order(batch, map(slice, cuts, cuts[1:]))

    def _piece(self, block: CsvBlock) -> tuple[Array, Array, Array, Words]:
        """Its bytes, and each row's length, line and key."""
        text = self.table.text
        grid = CsvGrid.of(block, text.separator, text.width)
        if not grid or len(grid.usual) < line_count(block.text):
            raise ScatteredRowsError
        keys = np.zeros(len(grid.lines), np.uint64)
        for index in self.known.labels.values():
            keys = keys * MIXER + grid.cells(index).hashes()
        whole, data = grid.grid.rows, grid.grid.text
        return data.codes[: data.size], whole.ends - whole.starts + 1, grid.lines, keys
