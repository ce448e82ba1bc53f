"""The result of `dagg verify-truthful`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from dirichlet_cli.core.numbers import brief, decimal_text
from dirichlet_cli.core.wording import counted, listed, shortened
from dirichlet_cli.output.description import (
    Description,
    Fact,
    Facts,
    JsonLine,
    Kind,
    Listing,
    Marked,
    Page,
    PageColumn,
    Rows,
    Sentence,
)
from dirichlet_cli.output.tabular import Tabular
from dirichlet_cli.society.engine.recovery import Report
from dirichlet_cli.society.engine.rules import Rule
from dirichlet_cli.society.engine.truthfulness import Counterexample, Searched, TypeVerdict
from dirichlet_cli.society.results.summary import Summary, reading_facts

_MOST_ROWS = 20


@dataclass(kw_only=True)
class Verdict(Searched, Tabular):
    """Whether a rule makes honesty the best strategy, as far as the lies that were tried can tell."""

    rule: Rule
    scope: str
    """Which types were checked."""
    tried: str
    """Which lies were tried."""
    is_price: bool
    """Whether that was only one given misreport."""
    summary: Summary | None

    @property
    def truthful(self) -> bool | None:
        """None if no type was pinned, or if only one misreport was tried and lost, which settles nothing."""
        if self.counterexample:
            return False
        return True if self.types and not self.is_price else None

    def _rows(self) -> Rows:
        return VerdictDescription.rows_of([self])


class VerdictDescription(Description[Verdict]):
    def json(self, result: Verdict) -> Iterator[JsonLine]:
        line = result.summary.json_question() if result.summary else {}
        line |= verdict_json(result)
        if result.is_price:
            line["prices"] = [
                {"type": each.type, "regret": decimal_text(each.regret)} for each in result.types
            ]
        yield line | (result.summary.json_reading() if result.summary else {})

    def rows(self) -> Rows:
        columns: dict[str, Kind] = {
            "question": "text",
            "round": "text",
            "type": "text",
            "honest_score": "decimal",
            "cheapest_lie": "text",
            "regret": "decimal",
        }
        if not any(result.summary and result.summary.round for result in self.results):
            del columns["round"]
        rows = (
            {
                **(result.summary.json_question() if result.summary else {}),
                "type": each.type,
                "honest_score": decimal_text(each.honest_score),
                "cheapest_lie": each.cheapest and each.cheapest.lie,
                "regret": decimal_text(each.regret),
            }
            for result in self.results
            for each in result.types
        )
        return Rows.of(columns, rows)

    def page(self, width: int) -> Page:
        for verdict in self.results:
            if verdict.summary:
                yield verdict.summary.title
            yield _listing(verdict.types)
            yield Facts(_facts(verdict), with_time=verdict is self.results[-1])
            yield conclusion(verdict)


def verdict_json(result: Verdict) -> dict[str, object]:
    return {
        "truthful": result.truthful,
        "rule": result.rule.name,
        "types": len(result.types),
        "deviations": result.deviations,
        "smallest_regret": result.smallest and decimal_text(result.smallest.regret),
        "stake": result.stake and decimal_text(result.stake),
        "counterexample": result.counterexample and _counterexample_json(result.counterexample),
        "checked": result.scope,
        "tried": result.tried,
    }


def short(number: Decimal) -> str:
    return f"{number:.6g}" if number.is_finite() else decimal_text(number)


def _counterexample_json(found: Counterexample) -> dict[str, object]:
    return {
        "type": found.price.type,
        "counts": list(map(str, found.counts)),
        "truth": report_json(found.truth),
        "lie": report_json(found.lie),
        "kind": found.price.lie,
        "regret": decimal_text(found.price.regret),
    }


def report_json(report: Report) -> dict[str, object]:
    return {"p": list(map(str, report.p)), "b": str(report.b)}


def _listing(types: Sequence[TypeVerdict]) -> Listing:
    if len(types) > _MOST_ROWS:
        types = sorted(types, key=lambda each: each.regret if each.cheapest else Decimal("inf"))
    rows = []
    for name, honest, cheapest in types[:_MOST_ROWS]:
        lie, cost = (cheapest.lie, short(cheapest.regret)) if cheapest else ("none: that is the truth", "0")
        rows.append([shortened(name), short(honest), shortened(lie), cost])
    columns = [
        PageColumn("type", "text"),
        PageColumn("honest score"),
        PageColumn("cheapest lie", "text"),
        PageColumn("its cost"),
    ]
    return Listing(columns, rows)


def _facts(verdict: Verdict) -> list[Fact]:
    facts = []
    if len(verdict.types) > _MOST_ROWS:
        facts.append(("shown", f"the {_MOST_ROWS} types with the cheapest lies; --format csv has them all"))
    facts += [
        ("rule", f"{verdict.rule.name}: {verdict.rule.formula}"),
        ("judged", "the rule, not the agents: no report shows whether its sender was honest"),
        ("checked", f"{verdict.scope}, with {counted(verdict.deviations, 'lie')} in all"),
        ("tried", verdict.tried),
    ]
    if verdict.rule.guarantee:
        facts.append(("by proof", verdict.rule.guarantee))
    if (smallest := verdict.smallest) and verdict.stake and not verdict.counterexample:
        cost = f"claiming {smallest.lie} costs {shortened(smallest.type)} {short(smallest.regret)}"
        facts.append(("stake", f"{cost}; a stake of {decimal_text(verdict.stake)} makes that one unit"))
    if found := verdict.counterexample:
        facts += [("the truth", _report(found.truth)), ("the lie", _report(found.lie))]
    return facts + reading_facts([verdict.summary] if verdict.summary else [])


def _report(report: Report) -> str:
    return f"p = ({listed(map(brief, report.p))}), b = {brief(report.b)}"


def conclusion(verdict: Verdict) -> Sentence:
    if found := verdict.counterexample:
        name, lie, regret = found.price
        effect = "loses nothing" if regret == 0 else f"gains {short(regret.copy_abs())}"
        return Sentence(
            [Marked("The rule is not truthful", "bad"), f": {shortened(name)} {effect} by claiming {lie}."]
        )
    if not verdict.deviations:
        return Sentence([Marked("No lie was tried.", "doubtful")])
    if verdict.is_price:
        return Sentence(
            [
                Marked("The misreport loses in expectation.", "strong"),
                " One lie settles nothing about the rule.",
            ]
        )
    return Sentence(
        [Marked("The rule is truthful", "good"), ": every lie that was tried loses in expectation."]
    )
