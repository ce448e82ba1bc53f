"""The files that commands take. Their options are in each feature's `options.py`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

_TABLE = "a table: CSV, .xlsx, .xls, .ods, Parquet or Arrow"
_PIPED = "- is standard input, as is no file when input is piped."

Files = Annotated[
    list[Path] | None,
    Argument(metavar="FILE", readable=False, help=f"Societies as JSON, JSON Lines or {_TABLE}. {_PIPED}"),
]
File = Annotated[
    Path | None, Argument(metavar="FILE", readable=False, help=f"JSON, JSON Lines or {_TABLE}. {_PIPED}")
]
Forecasts = Annotated[
    Path | None,
    Argument(
        metavar="FORECASTS",
        readable=False,
        help=f"A hubverse folder, or {_TABLE}. {_PIPED}",
    ),
]
