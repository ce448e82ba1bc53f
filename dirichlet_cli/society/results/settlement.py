"""The result of `dagg score`."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from dirichlet_cli.core.numbers import decimal_text
from dirichlet_cli.core.wording import listed, shortened
from dirichlet_cli.output.description import (
    MOST_ROWS,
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
from dirichlet_cli.output.tabular import Tabular
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.results.summary import names_of


class ScoredType(NamedTuple):
    name: str | None
    place: str
    score: Decimal
    payment: Decimal | None
    """For one agent."""


@dataclass(frozen=True)
class Settlement(Tabular):
    """What a society earned. All amounts are correctly rounded."""

    file: str
    question: str | None
    round: str | None
    rule: str
    samples: tuple[str, str]
    types: list[ScoredType]
    total_owed: Decimal | None
    worst_payment: Decimal | None
    """The least that any samples could have paid any agent."""

    def _rows(self) -> Rows:
        return SettlementDescription.rows_of([self])


class SettlementDescription(Description[Settlement]):
    def json(self, result: Settlement) -> Iterator[JsonLine]:
        return _lines(result)

    def rows(self) -> Rows:
        columns: dict[str, Kind] = {"name": "text", "score": "decimal"}
        if any(result.round is not None for result in self.results):
            columns = {"round": "text", **columns}
        if any(result.question is not None for result in self.results):
            columns = {"question": "text", **columns}
        if self._has_payments:
            columns["payment"] = "decimal"
        return Rows.of(columns, (line for result in self.results for line in _lines(result)))

    def page(self, width: int) -> Page:
        columns = [PageColumn("type", "text"), PageColumn("score")]
        if self._has_payments:
            columns.append(PageColumn("payment to each"))
        room = MOST_ROWS
        for result in self.results:
            if room > 0:
                samples = f"samples {listed(map(shortened, result.samples))}"
                yield Title(names_of(result.file, result.question, result.round), [result.rule, samples])
                rows = (
                    [shortened(each.name or each.place), *_amounts(each).values()]
                    for each in result.types[:room]
                )
                yield Listing(columns, list(rows))
                if result.total_owed is not None and result.worst_payment is not None:
                    worst = f"{decimal_text(result.worst_payment)} to one agent, with other samples"
                    yield Facts([("total owed", decimal_text(result.total_owed)), ("worst case", worst)])
            room -= len(result.types)
        yield Facts(omitted(-room, "type"), with_time=True)

    @property
    def _has_payments(self) -> bool:
        return self.results[0].types[0].payment is not None


def _lines(settlement: Settlement) -> Iterator[dict[str, object]]:
    start = Topic(settlement.question, settlement.round).json()
    for member in settlement.types:
        yield {**start, "name": member.name, **_amounts(member)}


def _amounts(member: ScoredType) -> dict[str, str]:
    score = {"score": decimal_text(member.score)}
    return score if member.payment is None else score | {"payment": decimal_text(member.payment)}
