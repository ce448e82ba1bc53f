"""The result of `dagg simulate --world`: tables in the forms that the readers take."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine.worlds import Sample
from dirichlet_cli.output.description import (
    Description,
    JsonLine,
    Kind,
    Rows,
)
from dirichlet_cli.output.tabular import Tabular

TableName = Literal["forecasts", "truth", "best"]
ByColumn = dict[str, list[str] | list[float]]

_COLUMNS = {
    "forecasts": ("question", "forecaster", "outcome", "probability"),
    "truth": ("question", "outcome"),
    "best": ("question", "outcome", "probability"),
}


class _Tables(NamedTuple):
    forecasts: ByColumn
    truth: ByColumn
    best: ByColumn


class Simulated(_Tables, Tabular):
    """Three tables, each a dictionary of columns. `best` has the best possible aggregate of each question."""

    def _rows(self) -> Rows:
        return Rows(_columns_of("forecasts"), [list(self.forecasts.values())])


def _columns_of(table: TableName) -> list[tuple[str, Kind]]:
    return [(name, "number" if name == "probability" else "text") for name in _COLUMNS[table]]


class DrawnHistory(NamedTuple):
    samples: Iterable[Sample]
    """Drawn as they are read, since they may not fit in memory."""
    questions: int

    def batches(self, table: TableName) -> Iterator[list[list[object]]]:
        done, width = 0, len(str(self.questions))
        for history, best in self.samples:
            names = np.array([f"q{done + number + 1:0{width}}" for number in range(len(history))], object)
            done += len(history)
            panel, outcomes = history.panel, np.array(history.outcomes, object)
            if table == "forecasts":
                yield _long(
                    [panel.spread(names), np.array(panel.forecasters, object)[panel.who]],
                    outcomes,
                    panel.forecasts,
                )
            elif table == "truth":
                yield [names.tolist(), outcomes[history.truth].tolist()]
            else:
                yield _long([names], outcomes, best)

    def by_column(self, table: TableName) -> ByColumn:
        columns: dict[str, list[Any]] = {name: [] for name in _COLUMNS[table]}
        for batch in self.batches(table):
            for column, cells in zip(columns.values(), batch, strict=True):
                column += cells
        return {**columns}


def _long(keys: list[Array], outcomes: Array, values: Array) -> list[list[object]]:
    repeated = (np.repeat(column, len(outcomes)).tolist() for column in keys)
    return [*repeated, outcomes.tolist() * values.shape[1], values.T.ravel().tolist()]


@dataclass
class HistoryDescription(Description[DrawnHistory]):
    table: TableName

    def json(self, result: DrawnHistory) -> Iterator[JsonLine]:
        for batch in result.batches(self.table):
            yield from (dict(zip(_COLUMNS[self.table], row, strict=True)) for row in zip(*batch, strict=True))

    def rows(self) -> Rows:
        return Rows(_columns_of(self.table), self.results[0].batches(self.table))
