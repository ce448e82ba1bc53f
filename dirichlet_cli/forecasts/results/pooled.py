"""The result of `dagg pool`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, first_rows
from dirichlet_cli.core.wording import counted, shortened
from dirichlet_cli.forecasts.read.history import Loaded
from dirichlet_cli.forecasts.read.hub import HubLayout
from dirichlet_cli.output.description import (
    Bar,
    Description,
    Facts,
    JsonLine,
    Kind,
    Listing,
    Page,
    PageColumn,
    Rows,
    Title,
    omitted,
)

_MOST_WITH_BARS = 10
_MOST_QUESTIONS = 100
_MOST_OUTCOMES = 12
_BAR = 20
_QUESTIONS_AT_ONCE = 5000

_Shown = list[tuple[str, int, dict[str, float]]]


@dataclass(frozen=True, eq=False, repr=False)
class Pooled(Mapping[str, dict[str, float]]):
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

    def distribution(self, number: int) -> dict[str, float]:
        start, stop = self.bounds[number : number + 2]
        return dict(zip(self.outcomes[start:stop], self.probabilities[start:stop], strict=True))

    def __getitem__(self, question: str) -> dict[str, float]:
        return self.distribution(self._numbers[question])

    def __iter__(self) -> Iterator[str]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def __repr__(self) -> str:
        return f"<Pooled by {self.method}: {counted(len(self), 'question')}>"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {question: number for number, question in enumerate(self.questions)}


class Piece(NamedTuple):
    """Some questions' numbers, forecasts each, outcomes and pooled probabilities."""

    questions: Array
    sizes: Array
    outcomes: Array
    probabilities: Array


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
        header, captions, shared = _captions(pooled)
        shown = [
            (caption, pooled.forecasters[number], pooled.distribution(number))
            for number, caption in enumerate(captions)
        ]
        outcomes = list(dict.fromkeys(outcome for _, _, shares in shown for outcome in shares))
        room = width - min(max(map(len, (header, *captions))), width // 2) - 6
        start = [PageColumn(header, "text"), PageColumn("n")]
        if len(pooled) > _MOST_WITH_BARS and sum(max(len(outcome), 6) + 2 for outcome in outcomes) < room:
            yield _across(start, shown, outcomes)
        else:
            shown = shown[: 2 * _MOST_WITH_BARS]
            yield _down(start, shown, min(_BAR, width // 6))
        facts = [("all have", shared)] if shared else []
        facts += omitted(len(pooled) - len(shown), "question")
        yield Facts([*facts, ("pool", "of n forecasts, in floating point")], with_time=True)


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


def _captions(pooled: Pooled) -> tuple[str, Sequence[str], str]:
    """The first questions' header and names. A hub's keys that never vary are said once, apart."""
    questions = pooled.questions[:_MOST_QUESTIONS]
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


def _across(start: list[PageColumn], shown: _Shown, outcomes: list[str]) -> Listing:
    rows = [
        [
            shortened(question, 200),
            f"{size:,}",
            *(_decimal(shares[each]) if each in shares else "" for each in outcomes),
        ]
        for question, size, shares in shown
    ]
    return Listing([*start, *(PageColumn(shortened(outcome)) for outcome in outcomes)], rows)


def _down(start: list[PageColumn], shown: _Shown, bar_width: int) -> Listing:
    rows: list[list[str | Bar]] = []
    for question, size, shares in shown:
        likeliest = set(sorted(shares, key=lambda outcome: -shares[outcome])[:_MOST_OUTCOMES])
        own = [(shortened(outcome), share) for outcome, share in shares.items() if outcome in likeliest]
        if rest := [share for outcome, share in shares.items() if outcome not in likeliest]:
            own.append((f"({counted(len(rest), 'other')})", sum(rest)))
        for number, (outcome, share) in enumerate(own):
            first = ("", "") if number else (shortened(question, 200), f"{size:,}")
            rows.append([*first, outcome, _decimal(share), Bar(share, share)])
    return Listing(
        [*start, PageColumn("outcome", "text"), PageColumn("p"), PageColumn("", "bar", bar_width)], rows
    )


def _decimal(share: float) -> str:
    return f"{share:.0e}" if 0 < share < 5e-5 else f"{share:.4f}"
