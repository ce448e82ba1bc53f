"""The principal's two samples: one pair for all, or a pair for each question."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes, by_label, cleaned, label_in
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.read.records import DRAWS
from dirichlet_cli.tables.csv_text import loose_cells
from dirichlet_cli.tables.finding import find_table, is_frame, source_of_frame
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.options import TableOptions
from dirichlet_cli.tables.request import Request, Taken
from dirichlet_cli.tables.source import FilePath, Source, name_of, open_source

_SAMPLES = Layout("samples", ("question", "x1", "x2"))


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


def read_samples(given: Any, options: TableOptions) -> Samples:
    if is_frame(given):
        given = source_of_frame("the samples", given)
    if isinstance(given := by_label(given), Mapping):
        return Samples(None, {cleaned(question) or "": _pair(pair) for question, pair in given.items()})
    if isinstance(given, os.PathLike | Source) or (isinstance(given, str) and os.path.exists(given)):  # noqa: PTH110
        try:
            return Samples(None, _read_table(given, options))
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


def _read_table(path: FilePath | Source, options: TableOptions) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    with open_source(path, options.encoding) as source:
        # The samples are read first. The reports answer for every sheet, and for the fields that both have.
        main = Taken([column for column in options.column if not column.fits(DRAWS)], options.sheet)
        text, _ = find_table(source, Request([_SAMPLES], options, main=main))
        columns = _SAMPLES.resolve(text.names, ()).fields
        for row in (row for block in text.blocks() for row in text.rows(block)):
            fault, cells = text.fault_in(row), row.cells + [""] * text.width
            question, *pair = (label_in(cells[columns[name]]) or "" for name in _SAMPLES.required)
            if not fault and not row.commented:
                if not question or not all(pair):
                    fault = InputError("a cell is blank", "give the question and both samples")
                elif pairs.setdefault(question, pair) is not pair:
                    fault = InputError(f"{quoted(question)} has samples already", "keep one row")
            if fault:
                raise fault.at(text.source.places.of(row.line))
    return pairs
