"""A simulated history as tables, in the forms that the readers take."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine.worlds import Sample

Columns = dict[str, list[Any]]


def tables_of(samples: Iterable[Sample], questions: int) -> Iterator[tuple[Columns, Columns, Columns]]:
    """For each batch: its forecasts, its truths, and the best aggregate of each question."""
    done, width = 0, len(str(questions))
    for history, best in samples:
        names = np.array([f"q{done + number + 1:0{width}}" for number in range(len(history))], object)
        done += len(history)
        panel, outcomes = history.panel, np.array(history.outcomes, object)
        keys = {"question": panel.spread(names), "forecaster": np.array(panel.forecasters, object)[panel.who]}
        yield (
            _long(keys, outcomes, panel.forecasts),
            {"question": names.tolist(), "outcome": outcomes[history.truth].tolist()},
            _long({"question": names}, outcomes, best),
        )


def _long(keys: dict[str, Array], outcomes: Array, values: Array) -> Columns:
    columns = {name: np.repeat(column, len(outcomes)).tolist() for name, column in keys.items()}
    return columns | {
        "outcome": outcomes.tolist() * values.shape[1],
        "probability": values.T.ravel().tolist(),
    }


def csv_text(columns: Columns, with_header: bool) -> str:
    # A world has few distinct forecasts, and writing a float costs more than looking it up.
    written = {value: repr(value) for value in set(columns.get("probability", ()))}
    cells = (
        map(written.__getitem__, each) if name == "probability" else each for name, each in columns.items()
    )
    return "\n".join([*[",".join(columns)] * with_header, *map(",".join, zip(*cells, strict=True)), ""])
