"""The table of `dagg aggregate`."""

from collections.abc import Sequence
from typing import IO

from gmpy2 import mpq
from rich.console import Console
from rich.text import Text

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import approximate, digit_count
from dirichlet_cli.core.wording import counted, listed
from dirichlet_cli.output import terminal as parts
from dirichlet_cli.society.results.summary import Aggregate

_MOST_IN_FULL = 12
_MOST_IN_BRIEF = 200
_MOST_OUTCOMES = 50
_WIDEST_BAR = 40


def show_aggregates(runs: Sequence[Run[Aggregate]], stream: IO[str]) -> None:
    console = parts.console_on(stream)
    results = [result for run in runs for result in run.results]
    if len(results) > _MOST_IN_FULL:
        parts.show_facts(console, [*_show_overview(console, results, len(runs) > 1), parts.time_fact(runs)])
        return
    for result in results:
        console.print(parts.title(result.summary), end="\n\n")
        facts = (
            _show_outcomes(console, result) + _evidence_facts(result) + parts.reading_facts([result.summary])
        )
        is_last = result is results[-1]
        parts.show_facts(console, facts + [parts.time_fact(runs)] * is_last)
        console.print(end="" if is_last else "\n")


def _show_outcomes(console: Console, result: Aggregate) -> list[tuple[str, str]]:
    ranges = result.ranges
    shown = sorted(sorted(range(len(ranges)), key=lambda index: -ranges[index][1])[:_MOST_OUTCOMES])
    labels = [parts.label(result.outcomes[index]) for index in shown]
    label_width = min(max(len("outcome"), *(label.cell_len for label in labels)), console.width // 3)
    if result.q:
        columns = {"decimal": [parts.decimal(result.q[index]) for index in shown]}
        if result.intervals and result.level:
            ends = [[parts.decimal(mpq(end), places=4) for end in result.intervals[index]] for index in shown]
            columns[f"{approximate(100 * result.level)}% interval"] = [f"{low}–{high}" for low, high in ends]
        room = console.width - label_width - sum(max(map(len, cells)) + 2 for cells in columns.values()) - 14
        columns = {"q": [_fraction(result.q[index], room) for index in shown]} | columns
    else:
        columns = {
            "q at least": [parts.decimal(ranges[index][0], rounding=-1) for index in shown],
            "at most": [parts.decimal(ranges[index][1], rounding=1) for index in shown],
        }
    widths = {header: max(len(header), *map(len, cells)) for header, cells in columns.items()}
    used = sum(widths.values()) + 2 * len(widths)
    label_width = max(min(label_width, console.width - used - 3), len("outcome"))
    table, used = parts.new_table(), used + label_width
    table.add_column("outcome", overflow="fold", width=label_width)
    for header, width in widths.items():
        parts.add_number_column(table, header, width)
    table.add_column(style="cyan", no_wrap=True)
    bar_width = max(min(console.width - used - 3, _WIDEST_BAR), 0)
    # Bars span 0 to 1, unless there are so many outcomes that all would be slivers.
    full = min(4 * max(high for _, high in ranges), 1)
    for row, index in enumerate(shown):
        low, high = (float(end / full) * bar_width for end in ranges[index])
        table.add_row(labels[row], *(cells[row] for cells in columns.values()), parts.bar(low, high, console))
    parts.show(console, table)
    return parts.omitted_fact(len(ranges) - len(shown), "less likely outcome")


def _fraction(value: mpq, room: int) -> str:
    """In full if it fits, and otherwise only its length."""
    top, bottom = digit_count(value.numerator), digit_count(value.denominator)
    return str(value) if top + bottom < max(room, 14) else f"({top:,}/{bottom:,} digits)"


def _evidence_facts(result: Aggregate) -> list[tuple[str, str]]:
    summary = result.summary
    facts = [("prior", summary.prior.written(summary.outcomes))]
    if result.alpha:
        observations = sum(result.alpha) - summary.prior.concentration
        agents = f"{parts.amount(summary.scale)} agent{'s' * (summary.scale != 1)}"
        source = "the types that were kept" if summary.skipped else agents
        facts.append(
            ("evidence", f"{parts.amount(observations)} observation{'s' * (observations != 1)} from {source}")
        )
        facts.append(
            ("posterior", f"Dirichlet({listed(parts.amount(a).replace(',', '') for a in result.alpha)})")
        )
    if largest := result.largest:
        ties = f", tied with {counted(largest.ties - 1, 'other')}" if largest.ties > 1 else ""
        facts.append(
            ("most from", f"{_carrier(result)}: {parts.percent(largest.share)} of the evidence{ties}")
        )
    return facts


def _carrier(result: Aggregate) -> str:
    return parts.label(result.largest.name or result.largest.place).plain if result.largest else ""


def _show_overview(console: Console, results: Sequence[Aggregate], with_file: bool) -> list[tuple[str, str]]:
    """One row for each society, with its likeliest outcome."""
    table = parts.new_table()
    for header in ("society", "likeliest"):
        parts.add_text_column(table, header)
    parts.add_number_column(table, "q")
    for header in ("most from", "status"):
        parts.add_text_column(table, header)
    for number, result in enumerate(results[:_MOST_IN_BRIEF], 1):
        summary, ranges = result.summary, result.ranges
        low, high = max(ranges)
        q = parts.decimal(low) if result.q else f"{parts.decimal(low, -1, 3)}–{parts.decimal(high, 1, 3)}"
        names = [summary.file] * with_file + ([] if summary.question is None else [summary.question])
        likeliest = listed(
            (label for label, own in zip(result.outcomes, ranges, strict=True) if own == (low, high)), 2
        )
        carrier = f"{_carrier(result)} {parts.percent(result.largest.share)}" if result.largest else ""
        table.add_row(
            parts.label(" · ".join(names) or str(number), 200),
            parts.label(likeliest),
            q,
            Text(carrier),
            parts.status(summary),
        )
    parts.show(console, table)
    shown = f"the likeliest outcome of {min(len(results), _MOST_IN_BRIEF):,} of {len(results):,} societies"
    return [
        ("shown", f"{shown}; --format csv or json has every exact q"),
        *parts.reading_facts(r.summary for r in results),
    ]
