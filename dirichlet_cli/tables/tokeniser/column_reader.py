"""A whole table as columns, for the layouts in which rows that belong together may lie anywhere."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.labels import label_in
from dirichlet_cli.core.threads import in_order
from dirichlet_cli.tables.csv_text import CsvBlock, CsvText, Row
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.codebook import Codebook
from dirichlet_cli.tables.tokeniser.coded import Coded, in_label_order
from dirichlet_cli.tables.tokeniser.csv_grid import CsvGrid, table_numbers
from dirichlet_cli.tables.tokeniser.numbers import Numbers

_CODES_AT_ONCE = 1 << 16

Convert = Callable[[Numbers, Cells], tuple[Array, Array]]
"""From numbers and their cells to their values, and where those are right."""


class Values(NamedTuple):
    """A column of numbers."""

    values: Array
    odd_rows: Array
    odd: Coded
    """The text of those rows, whose values mean nothing."""

    @classmethod
    def of(cls, cells: Cells, numbers: Numbers, convert: Convert) -> "Values":
        values, is_right = convert(numbers, cells)
        odd_rows = np.flatnonzero(~(is_right & numbers.readable))
        return cls(values, odd_rows, Coded.of(text or "" for text in cells[odd_rows].texts()))

    @classmethod
    def of_texts(cls, texts: Sequence[str], convert: Convert) -> "Values":
        cells = Cells.of(texts, lambda cell: label_in(cell.decode()))
        return cls.of(cells, table_numbers(cells, decimal_comma=True), convert)

    @classmethod
    def joined(cls, parts: Sequence["Values"]) -> "Values":
        offsets = np.cumsum([0, *(len(part.values) for part in parts)])
        return cls(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.odd_rows + offset for part, offset in zip(parts, offsets, strict=False)]),
            Coded.joined([part.odd for part in parts]),
        )

    def only(self, rows: Array) -> "Values":
        is_kept = rows[self.odd_rows]
        return Values(self.values[rows], np.cumsum(rows)[self.odd_rows[is_kept]] - 1, self.odd.only(is_kept))


class _Growing:
    def __init__(self, expected: int) -> None:
        self._expected, self._length = expected, 0
        self._store: Array = np.empty(0)
        self._odd: list[Values] = []

    def append(self, cells: Array | Values) -> None:
        if isinstance(cells, Values):
            self._odd.append(Values(np.empty(0), cells.odd_rows + self._length, cells.odd))
            cells = cells.values
        start, self._length = self._length, self._length + len(cells)
        if self._length > len(self._store) or not start:
            stored, self._store = (
                self._store[:start],
                np.empty(max(self._expected, 2 * self._length), cells.dtype),
            )
            self._store[:start] = stored
        self._store[start : self._length] = cells

    @property
    def array(self) -> Array:
        return self._store[: self._length]

    @property
    def values(self) -> Values:
        return Values.joined(self._odd)._replace(values=self.array)


class ColumnReader:
    def __init__(self, text: CsvText, convert: Convert) -> None:
        self._text, self._convert, self._width = text, convert, text.width
        self.comments: list[Row] = []
        texts = [index for index in range(self._width) if index not in text.numeric]
        self._numbers: dict[int, dict[str | None, int]] = {
            index: defaultdict(count(1).__next__, {None: 0}) for index in texts
        }
        sample = [row.cells for row in text.sample()]
        self._expected_rows = (
            text.source.size * len(sample) // sum(len(",".join(cells)) + 1 for cells in sample)
        )
        self._codebooks = {
            index: Codebook(self._numbers[index].__getitem__, self._expected_rows) for index in texts
        }

    def read(self, in_order_of_labels: bool) -> tuple[Array, list[Coded | Values]]:
        """Each row's line, and the columns. A blank cell has the label ""."""
        source = self._text.source
        pieces = (in_order if source.is_large else map)(self._piece, self._text.blocks())
        first = next(pieces, None) or self._rows(())
        # Each piece is stored as it comes, so that the table is in memory only once.
        columns = [_Growing(self._expected_rows * 5 // 4) for _ in first]
        for piece in chain([first], pieces):
            for column, cells in zip(columns, piece, strict=True):
                column.append(cells)
        return columns[0].array, [
            self._coded(index, column.array, in_order_of_labels) if index in self._numbers else column.values
            for index, column in enumerate(columns[1:])
        ]

    def _piece(self, block: CsvBlock) -> list[Array | Values]:
        text = self._text
        grid = CsvGrid.of(block, text.separator, self._width) if text.source.is_large else None
        if grid:
            whole, widths = grid.grid.rows, grid.grid.widths
            is_filled = whole.ends - whole.starts >= widths
            grid = grid._replace(usual=grid.usual[is_filled[grid.usual]])
            if len(grid.usual) == np.count_nonzero(is_filled) and (piece := self._cells(grid)):
                return piece
        return self._rows(self._checked(block))

    def _checked(self, block: CsvBlock) -> Iterator[Row]:
        for row in self._text.rows(block):
            if fault := self._text.fault_in(row):
                raise fault.at(self._text.source.places.of(row.line))
            if row.commented:
                self.comments.append(row)
            else:
                yield row

    def _cells(self, grid: CsvGrid) -> list[Array | Values] | None:
        """None if a row has no label, since it may be blank but for spaces."""
        codes = {index: codebook.numbers(grid.cells(index)) for index, codebook in self._codebooks.items()}
        if not any(each.all() for each in codes.values()) and not np.any(list(codes.values()), axis=0).all():
            return None
        return [grid.lines[grid.usual].astype(np.uint32)] + [
            codes[index]
            if index in codes
            else Values.of(grid.cells(index), grid.numbers(index), self._convert)
            for index in range(self._width)
        ]

    def _rows(self, rows: Iterable[Row]) -> list[Array | Values]:
        kept = list(rows)
        piece: list[Array | Values] = [np.array([row.line for row in kept], np.uint32)]
        for index in range(self._width):
            texts = [row.cells[index] if index < len(row.cells) else "" for row in kept]
            if index in self._numbers:
                distinct, codes = Coded.of(texts)
                numbers = [self._numbers[index][label_in(text)] for text in distinct]
                piece.append(np.array(numbers, np.int32)[codes])
            else:
                piece.append(Values.of_texts([each.strip() for each in texts], self._convert))
        return piece

    def _coded(self, index: int, codes: Array, in_order_of_labels: bool) -> Coded:
        numbers, first = self._numbers[index], int(codes.all())
        labels = [label or "" for label in numbers][first:]
        recoded = np.zeros(max(numbers.values()) + 1, np.int32)
        ordered, ranks = in_label_order(labels) if in_order_of_labels else (labels, np.arange(len(labels)))
        recoded[np.fromiter(numbers.values(), np.int64)[first:]] = ranks
        for start in range(0, len(codes), _CODES_AT_ONCE):
            some = codes[start : start + _CODES_AT_ONCE]
            some[:] = recoded.take(some)
        return Coded(ordered, codes)
