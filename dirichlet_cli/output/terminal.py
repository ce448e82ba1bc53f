"""The pieces that all tables are made of. Users' text only ever enters them as `Text`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, TypeVar

from gmpy2 import mpq
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import approximate, brief
from dirichlet_cli.core.wording import counted, printable
from dirichlet_cli.society.results.summary import Summary

_Owner = TypeVar("_Owner")
_Row = TypeVar("_Row")

MOST_ROWS = 1000
_LEAST_FOR_TEXT = 16

_STATUS_STYLES = {"exact": "green", "recovered": "green", "bounded": "yellow", "relaxed": "yellow"}


def console_on(stream: IO[str]) -> Console:
    return Console(file=stream, markup=False, emoji=False, highlight=False)


def new_table() -> Table:
    return Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim"
    )


def add_text_column(table: Table, header: str) -> None:
    # Rich would cut a long cell without a trace. Folding keeps all of it.
    table.add_column(label(header, 200), overflow="fold")


def add_number_column(table: Table, header: str, width: int | None = None) -> None:
    table.add_column(label(header), justify="right", overflow="fold", width=width)


def label(text: str, width: int = 60) -> Text:
    return Text(
        printable(text)
        if len(text) <= width
        else f"{printable(text[: width // 2])}… ({len(text):,} characters)"
    )


def decimal(value: mpq, rounding: int = 0, places: int = 6) -> str:
    """A probability to fixed places: to the nearest, or down (-1) or up (1) where it is a bound."""
    scaled = value * 10**places
    units = round(scaled) if rounding == 0 else -rounding * (-rounding * scaled // 1)
    if rounding == 0 and 0 < scaled < 100:
        return approximate(value, 3)
    return f"{units // 10**places}.{int(units % 10**places):0{places}}"


def amount(value: mpq) -> str:
    """A quantity for reading, not for computing with."""
    if value.denominator == 1 and abs(value) < 10**15:
        return f"{int(value):,}"
    return brief(value) if value.denominator < 100 and abs(value) < 1000 else f"≈{approximate(value)}"


def bar(low: float, high: float, console: Console) -> str:
    """Solid for `low` cells, and faint from there to `high`."""
    if console.options.ascii_only:
        return "#" * round(low) + "." * (round(high) - round(low))
    if high > low:
        return "█" * int(low) + "░" * max(round(high) - int(low), 1)
    whole, eighths = divmod(round(8 * low), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths]


def percent(share: mpq | None) -> str:
    return "" if share is None else f"{approximate(100 * share, 3)}%" if abs(share) != 1 else "100%"


def status(summary: Summary) -> Text:
    return Text(summary.status, _STATUS_STYLES[summary.status])


def heading(file: str, question: str | None, *facts: str | Text) -> Text:
    names = [Text.assemble(label(name, 200), style="bold") for name in (file, question) if name is not None]
    return Text(" · ").join([*names, *(Text.assemble(fact) for fact in facts)])


def title(summary: Summary) -> Text:
    return heading(summary.file, summary.question, counted(summary.types, "type"), status(summary))


def reading_facts(summaries: Iterable[Summary]) -> list[tuple[str, str]]:
    """Whatever was assumed of the input, or done to it."""
    readings: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for summary in summaries:
        if summary.precision:
            readings[str(summary.precision)] = None
        if summary.status == "relaxed":
            readings["stated beliefs, whose counts may be fractional or negative"] = None
        if summary.normalized:
            readings["masses divided by their sum"] = None
        counts.update(
            {
                "with a negative count": summary.negative,
                "not pinned to one vector of counts": len(summary.unpinned),
                "capped": summary.capped,
                "left out as unreachable": summary.skipped,
            }
        )
    changes = [f"{counted(count, 'type')} {what}" for what, count in counts.items() if count]
    return [("reading", "; ".join([*readings, *changes]))] if readings or changes else []


def time_fact(runs: Iterable[Run[Any]]) -> tuple[str, str]:
    seconds: Counter[str] = Counter()
    for run in runs:
        seconds.update(run.stopwatch.seconds)
    phases = (
        f"{phase} {time:.2f} s" if time >= 1 else f"{phase} {1000 * time:.1f} ms"
        for phase, time in seconds.items()
    )
    return "time", " · ".join(phases)


def omitted_fact(count: int, noun: str) -> list[tuple[str, str]]:
    return [("not shown", f"{counted(count, noun)}; --format csv or json has them all")] if count > 0 else []


def show_facts(console: Console, facts: Iterable[tuple[str, str]]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, fact in facts:
        grid.add_row(name, Text(printable(fact)))
    if grid.rows:
        console.print()
        show(console, grid)


def show(console: Console, table: Table) -> None:
    """Print a table without the spaces that pad its lines."""
    numbers = [column for column in table.columns if column.justify == "right" and column.width is None]
    widths = [max(map(len, map(str, [column.header, *column.cells]))) + 2 for column in numbers]
    for column, width in zip(numbers, widths, strict=True):
        # A number stays on one line, unless rich would then have to cut it.
        column.no_wrap = sum(widths) < console.width - _LEAST_FOR_TEXT or width < console.width // (
            len(widths) + 2
        )
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def first_rows(
    console: Console, tables: Iterable[tuple[_Owner, Iterable[_Row]]]
) -> Iterator[tuple[_Owner, Sequence[_Row]]]:
    """Each table's rows, up to MOST_ROWS in all, with a blank line between tables."""
    room = MOST_ROWS
    for owner, rows in tables:
        if room <= 0:
            return
        console.print(end="\n" * (room < MOST_ROWS))
        yield owner, (shown := list(islice(rows, room)))
        room -= len(shown)
