"""Everything that needs polars: Parquet, Arrow, and data frames from Python."""

from functools import partial
from typing import IO, Any

import numpy as np
import polars as pl

from dirichlet_cli.core.arrays import Array, compact
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import label_in
from dirichlet_cli.core.wording import printable, quoted
from dirichlet_cli.tables.rewritten import CsvWriter, FramePlaces
from dirichlet_cli.tables.source import Source
from dirichlet_cli.tables.table import Column, floats_of
from dirichlet_cli.tables.tokeniser.coded import Coded
from dirichlet_cli.tables.tokeniser.column_reader import Values

_NOT_TEXT = (pl.Binary, pl.Object, pl.Duration)


def stored_frame(stream: IO[bytes]) -> pl.DataFrame:
    data = stream.read()
    try:
        return pl.read_parquet(data) if data.startswith(b"PAR1") else pl.read_ipc(data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(
            f"it is not a whole Parquet or Arrow file: {printable(str(error))}", "write it again"
        ) from None


def given_frame(given: Any) -> pl.DataFrame:
    try:
        if type(given).__module__.startswith("pandas"):  # polars would need pyarrow for it
            given = given.reset_index() if any(given.index.names) else given
            given = {str(name): _pandas_column(cells) for name, cells in given.items()}
        return pl.DataFrame(given, strict=False, infer_schema_length=None)
    except (pl.exceptions.PolarsError, AttributeError, TypeError, ValueError) as error:
        remedy = "give a path, a data frame, a dictionary of columns or a list of dictionaries"
        raise InputError(f"it is not a table: {error}", remedy) from None


def _pandas_column(cells: Any) -> Any:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufM":
        return cells.to_numpy()
    codes, distinct = cells.factorize()
    labels = pl.Series([*distinct.tolist(), None], strict=False)
    return (pl.Series([*map(str, distinct), None]) if labels.dtype == pl.Object else labels).gather(codes)


def frame_source(name: str, frame: pl.DataFrame) -> Source:
    """The frame as CSV text."""
    header = CsvWriter()
    header.add_row(frame.columns)
    if not frame.width:
        return Source.rewritten(name, header.data(), FramePlaces(()))
    # A label that starts with # is no comment here.
    texts = pl.DataFrame(list(map(_as_cells, frame))).select(
        pl.all().str.replace("^#", "'#").str.replace_all("\r\n?", "\n").replace("", None)
    )
    breaks = texts.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series().to_numpy()
    rows = np.repeat(np.arange(len(texts)), breaks)
    continued = rows + np.arange(len(rows)) + len(header.continued) + 3
    data = header.data() + texts.write_csv(include_header=False).encode()
    return Source.rewritten(name, data, FramePlaces([*header.continued, *continued.tolist()]))


def _as_cells(column: pl.Series) -> pl.Series:
    """Objects such as fractions count as they print. So do lists, whose column may not be read at all."""
    if column.dtype.is_nested() or column.dtype in _NOT_TEXT:
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    return _as_text(column)


def filled_rows(frame: pl.DataFrame) -> Array:
    """A mask of the rows with anything in them."""
    filled = np.zeros(len(frame), bool)
    for column in frame:
        cells = column.fill_nan(None) if column.dtype.is_float() else column
        is_filled = cells.str.strip_chars() != "" if column.dtype == pl.String else cells.is_not_null()
        filled |= is_filled.fill_null(False).to_numpy()
        if filled.all():
            break
    return filled


def column_of(column: pl.Series, is_numeric: bool, percent: bool) -> Column:
    if is_numeric and column.dtype.is_numeric():
        # Through text, a float32 0.1 stays 0.1.
        doubles = column if column.dtype == pl.Float64 else column.cast(pl.String).cast(pl.Float64)
        return Values(doubles.to_numpy() / (100 if percent else 1), np.zeros(0, np.int64), Coded.of(()))
    texts = _as_text(column).fill_null("")
    if is_numeric:
        return Values.of_texts(texts.str.strip_chars().to_list(), partial(floats_of, percent=percent))
    categories = pl.Categories.random()
    numbers, known = texts.cast(pl.Categorical(categories)), categories.to_series()
    used, codes = compact(numbers.to_physical().to_numpy(), len(known))
    labels = [label_in(label) or "" for label in known.gather(used).to_list()]
    return Coded(labels, codes).relabelled(labels)


def _as_text(column: pl.Series) -> pl.Series:
    """Typed cells as a CSV would hold them, so that the key 1.0 matches the key 1, and midnight its date."""
    if column.dtype.is_nested() or column.dtype in _NOT_TEXT:
        raise InputError(
            f"the column {quoted(column.name)} holds {column.dtype}", "store it as text or numbers"
        )
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Datetime and (column.dt.truncate("1d") == column).all():
        column = column.dt.date()
    return column.cast(pl.String)
