"""The table of `dagg learning-curve`."""

from itertools import groupby
from typing import IO

from dirichlet_cli.core.job import Run
from dirichlet_cli.forecasts.engine.curves import Curve
from dirichlet_cli.output import terminal as parts


def show_curves(run: Run[Curve], stream: IO[str]) -> None:
    console = parts.console_on(stream)
    across = max((console.width - 11) // 13, 1)
    for number, (world, group) in enumerate(groupby(run.results, lambda curve: curve.world)):
        curves = list(group)
        console.print(end="\n" * bool(number))
        console.print(parts.heading(world, None, "excess Brier score over the best aggregator"))
        for some in (curves[first : first + across] for first in range(0, len(curves), across)):
            table = parts.new_table()
            parts.add_number_column(table, "questions")
            for curve in some:
                table.add_column(f"{curve.method}\nn = {curve.forecasters:,}", justify="right", no_wrap=True)
            for points in zip(*(curve.points for curve in some), strict=True):
                table.add_row(f"{points[0].questions:,}", *(f"{point.excess_loss:.2e}" for point in points))
            table.add_row("needed", *map(_needed, some), style="bold")
            console.print()
            parts.show(console, table)
    meaning = f"the questions from which on the excess stays under {run.results[0].target:g}"
    parts.show_facts(console, [("needed", meaning), parts.time_fact([run])])


def _needed(curve: Curve) -> str:
    if curve.needed is None:
        return f"> {curve.points[-1].questions:,}"
    return f"{'≤ ' * (curve.needed == curve.points[0].questions)}{curve.needed:,}"
