"""The table of `dagg recover`."""

from collections.abc import Sequence
from typing import IO

from rich.console import Console

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import listed
from dirichlet_cli.output import terminal as parts
from dirichlet_cli.society.results.summary import RecoveredType, Recovery


def show_recoveries(run: Run[Recovery], stream: IO[str]) -> None:
    console = parts.console_on(stream)
    for recovery, types in parts.first_rows(console, ((each, each) for each in run.results)):
        console.print(parts.title(recovery.summary), end="\n\n")
        _show_types(console, recovery, types)
    omitted = sum(len(recovery.roster) for recovery in run.results) - parts.MOST_ROWS
    readings = parts.reading_facts(recovery.summary for recovery in run.results)
    parts.show_facts(console, [*parts.omitted_fact(omitted, "type"), *readings, parts.time_fact([run])])


def _show_types(console: Console, recovery: Recovery, types: Sequence[RecoveredType]) -> None:
    outcomes = recovery.summary.outcomes
    has_room = sum(max(len(outcome), 4) + 2 for outcome in outcomes) < console.width - 44
    table = parts.new_table()
    parts.add_text_column(table, "type")
    parts.add_number_column(table, "agents")
    for outcome in outcomes if has_room else ():
        parts.add_number_column(table, outcome)
    if not has_room:
        parts.add_text_column(table, listed(outcomes, 12))
    for header in ("concentration", "share"):
        parts.add_number_column(table, header)
    for member in types:
        counts = (
            [parts.amount(count) for count in member.counts[:20]] if member.counts else ["?"] * len(outcomes)
        )
        table.add_row(
            parts.label(member.name or member.place),
            parts.amount(member.agents),
            *(counts if has_room else [listed((count.replace(",", "") for count in counts), 12)]),
            _concentration(recovery, member),
            parts.percent(recovery.share(member)),
        )
    parts.show(console, table)


def _concentration(recovery: Recovery, member: RecoveredType) -> str:
    start = recovery.summary.prior.concentration
    least = parts.amount(start + member.fewest)
    if member.most == member.fewest:
        return least
    return f"{least} or more" if member.most is None else f"{least} to {parts.amount(start + member.most)}"
