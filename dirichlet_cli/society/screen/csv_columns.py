"""A block of a society's table as columns."""

import numpy as np

from dirichlet_cli.society.read.csv import CsvBatch
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.tables.tokeniser.csv_grid import CsvGrid

_LONGEST_NUMBER = 48
"""Two terms of 19 digits, with room for quotes and spaces."""


def csv_columns(batch: CsvBatch) -> Columns | None:
    reader = batch.reader
    text, known = reader.fields.text, reader.fields.header.fields
    if not (grid := CsvGrid.of(batch.block, text.separator, text.width)):
        return None
    first = grid.cells(reader.outcome_columns[0])
    if not grid.has_spaces and (first.ends - first.starts > _LONGEST_NUMBER).all():
        return None
    return Columns(
        size=batch.size,
        headings=[reader.heading],
        heading_bounds=np.array([0, len(grid.lines)]),
        positions=grid.lines,
        record=lambda row: CsvBatch(reader, grid.row(row)).records(),
        rows=grid.usual,
        vector=grid.numbers(reader.outcome_columns),
        numbers={field: grid.numbers(known[field]) for field in ("mass", "agents", "b") if field in known},
        labels={field: grid.cells(known[field]) for field in ("name", "question") if field in known},
    )
