"""A file of forecasters' weights."""

from numbers import Number
from typing import Any

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import brief, parse
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.forecasts.options import ReadOptions
from dirichlet_cli.forecasts.read.assembly import Forecasts
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.opening import read_table, resolved
from dirichlet_cli.tables.request import Request

WEIGHTS = Layout("weights", ("forecaster", "weight"))


def read_weights(given: Any, forecasts: Forecasts, options: ReadOptions) -> tuple[Array, list[str]]:
    """A weight for each of the forecasters, the largest being 1, and any notes."""
    forecasters = forecasts.forecasters
    # A dictionary or a pandas series by forecaster, unless it is a dictionary of columns.
    if hasattr(given, "items") and all(
        np.isscalar(weight) or isinstance(weight, Number) for _, weight in given.items()
    ):
        given = [{"forecaster": str(name), "weight": str(weight)} for name, weight in given.items()]
    table = read_table(given, Request([WEIGHTS], options, main=forecasts.entries.table.taken))
    fields = resolved(table, WEIGHTS, options.ignore).fields
    names, cells = table.filled_labels(fields["forecaster"]), table.labels(fields["weight"])
    values = table.converted(fields["weight"], cells, lambda text: _weight(table.number_text(text)))
    weights: dict[str, mpq] = {}
    for row, (name, cell) in enumerate(zip(names.codes.tolist(), cells.codes.tolist(), strict=True)):
        if names.labels[name] in weights:
            raise InputError(
                f"{quoted(names.labels[name])} has a second weight", "keep one row", place=table.place(row)
            )
        weights[names.labels[name]] = values[cell]
    if absent := [name for name in forecasters if name not in weights]:
        raise InputError(
            f"there is no weight for {listed(map(quoted, absent))}",
            "give every forecaster one; a weight of 0 gives them no say",
            place=table.file,
        )
    largest = max(weights[name] for name in forecasters) or 1
    return np.array([float(weights[name] / largest) for name in forecasters]), table.notes


def _weight(text: str) -> mpq:
    weight = parse(text).value
    if weight < 0:
        raise InputError(f"{brief(weight)} is negative", "give a weight of 0 or more")
    return weight
