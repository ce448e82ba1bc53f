"""The result of `dagg score`."""

from collections.abc import Iterator
from typing import NamedTuple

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
from dirichlet_cli.society.results.summary import names_of


class ScoredType(NamedTuple):
    name: str | None
    place: str
    score: str
    payment: str | None
    """For one agent."""


class Settlement(NamedTuple):
    """What a society earned. All amounts are decimal strings, correctly rounded."""

    file: str
    question: str | None
    rule: str
    samples: tuple[str, str]
    types: list[ScoredType]
    total_owed: str | None
    worst_payment: str | None
    """The least that any samples could have paid any agent."""


class SettlementDescription(Description[Settlement]):
    def json(self, result: Settlement) -> Iterator[JsonLine]:
        return _lines(result)

    def rows(self) -> Rows:
        columns: dict[str, Kind] = {"name": "text", "score": "exact"}
        if any(result.question is not None for result in self.results):
            columns = {"question": "text", **columns}
        if self._has_payments:
            columns["payment"] = "exact"
        return Rows.of(columns, (line for result in self.results for line in _lines(result)))

    def page(self, width: int) -> Page:
        columns = [PageColumn("type", "text"), PageColumn("score")]
        if self._has_payments:
            columns.append(PageColumn("payment to each"))
        room = MOST_ROWS
        for result in self.results:
            if room > 0:
                samples = f"samples {listed(map(shortened, result.samples))}"
                yield Title(names_of(result.file, result.question), [result.rule, samples])
                rows = (
                    [shortened(name or place), score, payment or ""]
                    for name, place, score, payment in result.types[:room]
                )
                yield Listing(columns, [row[: len(columns)] for row in rows])
                if result.total_owed and result.worst_payment:
                    worst = f"{result.worst_payment} to one agent, with other samples"
                    yield Facts([("total owed", result.total_owed), ("worst case", worst)])
            room -= len(result.types)
        yield Facts(omitted(-room, "type"), with_time=True)

    @property
    def _has_payments(self) -> bool:
        return self.results[0].types[0].payment is not None


def _lines(settlement: Settlement) -> Iterator[dict[str, object]]:
    start = {} if settlement.question is None else {"question": settlement.question}
    for name, _, score, payment in settlement.types:
        line: dict[str, object] = {**start, "name": name, "score": score}
        yield line if payment is None else line | {"payment": payment}
