"""The table of `dagg pool`."""

from collections.abc import Sequence
from typing import IO

from rich.console import Console
from rich.table import Table

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.results.shapes import Pooled
from dirichlet_cli.output import terminal as parts

_MOST_WITH_BARS = 10
_MOST_QUESTIONS = 100
_MOST_OUTCOMES = 12
_BAR = 20

_Shown = list[tuple[str, int, dict[str, float]]]


def show_pooled(run: Run[Pooled], stream: IO[str]) -> None:
    console, [pooled] = parts.console_on(stream), run.results
    console.print(parts.heading(run.file, None, counted(len(pooled), "question"), pooled.method), end="\n\n")
    header, captions, shared = _captions(pooled)
    shown = [
        (caption, pooled.forecasters[number], pooled.distribution(number))
        for number, caption in enumerate(captions)
    ]
    outcomes = list(dict.fromkeys(outcome for _, _, shares in shown for outcome in shares))
    room = console.width - min(max(map(len, (header, *captions))), console.width // 2) - 6
    fits_across = sum(max(len(outcome), 6) + 2 for outcome in outcomes) < room
    table = parts.new_table()
    parts.add_text_column(table, header)
    parts.add_number_column(table, "n")
    if len(pooled) > _MOST_WITH_BARS and fits_across:
        _across(table, shown, outcomes)
    else:
        shown = shown[: 2 * _MOST_WITH_BARS]
        _down(table, shown, console)
    parts.show(console, table)
    facts = [("all have", shared)] * bool(shared) + parts.omitted_fact(len(pooled) - len(shown), "question")
    parts.show_facts(console, [*facts, ("pool", "of n forecasts, in floating point"), parts.time_fact([run])])


def _captions(pooled: Pooled) -> tuple[str, Sequence[str], str]:
    """The first questions' header and names. A hub's keys that never vary are said once, apart."""
    questions = pooled.questions[:_MOST_QUESTIONS]
    if not (hub := pooled.hub):
        return "question", questions, ""
    values = list(zip(*(hub.keys[question] for question in pooled.questions), strict=True))
    varying = [index for index, column in enumerate(values) if len(set(column)) > 1] or range(len(values))
    shared = (f"{name} {values[index][0]}" for index, name in enumerate(hub.columns) if index not in varying)
    return (
        " · ".join(hub.columns[index] for index in varying),
        [" · ".join(hub.keys[question][index] for index in varying) for question in questions],
        ", ".join(shared),
    )


def _across(table: Table, shown: _Shown, outcomes: list[str]) -> None:
    for outcome in outcomes:
        parts.add_number_column(table, outcome)
    for question, size, shares in shown:
        cells = (_decimal(shares[outcome]) if outcome in shares else "" for outcome in outcomes)
        table.add_row(parts.label(question, 200), f"{size:,}", *cells)


def _down(table: Table, shown: _Shown, console: Console) -> None:
    parts.add_text_column(table, "outcome")
    parts.add_number_column(table, "p")
    table.add_column(style="cyan", no_wrap=True)
    width = min(_BAR, console.width // 6)
    for question, size, shares in shown:
        likeliest = set(sorted(shares, key=lambda outcome: -shares[outcome])[:_MOST_OUTCOMES])
        rows = [(parts.label(outcome), share) for outcome, share in shares.items() if outcome in likeliest]
        if rest := [share for outcome, share in shares.items() if outcome not in likeliest]:
            rows.append((parts.label(f"({counted(len(rest), 'other')})"), sum(rest)))
        for number, (outcome, share) in enumerate(rows):
            start = ("", "") if number else (parts.label(question, 200), f"{size:,}")
            table.add_row(*start, outcome, _decimal(share), parts.bar(share * width, share * width, console))


def _decimal(share: float) -> str:
    return f"{share:.0e}" if 0 < share < 5e-5 else f"{share:.4f}"
