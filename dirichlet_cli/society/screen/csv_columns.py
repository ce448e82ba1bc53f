"""A block of a table with one row for each type, as columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.society.read.csv import CsvBatch, CsvReader
from dirichlet_cli.society.read.records import Record
from dirichlet_cli.society.screen.columns import FEWEST_FOR_ARRAYS, Columns, ScreenedFields, vector_in
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.csv_grid import CsvGrid

_LONGEST_NUMBER = 48
"""Two terms of 19 digits, with room for quotes and spaces."""


def csv_columns(batch: CsvBatch) -> list[Columns]:
    """One for each set of outcomes. None at all leaves the batch to the engine."""
    reader = batch.reader
    text, known = reader.fields.text, ScreenedFields.of(reader.fields)
    if not known or not (grid := CsvGrid.of(batch.block, text.separator, text.width)) or not len(grid.usual):
        return []
    shares = grid.cells(reader.outcome_columns)
    if not grid.has_spaces and (shares.ends[0] - shares.starts[0] > _LONGEST_NUMBER).all():
        return []
    is_filled = shares.ends > shares.starts
    if is_filled.all():
        return [_columns(reader, known, grid, np.arange(len(grid.lines)), shares, range(len(is_filled)))]
    pattern = np.unique(np.packbits(is_filled, axis=0), axis=1, return_inverse=True)[1]
    sizes = np.bincount(pattern)
    if len(sizes) * FEWEST_FOR_ARRAYS > len(pattern):
        return []
    parts: list[Columns] = []
    for some in np.split(pattern.argsort(kind="stable"), sizes.cumsum()[:-1]):
        own = grid._replace(usual=grid.usual[some])
        # The first part also carries the unusual rows to the engine.
        unusual = some[:0] if parts else np.setdiff1d(np.arange(len(grid.lines)), grid.usual)
        filled = np.flatnonzero(is_filled[:, some[0]]).tolist()
        try:
            parts.append(
                _columns(reader, known, own, np.union1d(own.usual, unusual), shares[:, some], filled)
            )
        except InputError:
            return []  # the ordinary reader says why, and where
    return parts


def _columns(
    reader: CsvReader, known: ScreenedFields, grid: CsvGrid, rows: Array, shares: Cells, filled: Sequence[int]
) -> Columns:
    heading, used = reader.heading_for(filled)

    def record(row: int) -> Iterator[Record]:
        return CsvBatch(reader, grid.rows(int(rows[row]), int(rows[row]) + 1)).records()

    return Columns(
        size=0,
        headings=[heading],
        heading_bounds=np.array([0, len(rows)]),
        positions=grid.lines[rows],
        record=record,
        rows=grid.usual if len(rows) == len(grid.lines) else rows.searchsorted(grid.usual),
        vector=vector_in(
            grid, shares if len(used) == len(shares.starts) else shares[list(used)], heading, known.percent
        ),
        numbers={
            field: known.numbers_in(grid, field, grid.cells(index)) for field, index in known.numbers.items()
        },
        labels={field: grid.cells(index) for field, index in known.labels.items()},
    )
