"""The result of `dagg verify-truthful --counts`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, DefaultContext, localcontext
from typing import NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.numbers import Exact, approximate, brief, decimal_text, significant
from dirichlet_cli.core.wording import counted, listed, shortened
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
from dirichlet_cli.society.engine.recovery import Report
from dirichlet_cli.society.engine.tally import total_of
from dirichlet_cli.society.engine.truthfulness import DIGITS
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.results.summary import names_of
from dirichlet_cli.society.results.verdict import Verdict, conclusion, report_json, short, verdict_json

_MOST_IN_FULL = 60
"""With more reports than this, over several societies, the page has only each name's means."""
_DIGITS_SHOWN = 3


class PricedReport(NamedTuple):
    """A report, beside the honest one of the counts that its sender saw."""

    type: str
    regret: Decimal
    """The expected score that it gave up. Under a truthful rule, only the truth has 0."""
    counts: tuple[Exact, ...]
    truth: Report
    report: Report

    @property
    def p_error(self) -> mpq:
        """The probability that lies on the wrong outcomes: half of Σ|rᵢ − pᵢ|."""
        return total_of(abs(r - p) for r, p in zip(self.report.p, self.truth.p, strict=True)) / 2

    @property
    def b_error(self) -> mpq:
        """Positive where the reported b is too high."""
        return self.report.b - self.truth.b


@dataclass(kw_only=True)
class Audit(Verdict):
    """What one society's reports cost their senders. `truthful` still judges the rule, and not them."""

    file: str
    question: str | None
    round: str | None
    outcomes: tuple[str, ...]
    prices: list[PricedReport]

    def _rows(self) -> Rows:
        return AuditDescription.rows_of([self])


class AuditDescription(Description[Audit]):
    def json(self, result: Audit) -> Iterator[JsonLine]:
        prices = [
            {
                **_row(each),
                "counts": list(map(str, each.counts)),
                "truth": report_json(each.truth),
                "report": report_json(each.report),
            }
            for each in result.prices
        ]
        labels = Topic(result.question, result.round).json()
        yield labels | verdict_json(result) | {"outcomes": result.outcomes, "prices": prices}

    def rows(self) -> Rows:
        columns: dict[str, Kind] = {"question": "text"}
        if any(result.round is not None for result in self.results):
            columns["round"] = "text"
        columns |= {"type": "text", "regret": "decimal", "p_error": "decimal", "b_error": "decimal"}
        rows = (
            Topic(result.question, result.round).json() | _row(each)
            for result in self.results
            for each in result.prices
        )
        return Rows.of(columns, rows)

    def page(self, width: int) -> Page:
        first, reports = self.results[0], sum(len(result.prices) for result in self.results)
        facts = []
        if len(self.results) == 1 or reports <= _MOST_IN_FULL:
            for result in self.results:
                names = names_of(result.file, result.question, result.round)
                yield Title(names, [result.scope, shortened(listed(result.outcomes))])
                yield _each_report(result.prices[:MOST_ROWS])
            facts += omitted(reports - MOST_ROWS, "report")
        else:
            facts.append(("shown", "each type's means; --format csv or json has every report"))
        if len(self.results) > 1:
            by_name = defaultdict(list)
            for each in (each for result in self.results for each in result.prices):
                by_name[each.type].append(each)
            yield Title(
                [first.file], [counted(reports, "report"), f"the means of {counted(len(by_name), 'type')}"]
            )
            yield _means(sorted(by_name.values(), key=_mean_regret, reverse=True)[:MOST_ROWS])
            facts += omitted(len(by_name) - MOST_ROWS, "type")
        facts += [
            ("rule", f"{first.rule.name}: {first.rule.formula}"),
            ("p off by", "the probability put on the wrong outcomes, against the honest report"),
            ("regret", "the expected score that was given up by not sending the honest report"),
        ]
        yield Facts(facts, with_time=True)
        if refuting := next((result for result in self.results if result.counterexample), None):
            yield conclusion(refuting)


def _row(price: PricedReport) -> dict[str, object]:
    errors = {"p_error": price.p_error, "b_error": price.b_error}
    rounded = {key: significant(error.numerator, error.denominator, DIGITS) for key, error in errors.items()}
    return {"type": price.type, "regret": decimal_text(price.regret), **rounded}


def _each_report(prices: Sequence[PricedReport]) -> Listing:
    rows = [
        [shortened(each.type), listed(map(brief, each.counts)), *_cells([each], each.b_error)]
        for each in prices
    ]
    headers = ("p off by", "b off by", "regret")
    return Listing([PageColumn("type", "text"), PageColumn("saw", "text"), *map(PageColumn, headers)], rows)


def _means(by_name: Sequence[Sequence[PricedReport]]) -> Listing:
    rows = [
        [
            shortened(own[0].type),
            f"{len(own):,}",
            *_cells(own, total_of(abs(each.b_error) for each in own) / len(own)),
        ]
        for own in by_name
    ]
    headers = ("reports", "p off by", "b off by", "regret")
    return Listing([PageColumn("type", "text"), *map(PageColumn, headers)], rows)


def _cells(prices: Sequence[PricedReport], b_error: mpq) -> list[str]:
    p_error = total_of(each.p_error for each in prices) / len(prices)
    return [
        approximate(p_error, _DIGITS_SHOWN),
        approximate(b_error, _DIGITS_SHOWN),
        short(_mean_regret(prices)),
    ]


def _mean_regret(prices: Sequence[PricedReport]) -> Decimal:
    with localcontext(DefaultContext):  # not the caller's precision or traps
        return sum((each.regret for each in prices), Decimal(0)) / len(prices)
