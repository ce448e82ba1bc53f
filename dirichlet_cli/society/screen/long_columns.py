"""A large long table of counts as columns, if it is sound. The ordinary reader words every fault."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, compact, first_rows
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.society.heading import Heading
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.long_counts import kinds_of_question
from dirichlet_cli.society.read.long_rows import refuse_lookalike_outcomes
from dirichlet_cli.society.read.records import WEIGHTS, Record, Remarks
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.coded import Coded
from dirichlet_cli.tables.tokeniser.column_reader import ColumnReader, Values
from dirichlet_cli.tables.tokeniser.csv_grid import table_numbers
from dirichlet_cli.tables.tokeniser.numbers import Numbers


class LongColumnsReader:
    """The whole table is one batch."""

    def __init__(self, remarks: Remarks, columns: Columns) -> None:
        self.remarks, self._columns = remarks, columns

    @classmethod
    def of(cls, fields: CsvFields, exact_labels: bool) -> "LongColumnsReader | None":
        types = None if "prior" in fields.header.fields else _long_types(fields)
        if not types or len(kinds_of_question(types.listed)) > 1:
            return None
        if not exact_labels:
            refuse_lookalike_outcomes(types.outcomes, fields.places)
        heading = fields.heading(Outcomes(tuple(types.outcomes), ordered=False))
        return cls(fields.remarks, types.columns(heading, fields.text.source.size))

    def batches(self) -> Iterator[Columns]:
        yield self._columns


class LongTypes(NamedTuple):
    """In order of first appearance."""

    outcomes: dict[str, int]
    """The first line of each."""
    lines: Array
    counts: Array
    fields: dict[str, Coded]
    listed: Collection[Collection[str]]
    """The outcomes that each question has rows for."""
    weights: dict[str, Numbers]

    def columns(self, heading: Heading, size: int) -> Columns:
        def record(row: int) -> Iterator[Record]:
            fields: dict[str, Any] = {field: cells.at(row) or None for field, cells in self.fields.items()}
            fields |= {field: numbers[row : row + 1].stated()[0] for field, numbers in self.weights.items()}
            yield Record(heading, int(self.lines[row]), fields | {"counts": self.counts[:, row].tolist()})

        def like_counts(value: object, kind: type) -> Array:
            return np.broadcast_to(np.array(value, kind), self.counts.shape)

        return Columns(
            size=size,
            headings=[heading],
            heading_bounds=np.array([0, len(self.lines)]),
            positions=self.lines,
            record=record,
            rows=np.arange(len(self.lines)),
            vector=Numbers(
                self.counts, like_counts(1, np.uint64), like_counts(0, np.int16), like_counts(1, bool)
            ),
            numbers=self.weights,
            labels={
                field: np.array([label or None for label in cells.labels], object)[cells.codes]
                for field, cells in self.fields.items()
            },
        )


def _long_types(fields: CsvFields) -> LongTypes | None:
    known, reader = fields.header.fields, ColumnReader(fields.text, lambda numbers, _: numbers.wholes())
    try:
        lines, columns = reader.read(in_order_of_labels=False)
    except InputError:
        return None
    if any(map(fields.read, reader.comments)):
        return None
    counts, texts = columns[known["count"]], {field: columns[index] for field, index in known.items()}
    labels = {field: cells for field, cells in texts.items() if isinstance(cells, Coded)}
    assert isinstance(counts, Values)
    outcome, name = labels.pop("outcome"), labels["name"]
    weights = {field: labels.pop(field) for field in WEIGHTS if field in labels}
    is_readable = len(weights) < 2 and all(_weights(cells).readable.all() for cells in weights.values())
    if not len(lines) or len(counts.odd_rows) or "" in outcome.labels or "" in name.labels or not is_readable:
        return None
    member, size = name.codes, len(name.labels)
    topic = Coded([""], np.zeros(len(lines), np.int64))
    for cells in filter(None, map(labels.get, ("question", "round"))):
        distinct, codes = compact(*cells.paired(topic.codes, len(topic.labels)))
        topic = Coded([""] * len(distinct), codes)
    if len(topic.labels) > 1:
        distinct, member = compact(*topic.paired(member, size))
        size = len(distinct)
    firsts, outcome_firsts = first_rows(member, size), first_rows(outcome.codes, len(outcome.labels))
    if any((cells.codes != cells.codes[firsts][member]).any() for cells in weights.values()):
        return None
    table, is_given = (
        np.zeros((len(outcome_firsts), size), np.uint64),
        np.zeros(len(outcome_firsts) * size, bool),
    )
    slots, _ = outcome.paired(member, size)
    table.ravel()[slots], is_given[slots] = counts.values, True
    if np.count_nonzero(is_given) < len(slots):
        return None
    order, outcome_order = firsts.argsort(kind="stable"), outcome_firsts.argsort()
    return LongTypes(
        {outcome.labels[index]: int(lines[outcome_firsts[index]]) for index in outcome_order},
        lines[firsts[order]],
        table[outcome_order].take(order, axis=1),
        {field: Coded(cells.labels, cells.codes[firsts[order]]) for field, cells in labels.items()},
        _listed(topic, outcome) if len(topic.labels) > 1 else [],
        {field: _weights(cells)[cells.codes[firsts[order]]] for field, cells in weights.items()},
    )


def _listed(question: Coded, outcome: Coded) -> list[list[str]]:
    listed: list[list[str]] = [[] for _ in question.labels]
    for key in compact(*question.paired(outcome.codes, len(outcome.labels)))[0].tolist():
        listed[key // len(outcome.labels)].append(outcome.labels[key % len(outcome.labels)])
    return listed


def _weights(cells: Coded) -> Numbers:
    return table_numbers(Cells.of(cells.labels, bytes.decode), decimal_comma=True)
