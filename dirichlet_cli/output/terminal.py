"""Pages on a terminal. Users' text only ever enters rich as `Text`, so it is never taken for markup."""

from collections import Counter
from typing import IO, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dirichlet_cli.core.wording import printable, shortened
from dirichlet_cli.output.description import (
    Bar,
    Cell,
    Description,
    Fact,
    Facts,
    Lines,
    Listing,
    Marked,
    PageColumn,
    Sentence,
    Title,
)

_STYLES = {"good": "green", "doubtful": "yellow", "bad": "red", "strong": "bold", "faint": "dim"}
_LEAST_FOR_TEXT = 16
_LONGEST_NAME = 200


def write_page(description: Description[Any], stream: IO[str]) -> None:
    console = Console(file=stream, markup=False, emoji=False, highlight=False)
    for number, block in enumerate(description.page(console.width)):
        if number:
            console.print()
        match block:
            case Title(names, facts):
                bold = [Text(shortened(name, _LONGEST_NAME), "bold") for name in names]
                console.print(Text(" · ").join([*bold, *map(_text, facts)]), soft_wrap=True)
            case Listing():
                _print_table(console, _table(block, console))
            case Facts(facts, with_time):
                _print_table(console, _grid([*facts, _time(description)] if with_time else list(facts)))
            case Sentence(parts):
                console.print(Text.assemble(*map(_text, parts)))
            case Lines(lines):
                stream.writelines(printable(line) + "\n" for line in lines)


def _text(cell: str | Marked) -> Text:
    if isinstance(cell, Marked):
        return Text(printable(cell.text), _STYLES[cell.tone])
    return Text(printable(cell))


def _table(listing: Listing, console: Console) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim"
    )
    for header, kind, width, _ in listing.columns:
        title = Text(shortened(header, _LONGEST_NAME))
        if kind in ("bar", "word"):
            table.add_column(title, style="cyan" if kind == "bar" else "", no_wrap=True)
        else:
            # Rich would cut a long cell without a trace. Folding keeps all of it.
            table.add_column(
                title, justify="left" if kind == "text" else "right", overflow="fold", width=width
            )
    for row in listing.rows:
        table.add_row(
            *(_cell(cell, column, console) for cell, column in zip(row, listing.columns, strict=True))
        )
    return table


def _cell(cell: Cell, column: PageColumn, console: Console) -> Text | str:
    if isinstance(cell, Bar):
        return _bar(cell, column.width or 0, console)
    assert isinstance(cell, str | Marked), "strips and links are for reports"
    return _text(cell)


def _bar(bar: Bar, width: int, console: Console) -> str:
    low, high = bar.low * width, bar.high * width
    if console.options.ascii_only:
        return "#" * round(low) + "." * (round(high) - round(low))
    if high > low:
        return "█" * int(low) + "░" * max(round(high) - int(low), 1)
    whole, eighths = divmod(round(8 * low), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths]


def _grid(facts: list[Fact]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, fact in facts:
        grid.add_row(name, _text(fact))
    return grid


def _time(description: Description[Any]) -> Fact:
    seconds: Counter[str] = Counter()
    for run in description.runs:
        seconds.update(run.seconds)
    phases = (
        f"{phase} {time:.2f} s" if time >= 1 else f"{phase} {1000 * time:.1f} ms"
        for phase, time in seconds.items()
    )
    return "time", " · ".join(phases)


def _print_table(console: Console, table: Table) -> None:
    """Without the spaces that pad its lines."""
    numbers = [column for column in table.columns if column.justify == "right" and column.width is None]
    widths = [max(len(str(cell)) for cell in (column.header, *column.cells)) + 2 for column in numbers]
    all_fit = sum(widths) < console.width - _LEAST_FOR_TEXT
    for column, width in zip(numbers, widths, strict=True):
        # A number stays on one line, unless rich would then have to cut it.
        column.no_wrap = all_fit or width < console.width // (len(widths) + 2)
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)
