"""The principal's two samples: one pair for all, or a pair for each question."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import by_label
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.society.outcomes import Outcomes
from dirichlet_cli.tables.header import resolve
from dirichlet_cli.tables.source import name_of, open_source
from dirichlet_cli.tables.table import Table, label_in, loose_cells

_COLUMNS = ("question", "x1", "x2")


class Samples(NamedTuple):
    for_all: Sequence[str] | None
    by_question: Mapping[str, Sequence[str]]

    def drawn(self, question: str | None, outcomes: Outcomes) -> tuple[int, int]:
        pair = self.for_all or self.by_question.get(question or "")
        if pair is None:
            raise InputError("there are no samples for it", "add a row for its question", place="--samples")
        try:
            return outcomes.index(pair[0]), outcomes.index(pair[1])
        except InputError as error:
            raise error.at("--samples") from None


def read_samples(given: Any, encoding: str | None) -> Samples:
    if isinstance(given := by_label(given), Mapping):
        return Samples(None, {question: _pair(pair) for question, pair in given.items()})
    if isinstance(given, os.PathLike) or (isinstance(given, str) and os.path.exists(given)):  # noqa: PTH110
        try:
            return Samples(None, _read_table(given, encoding))
        except InputError as error:
            raise error.at(name_of(given)) from None
    return Samples(
        _pair([cell.strip() for cell in loose_cells(given, ",")] if isinstance(given, str) else given), {}
    )


def _pair(labels: Any) -> list[str]:
    if len(labels) != 2:
        remedy = "give two outcomes, as in rain,sun, or a file with the columns question, x1 and x2"
        raise InputError(
            f"{quoted(','.join(map(str, labels)))} is not two samples, nor a file", remedy, place="--samples"
        )
    return list(map(str, labels))


def _read_table(path: str | os.PathLike[str], encoding: str | None) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    with open_source(path, encoding) as source:
        table = Table.find(
            source, lambda names: len(set(map(folded, names)) & set(_COLUMNS)) / 3, "question, x1 and x2"
        )
        columns = resolve(table.names, _COLUMNS, ()).fields
        for line, cells, commented in (row for block in table.blocks() for row in table.rows(block)):
            labels = [
                label_in(cells[columns[name]]) if columns[name] < len(cells) else None for name in _COLUMNS
            ]
            question, *pair = (label or "" for label in labels)
            if not all(labels) and not commented:
                raise InputError(
                    "a cell is blank", "give the question and both samples", place=f"line {line}"
                )
            if all(labels) and pairs.setdefault(question, pair) is not pair:
                raise InputError(
                    f"{quoted(question)} has samples already", "keep one row", place=f"line {line}"
                )
    return pairs
