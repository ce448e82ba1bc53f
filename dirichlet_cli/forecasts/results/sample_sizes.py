"""The result of `dagg sample-size`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gmpy2 import log10

from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine.sample_size import Need, Problem
from dirichlet_cli.output.description import (
    Description,
    Facts,
    JsonLine,
    Kind,
    Listing,
    Page,
    PageColumn,
    Rows,
    Title,
)

_KINDS = [
    ("guarantee", "so many questions give an excess loss under ε, except with chance δ"),
    ("rate", "the need grows like this, but its constant is unknown; 1 is used here"),
    ("lower bound", "no learner can do with less in the worst case, up to an unknown constant"),
]


class SampleSizes(NamedTuple):
    problem: Problem
    needs: list[Need]


class SampleSizeDescription(Description[SampleSizes]):
    def json(self, result: SampleSizes) -> Iterator[JsonLine]:
        return map(_fields, result.needs)

    def rows(self) -> Rows:
        return rows_of_needs(self.results[0].needs)

    def page(self, width: int) -> Page:
        [(problem, needs)] = self.results
        sizes = f"{problem.signals:,} signals", f"{problem.outcomes:,} outcomes"
        yield Title(
            [counted(problem.forecasters, "forecaster")],
            [*sizes, f"ε = {problem.epsilon:g}", f"δ = {problem.delta:g}"],
        )
        columns = [
            PageColumn("learner", "word"),
            PageColumn("questions"),
            PageColumn("kind", "word"),
            PageColumn("assumes", "text"),
        ]
        yield Listing(columns, [[need.method, _count(need), need.kind, need.assumes] for need in needs])
        yield Facts(_KINDS)


def rows_of_needs(needs: Sequence[Need]) -> Rows:
    columns: dict[str, Kind] = dict.fromkeys(Need._fields, "text")
    columns |= {"questions": "number", "log10_questions": "number"}
    return Rows.of(columns, map(_fields, needs))


def _count(need: Need) -> str:
    return f"{int(need.questions):,}" if need.questions < 10**12 else f"{need.questions:.2e}"


def _fields(need: Need) -> dict[str, object]:
    """A count past the range of a double is null, and has only its logarithm."""
    size = need.questions
    questions = int(size) if size < 2**53 else float(size) if size < 1e300 else None
    return need._asdict() | {"questions": questions, "log10_questions": float(log10(size)) if size else None}
