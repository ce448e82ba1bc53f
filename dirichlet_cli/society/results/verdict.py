"""The tables of `dagg verify-truthful` and `dagg score`."""

from collections.abc import Sequence
from decimal import Decimal
from typing import IO

from rich.console import Console
from rich.text import Text

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import brief
from dirichlet_cli.core.wording import counted, listed
from dirichlet_cli.output import terminal as parts
from dirichlet_cli.society.engine.recovery import Report
from dirichlet_cli.society.engine.truthfulness import TypeVerdict, Verdict
from dirichlet_cli.society.results.summary import Settlement

_MOST_VERDICT_ROWS = 20


def show_verdicts(run: Run[Verdict], stream: IO[str]) -> None:
    console = parts.console_on(stream)
    for verdict in run.results:
        if verdict.summary:
            console.print(parts.title(verdict.summary), end="\n\n")
        _show_types(console, verdict.types)
        is_last = verdict is run.results[-1]
        parts.show_facts(console, _verdict_facts(verdict) + [parts.time_fact([run])] * is_last)
        console.print(Text("\n").append(_conclusion(verdict)), end="\n" if is_last else "\n\n")


def _show_types(console: Console, types: Sequence[TypeVerdict]) -> None:
    if len(types) > _MOST_VERDICT_ROWS:
        types = sorted(types, key=lambda each: Decimal(each.cheapest.regret if each.cheapest else "inf"))
    table = parts.new_table()
    parts.add_text_column(table, "type")
    parts.add_number_column(table, "honest score")
    parts.add_text_column(table, "cheapest lie")
    parts.add_number_column(table, "its cost")
    for name, honest, cheapest in types[:_MOST_VERDICT_ROWS]:
        lie, cost = (cheapest.lie, _short(cheapest.regret)) if cheapest else ("none: that is the truth", "0")
        table.add_row(parts.label(name), _short(honest), parts.label(lie), cost)
    parts.show(console, table)


def _short(decimal: str) -> str:
    return decimal if "inf" in decimal else f"{Decimal(decimal):.6g}"


def _verdict_facts(verdict: Verdict) -> list[tuple[str, str]]:
    facts = []
    if len(verdict.types) > _MOST_VERDICT_ROWS:
        facts.append(
            ("shown", f"the {_MOST_VERDICT_ROWS} types with the cheapest lies; --format csv has them all")
        )
    facts += [
        ("rule", f"{verdict.rule.name}: {verdict.rule.formula}"),
        ("judged", "the rule, not the agents: no report shows whether its sender was honest"),
        ("checked", f"{verdict.scope}, with {counted(verdict.deviations, 'lie')} in all"),
        ("tried", verdict.tried),
    ]
    if verdict.rule.guarantee:
        facts.append(("by proof", verdict.rule.guarantee))
    if (smallest := verdict.smallest) and verdict.stake and not verdict.counterexample:
        cost = f"claiming {smallest.lie} costs {parts.label(smallest.type).plain} {_short(smallest.regret)}"
        facts.append(("stake", f"{cost}; a stake of {verdict.stake} makes that one unit"))
    if found := verdict.counterexample:
        facts += [("the truth", _report(found.truth)), ("the lie", _report(found.lie))]
    return facts + parts.reading_facts([verdict.summary] if verdict.summary else [])


def _report(report: Report) -> str:
    return f"p = ({listed(map(brief, report.p))}), b = {brief(report.b)}"


def _conclusion(verdict: Verdict) -> Text:
    if found := verdict.counterexample:
        name, lie, regret = found.price
        effect = "loses nothing" if regret == "0" else f"gains {_short(regret.removeprefix('-'))}"
        return Text.assemble(
            ("The rule is not truthful", "bold red"), ": ", parts.label(name), f" {effect} by claiming {lie}."
        )
    if not verdict.deviations:
        return Text("No lie was tried.", "bold yellow")
    if verdict.is_price:
        return Text("The misreport loses in expectation. One lie settles nothing about the rule.", "bold")
    return Text.assemble(
        ("The rule is truthful", "bold green"), ": every lie that was tried loses in expectation."
    )


def show_settlements(run: Run[Settlement], stream: IO[str]) -> None:
    console = parts.console_on(stream)
    for settlement, types in parts.first_rows(console, [(each, each.types) for each in run.results]):
        samples = f"samples {listed(parts.label(sample).plain for sample in settlement.samples)}"
        console.print(
            parts.heading(settlement.file, settlement.question, settlement.rule, samples), end="\n\n"
        )
        table = parts.new_table()
        parts.add_text_column(table, "type")
        for header in ["score", "payment to each"][: 2 if types[0].payment else 1]:
            parts.add_number_column(table, header)
        for name, place, score, payment in types:
            table.add_row(parts.label(name or place), score, *([payment] if payment else []))
        parts.show(console, table)
        if settlement.total_owed and settlement.worst_payment:
            worst = f"{settlement.worst_payment} to one agent, with other samples"
            parts.show_facts(console, [("total owed", settlement.total_owed), ("worst case", worst)])
    omitted = sum(len(each.types) for each in run.results) - parts.MOST_ROWS
    parts.show_facts(console, [*parts.omitted_fact(omitted, "type"), parts.time_fact([run])])
