"""The result of `dagg pool`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, first_rows
from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine.panel import Panel
from dirichlet_cli.forecasts.read.history import Loaded
from dirichlet_cli.forecasts.read.hub import HubLayout
from dirichlet_cli.forecasts.results.pooled_page import Excerpt, Question, pool_page, pool_report
from dirichlet_cli.output.description import (
    MOST_ROWS,
    Description,
    JsonLine,
    Kind,
    Page,
    Report,
    Rows,
    Title,
    messages_of,
)
from dirichlet_cli.output.tabular import Tabular

_MOST_ON_A_TERMINAL = 100
_QUESTIONS_AT_ONCE = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Pooled(Mapping[str, dict[str, float]], Tabular):
    """From each question to its distribution, in order of first appearance."""

    method: str
    questions: Sequence[str]
    forecasters: Sequence[int]
    """How many answered each question."""
    bounds: Sequence[int]
    """Question i has the outcomes and probabilities from bounds[i] up to bounds[i + 1]."""
    outcomes: Sequence[str]
    probabilities: Sequence[float]
    hub: HubLayout | None = None
    _sources: "_Sources | None" = None

    def distribution(self, number: int) -> dict[str, float]:
        start, stop = self.bounds[number : number + 2]
        return dict(zip(self.outcomes[start:stop], self.probabilities[start:stop], strict=True))

    def forecasts(self, number: int) -> dict[str, Array]:
        """For each outcome of a question, the probabilities that its forecasters gave."""
        return self._sources.forecasts(number) if self._sources else {}

    def __getitem__(self, question: str) -> dict[str, float]:
        return self.distribution(self._numbers[question])

    def __iter__(self) -> Iterator[str]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def __repr__(self) -> str:
        return f"<Pooled by {self.method}: {counted(len(self), 'question')}>"

    def _rows(self) -> Rows:
        return PooledDescription.rows_of([self])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {question: number for number, question in enumerate(self.questions)}


class Piece(NamedTuple):
    """Some questions' numbers, forecasts each, outcomes and pooled probabilities."""

    questions: Array
    sizes: Array
    outcomes: Array
    probabilities: Array
    panel: Panel | None = None
    """The forecasts that were pooled."""


class _Sources(NamedTuple):
    """The way back to a question's forecasts. Only pages take it, so other formats pay nothing for it."""

    pieces: Sequence[Piece]
    order: Array
    """Each question's place among those of all the pieces."""
    outcomes: Sequence[str]

    def forecasts(self, number: int) -> dict[str, Array]:
        place = int(self.order[number])
        for piece in self.pieces:
            if piece.panel and 0 <= place < len(piece.questions):
                start = piece.panel.starts[place]
                own = piece.panel.forecasts[:, start : start + piece.sizes[place]]
                return {
                    self.outcomes[code]: row for code, row in zip(piece.outcomes[:, place], own, strict=True)
                }
            place -= len(piece.questions)
        return {}


def in_file_order(loaded: Loaded, method: str, pieces: Sequence[Piece], outcomes: Sequence[str]) -> Pooled:
    entries, known = loaded.forecasts.entries, loaded.forecasts.outcomes
    question_rank = _ranks(entries.question.codes, len(entries.question.labels))
    rank_of = dict(zip(known, _ranks(entries.outcome.codes.ravel(), len(known)).tolist(), strict=True))
    outcome_rank = np.array([rank_of.get(label, len(known)) for label in outcomes])
    keys = [
        question_rank[piece.questions] * (len(known) + 1) + outcome_rank[piece.outcomes] for piece in pieces
    ]
    cells = _flat(keys).argsort(kind="stable")
    questions = np.concatenate([piece.questions for piece in pieces])
    order = question_rank[questions].argsort()
    widths = np.concatenate([np.full(len(piece.questions), len(piece.outcomes)) for piece in pieces])
    return Pooled(
        method,
        np.array(entries.question.labels, object)[questions[order]].tolist(),
        np.concatenate([piece.sizes for piece in pieces])[order].tolist(),
        [0, *widths[order].cumsum().tolist()],
        np.array(outcomes, object)[_flat([piece.outcomes for piece in pieces])[cells]].tolist(),
        _flat([piece.probabilities for piece in pieces])[cells].tolist(),
        loaded.hub and loaded.hub.layout,
        _Sources(pieces, order, outcomes),
    )


def _flat(arrays: Sequence[Array]) -> Array:
    return np.concatenate([array.T.ravel() for array in arrays])


def _ranks(codes: Array, count: int) -> Array:
    """Each code's place in order of first appearance."""
    return first_rows(codes, count).argsort().argsort()


class PooledDescription(Description[Pooled]):
    def json(self, result: Pooled) -> Iterator[JsonLine]:
        for question, size, (start, stop) in zip(
            result.questions, result.forecasters, pairwise(result.bounds), strict=True
        ):
            line: dict[str, object] = {"question": question}
            if result.hub:
                line["task"] = dict(zip(result.hub.columns, result.hub.keys[question], strict=True))
            line |= {"outcomes": result.outcomes[start:stop], "p": result.probabilities[start:stop]}
            yield line | {"forecasters": size, "method": result.method}

    def rows(self) -> Rows:
        [pooled] = self.results
        return Rows(columns_of(pooled), batches_of(pooled))

    def page(self, width: int) -> Page:
        [pooled] = self.results
        yield Title([self.runs[0].file], [counted(len(pooled), "question"), pooled.method])
        yield from pool_page(_first(pooled, _MOST_ON_A_TERMINAL), width)

    def report(self) -> Report:
        [pooled] = self.results
        yield Title(
            ["Pooled forecasts"], [self.runs[0].file, counted(len(pooled), "question"), pooled.method]
        )
        yield from pool_report(_first(pooled, MOST_ROWS))
        yield from messages_of(self.runs)


def columns_of(pooled: Pooled) -> list[tuple[str, Kind]]:
    """A hub's forecasts stay in its own layout."""
    labels = [*pooled.hub.columns, "output_type", "output_type_id"] if pooled.hub else ["question", "outcome"]
    columns: list[tuple[str, Kind]] = [(name, "text") for name in labels]
    return [*columns, ("value" if pooled.hub else "probability", "number")]


def batches_of(pooled: Pooled) -> Iterator[list[Sequence[object]]]:
    for first in range(0, len(pooled), _QUESTIONS_AT_ONCE):
        questions, bounds = (
            pooled.questions[first : first + _QUESTIONS_AT_ONCE],
            pooled.bounds[first : first + _QUESTIONS_AT_ONCE + 1],
        )
        keys: list[Sequence[str]] = [questions]
        if pooled.hub:
            keys = list(zip(*([*pooled.hub.keys[question], "pmf"] for question in questions), strict=True))
        widths, cells = np.diff(bounds).tolist(), slice(bounds[0], bounds[-1])
        repeated = (list(chain.from_iterable(map(repeat, column, widths))) for column in keys)
        yield [*repeated, pooled.outcomes[cells], pooled.probabilities[cells]]


def _first(pooled: Pooled, most: int) -> Excerpt:
    header, captions, shared = _captions(pooled, most)
    questions = [
        Question(caption, pooled.forecasters[number], pooled.distribution(number), pooled.forecasts(number))
        for number, caption in enumerate(captions)
    ]
    return Excerpt(header, questions, len(pooled), shared)


def _captions(pooled: Pooled, most: int) -> tuple[str, Sequence[str], str]:
    """The first questions' header and names. A hub's keys that never vary are said once, apart."""
    questions = pooled.questions[:most]
    if not (hub := pooled.hub):
        return "question", questions, ""
    values = list(zip(*(hub.keys[question] for question in pooled.questions), strict=True))
    varying = [index for index, column in enumerate(values) if len(set(column)) > 1] or range(len(values))
    shared = (f"{name} {values[index][0]}" for index, name in enumerate(hub.columns) if index not in varying)
    return (
        " · ".join(hub.columns[index] for index in varying),
        [" · ".join(hub.keys[question][index] for index in varying) for question in questions],
        ", ".join(shared),
    )
