"""Everything that needs polars: large tables, Parquet, and data frames from Python."""

from collections.abc import Callable, Iterable
from typing import IO, Any

import numpy as np
import polars as pl

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.bulk.cells import Bytes
from dirichlet_cli.files.bulk.csv_columns import quotes_are_regular
from dirichlet_cli.files.table import Table
from dirichlet_cli.forecasts.panel import Array, compact
from dirichlet_cli.wording import printable, quoted


def csv_frame(table: Table, is_probability: Callable[[str], bool]) -> pl.DataFrame | None:
    """One row for each line below the header, or None where only the standard library can tell the rows."""
    with table.source.open_bytes() as stream:
        data, skipped = stream.read(), table.header_line
    has_quotes = b'"' in data
    if table.source.encoding or has_quotes or b"\r" in data:
        data, skipped = b"".join(block.text.encode() for block in table.blocks()), 0
    if has_quotes and not quotes_are_regular(Bytes(data), table.separator):
        return None
    # Parsing floats as they are read is quickest, but a column may hold other forms, such as 25%.
    for numbers in (pl.Float64, pl.String):
        schema = {
            str(index): numbers if is_probability(name) else pl.Categorical(pl.Categories.random())
            for index, name in enumerate(table.names)
        }
        try:
            frame = pl.read_csv(
                data, has_header=False, separator=table.separator, skip_lines=skipped, schema=schema
            )
        except pl.exceptions.PolarsError:
            continue
        return frame if not has_quotes or len(frame) == data.count(b"\n") else None
    return None


def parquet_frame(stream: IO[bytes]) -> pl.DataFrame:
    try:
        return pl.read_parquet(stream.read())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(
            f"it is not a whole Parquet file: {printable(str(error))}", "write it again"
        ) from None


def given_frame(given: Any) -> pl.DataFrame:
    try:
        if type(given).__module__.startswith("pandas"):  # polars would need pyarrow for it
            given = {
                str(name): cells.astype(object).where(cells.notna(), None).tolist()
                for name, cells in given.items()
            }
        return pl.DataFrame(given, strict=False, infer_schema_length=None)
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        remedy = "give a path, a data frame, a dictionary of columns or a list of dictionaries"
        raise InputError(f"it is not a table: {error}", remedy) from None


def as_text(column: pl.Series) -> pl.Series:
    """Typed cells as a CSV would hold them, so that the key 1.0 matches the key 1."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise InputError(
            f"the column {quoted(column.name)} holds {column.dtype}", "store it as text or numbers"
        )
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def categories_of(column: pl.Series) -> tuple[list[str], Array]:
    if not isinstance(column.dtype, pl.Categorical) or column.dtype.categories.is_global():
        column = as_text(column).cast(pl.Categorical(pl.Categories.random()))
    column = column.fill_null("")
    assert isinstance(column.dtype, pl.Categorical)
    labels = column.dtype.categories.to_series()
    used, codes = compact(column.to_physical().to_numpy(), len(labels))
    return labels.gather(used).to_list(), codes


def plain_floats(column: pl.Series) -> Array:
    """NaN where a cell is not a plain decimal."""
    if column.dtype != pl.Float64:
        # Through text, a float32 0.1 stays 0.1.
        column = (
            as_text(column)
            .str.strip_chars()
            .str.replace(",", ".", literal=True)
            .cast(pl.Float64, strict=False)
        )
    return column.to_numpy()


def filled_rows(frame: pl.DataFrame) -> Array:
    """A mask of the rows with anything in them."""
    if any(column.dtype.is_float() and not column.has_nulls() for column in frame):
        return np.ones(len(frame), bool)
    filled = np.zeros(len(frame), bool)
    for column in frame:
        is_text = column.dtype in (pl.String, pl.Categorical)
        cells = column.cast(pl.String).str.strip_chars() != "" if is_text else column.is_not_null()
        filled |= cells.fill_null(False).to_numpy()
        if filled.all():
            break
    return filled


def stacked(columns: Iterable["list[str] | pl.Series"]) -> pl.Series:
    return pl.concat(
        as_text(pl.Series(column, dtype=pl.String) if isinstance(column, list) else column)
        for column in columns
    )
