"""The tables of `dagg backtest`."""

from collections.abc import Sequence
from typing import IO

from rich.console import Console
from rich.text import Text

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine.backtest import Standing
from dirichlet_cli.forecasts.results.shapes import Backtest
from dirichlet_cli.output import terminal as parts

_STYLES = {"better": "green", "worse": "red"}
_MOST_FORECASTERS = 100
_WIDTH_FOR_VERDICTS = 66


def show_backtest(run: Run[Backtest], stream: IO[str]) -> None:
    console, [result] = parts.console_on(stream), run.results
    console.print(
        parts.heading(run.file, None, f"{counted(result.questions, 'question')} scored"), end="\n\n"
    )
    _show_standings(console, result.methods, "method")
    facts = [
        ("verdict", result.verdict),
        ("design", result.design),
        ("skill", "1 − Brier / the mean's Brier"),
    ]
    if result.forecasters is not None:
        console.print()
        _show_standings(console, result.forecasters[:_MOST_FORECASTERS], "forecaster")
        facts.append(
            ("coverage", "the share of the resolved questions that a forecaster answered, and is scored on")
        )
        facts += parts.omitted_fact(len(result.forecasters) - _MOST_FORECASTERS, "forecaster")
    parts.show_facts(console, [*facts, parts.time_fact([run])])


def _show_standings(console: Console, standings: Sequence[Standing], kind: str) -> None:
    table, is_method = parts.new_table(), kind == "method"
    parts.add_text_column(table, kind)
    for header in ("Brier", "log" if is_method else "coverage", "skill", "95% interval"):
        parts.add_number_column(table, header)
    if has_room := console.width >= _WIDTH_FOR_VERDICTS:
        table.add_column(no_wrap=True)
    for each in standings:
        log_score = "inf" if each.log_score is None else f"{each.log_score:.3f}"
        is_reference = is_method and each.name == "mean"
        table.add_row(
            parts.label(each.name),
            f"{each.brier:.4f}",
            log_score if is_method else f"{each.coverage:.1%}",
            "" if each.skill is None or is_reference else _signed(each.skill) + "%",
            "" if each.interval is None or is_reference else " to ".join(map(_signed, each.interval)),
            *[Text(each.verdict, _STYLES[each.verdict]) if each.verdict in _STYLES else ""] * has_room,
        )
    parts.show(console, table)


def _signed(share: float) -> str:
    return f"{100 * share:+z.1f}" if abs(share) < 10 else f"{100 * share:+.3g}"
