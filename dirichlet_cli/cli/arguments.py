"""The files that commands take. Their options are in each feature's `options.py`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

_PIPED = "- is standard input, as is no file when input is piped."

Files = Annotated[
    list[Path] | None,
    Argument(metavar="FILE", readable=False, help=f"Societies as JSON, JSON Lines or CSV. {_PIPED}"),
]
File = Annotated[
    Path | None, Argument(metavar="FILE", readable=False, help=f"JSON, JSON Lines or CSV. {_PIPED}")
]
Forecasts = Annotated[
    Path | None,
    Argument(
        metavar="FORECASTS",
        readable=False,
        help=f"A CSV, Parquet or Arrow table, or a hubverse folder. {_PIPED}",
    ),
]
