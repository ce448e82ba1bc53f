"""The result of `dagg score --budget`."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from dirichlet_cli.core.numbers import decimal_text
from dirichlet_cli.core.wording import counted, shortened
from dirichlet_cli.output.description import (
    MOST_ROWS,
    Description,
    Facts,
    JsonLine,
    Listing,
    Page,
    PageColumn,
    Rows,
    Title,
    omitted,
)
from dirichlet_cli.output.tabular import Tabular


class Payee(NamedTuple):
    """One person's part of a budget."""

    name: str
    score: Decimal
    """u, from 0 to 1, correctly rounded."""
    payment: Decimal
    """In whole cents."""
    reports: int


@dataclass
class Payout(Tabular):
    """A budget, spent to the cent."""

    file: str
    budget: Decimal
    questions: int
    """Each round of a question counts as one."""
    rounds: int
    """0 if the file has none."""
    people: list[Payee]
    """In order of name."""

    def _rows(self) -> Rows:
        return PayoutDescription.rows_of([self])


class PayoutDescription(Description[Payout]):
    def json(self, result: Payout) -> Iterator[JsonLine]:
        return map(_line, result.people)

    def rows(self) -> Rows:
        lines = (_line(person) for result in self.results for person in result.people)
        return Rows.of({"name": "text", "score": "decimal", "payment": "decimal"}, lines)

    def page(self, width: int) -> Page:
        for result in self.results:
            yield Title([result.file], ["brier", f"{len(result.people):,} people", _asked(result)])
            columns = [PageColumn("name", "text"), *map(PageColumn, ("answered", "score", "payment"))]
            rows = [
                [shortened(name), f"{reports:,}", decimal_text(score), f"{payment:,}"]
                for name, score, payment, reports in result.people[:MOST_ROWS]
            ]
            yield Listing(columns, rows)
            facts = [
                ("score", "the mean of (Brier score + 2)/4, with 0 for a skipped question"),
                ("payment", "an equal share × (1 + score − the others' mean score)"),
                ("total paid", f"{result.budget:,}"),
            ]
            yield Facts(omitted(len(result.people) - MOST_ROWS, "name") + facts, with_time=True)


def _asked(payout: Payout) -> str:
    questions, rounds = counted(payout.questions, "question"), counted(payout.rounds, "round")
    if payout.rounds == payout.questions:
        return rounds
    return f"{questions} in {rounds}" if payout.rounds else questions


def _line(person: Payee) -> dict[str, object]:
    return {"name": person.name, "score": decimal_text(person.score), "payment": str(person.payment)}
