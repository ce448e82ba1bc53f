"""The table of `dagg sample-size`."""

from collections.abc import Sequence
from typing import IO

from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine.sample_size import Need, Problem
from dirichlet_cli.output import terminal as parts


def show_needs(problem: Problem, needs: Sequence[Need], stream: IO[str]) -> None:
    console, table = parts.console_on(stream), parts.new_table()
    sizes = (
        counted(problem.forecasters, "forecaster"),
        f"{problem.signals:,} signals",
        f"{problem.outcomes:,} outcomes",
    )
    console.print(
        parts.heading(sizes[0], None, *sizes[1:], f"ε = {problem.epsilon:g}", f"δ = {problem.delta:g}"),
        end="\n\n",
    )
    table.add_column("learner", no_wrap=True)
    parts.add_number_column(table, "questions")
    table.add_column("kind", no_wrap=True)
    parts.add_text_column(table, "assumes")
    for need in needs:
        count = f"{int(need.questions):,}" if need.questions < 10**12 else f"{need.questions:.2e}"
        table.add_row(need.method, count, need.kind, need.assumes)
    parts.show(console, table)
    parts.show_facts(
        console,
        [
            ("guarantee", "so many questions give an excess loss under ε, except with chance δ"),
            ("rate", "the need grows like this, but its constant is unknown; 1 is used here"),
            ("lower bound", "no learner can do with less in the worst case, up to an unknown constant"),
        ],
    )
