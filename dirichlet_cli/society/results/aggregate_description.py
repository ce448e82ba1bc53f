"""Aggregates as JSON and as a page."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gmpy2 import mpq

from dirichlet_cli.core.numbers import (
    approximate,
    as_amount,
    as_decimal,
    as_percent,
    digit_count,
    to_float,
)
from dirichlet_cli.core.wording import columns_taken, counted, listed, shortened
from dirichlet_cli.output.description import (
    Bar,
    Description,
    Fact,
    Facts,
    JsonLine,
    Listing,
    Marked,
    Page,
    PageColumn,
    Rows,
    omitted,
)
from dirichlet_cli.society.results.aggregate import Aggregate, aggregate_rows
from dirichlet_cli.society.results.summary import names_of, reading_facts

if TYPE_CHECKING:
    from dirichlet_cli.society.engine.conflict import Conflict

_MOST_IN_FULL = 12
_MOST_IN_BRIEF = 200
_MOST_OUTCOMES = 50
_WIDEST_BAR = 40
_LEAST_P_SHOWN = 0.0001


class AggregateDescription(Description[Aggregate]):
    def json(self, result: Aggregate) -> Iterator[JsonLine]:
        summary = result.summary
        line: dict[str, object] = {"file": summary.file} if len(self.runs) > 1 else {}
        line |= summary.json_question()
        line["outcomes"] = summary.outcomes
        line["q"] = result.shares and result.shares.texts()
        line["q_decimal"] = result.shares and result.shares.floats()
        line["alpha"] = result.beta and result.beta.texts()
        if result.q_bounds:
            line["q_bounds"] = [[str(low), str(high)] for low, high in result.q_bounds]
        if result.level is not None:
            line |= {"level": float(result.level), "interval": result.intervals}
            line["conflict"] = result.conflict and _conflict_json(result.conflict, result.where)
        line["types"] = summary.types
        yield line | summary.json_reading() | _record(result)

    def rows(self) -> Rows:
        return aggregate_rows(self.results, with_files=len(self.runs) > 1)

    def page(self, width: int) -> Page:
        if len(self.results) > _MOST_IN_FULL:
            yield from self._overview()
            return
        for result in self.results:
            yield result.summary.title
            yield _outcomes(result, width)
            unshown = omitted(len(result.outcomes) - _MOST_OUTCOMES, "less likely outcome")
            facts = unshown + _evidence_facts(result) + _conflict_facts(result)
            if result.summary.status != "stated":
                facts += reading_facts([result.summary])
            if result is self.results[-1]:
                facts += self._stated_facts()
            yield Facts(facts, with_time=result is self.results[-1])

    def _stated_facts(self) -> list[Fact]:
        """Said once, however many questions there are."""
        stated = [result.summary for result in self.results if result.summary.status == "stated"]
        if not stated:
            return []
        advice = (
            "experts who read the same papers share evidence: "
            "--scale says how many independent ones the panel is worth"
        )
        return [*reading_facts(stated), ("scale", advice)]

    def _overview(self) -> Page:
        """One row for each society, with its likeliest outcome."""
        rows: list[list[str | Marked]] = []
        for number, result in enumerate(self.results[:_MOST_IN_BRIEF], 1):
            summary, (low, high) = result.summary, max(result.ranges)
            q = as_decimal(low) if result.q else f"{as_decimal(low, 3, 'down')}–{as_decimal(high, 3, 'up')}"
            name = " · ".join(names_of(summary.file, *summary.topic)[len(self.runs) == 1 :]) or str(number)
            likeliest = (
                label for label, own in zip(result.outcomes, result.ranges, strict=True) if own == (low, high)
            )
            largest = result.largest
            carrier = (
                f"{shortened(largest.name or largest.place)} {as_percent(largest.share)}" if largest else ""
            )
            status = summary.marked_status
            if result.conflict and result.conflict.is_raised:
                status = Marked(f"{summary.status}, conflict", "bad")
            rows.append([shortened(name, 200), shortened(listed(likeliest, 2)), q, carrier, status])
        headers = ("society", "likeliest", "q", "most from", "status")
        yield Listing([PageColumn(each, "number" if each == "q" else "text") for each in headers], rows)
        shown = f"the likeliest outcome of {len(rows):,} of {len(self.results):,} societies"
        readings = reading_facts(result.summary for result in self.results) + self._stated_facts()[1:]
        if raised := sum(each.conflict.is_raised for each in self.results if each.conflict):
            readings.insert(0, ("conflict", f"in {raised:,} of them the types disagree by more than chance"))
        yield Facts(
            [("shown", f"{shown}; --format csv or json has every exact q"), *readings], with_time=True
        )

    def plot(self, path: Path) -> None:
        from dirichlet_cli.society.results.aggregate_plot import Drawn, plot_aggregates

        drawn = [
            Drawn(
                each.summary, each.ranges, each.level, each.intervals, each.reports, each.conflict, each.where
            )
            for each in self.results
        ]
        plot_aggregates(drawn, path)


def _conflict_json(conflict: "Conflict", where: Callable[[int], str]) -> dict[str, object]:
    most = [each.name or where(each.position) for each in conflict.most]
    return {"p_value": conflict.p_value, "dispersion": conflict.dispersion, "most": most}


def _conflict_facts(result: Aggregate) -> list[Fact]:
    if not (conflict := result.conflict):
        return []
    p_value = f"p = {conflict.p_value:.2g}" if conflict.p_value >= _LEAST_P_SHOWN else f"p < {_LEAST_P_SHOWN}"
    if not conflict.is_raised:
        return [("conflict", f"none beyond chance ({p_value})")]
    furthest = (
        f"{shortened(each.name or result.where(each.position))} "
        f"({each.seen:.0%} {shortened(result.outcomes[each.outcome])})"
        for each in conflict.most
    )
    widened = f"the interval allows for that (dispersion {conflict.dispersion:.3g}), and q is unchanged"
    return [
        ("conflict", f"the types disagree by more than chance ({p_value}); {widened}"),
        ("furthest", listed(furthest)),
    ]


def _record(result: Aggregate) -> dict[str, object]:
    """What went in."""
    summary, observations = result.summary, result.observations
    keys: dict[str, object] = {
        "prior": summary.prior.texts,
        "scale": str(summary.scale),
        "observations": None if observations is None else str(observations),
        "largest": None,
    }
    if largest := result.largest:
        name, place, share, ties = largest
        keys["largest"] = {"name": name, "place": place, "share": to_float(share), "ties": ties}
    keys |= summary.settings
    if summary.files:
        keys["files"] = summary.files
    if summary.skipped_names:
        keys["skipped"] = summary.skipped_names
    return keys


def _outcomes(result: Aggregate, width: int) -> Listing:
    """Numbers get their room first, then the labels, and the bars what is left."""
    ranges = result.ranges
    shown = sorted(sorted(range(len(ranges)), key=lambda index: -ranges[index][1])[:_MOST_OUTCOMES])
    labels = [shortened(result.outcomes[index]) for index in shown]
    label_width = min(max(len("outcome"), *map(columns_taken, labels)), width // 3)
    if result.q:
        numbers = {"decimal": [as_decimal(result.q[index]) for index in shown]}
        if result.intervals and result.level:
            ends = [[as_decimal(mpq(end), 4) for end in result.intervals[index]] for index in shown]
            numbers[f"{approximate(100 * result.level)}% interval"] = [f"{low}–{high}" for low, high in ends]
        room = width - label_width - sum(max(map(len, cells)) + 2 for cells in numbers.values()) - 14
        numbers = {"q": [_fraction(result.q[index], room) for index in shown]} | numbers
    else:
        numbers = {
            "q at least": [as_decimal(ranges[index][0], rounding="down") for index in shown],
            "at most": [as_decimal(ranges[index][1], rounding="up") for index in shown],
        }
    widths = {header: max(len(header), *map(len, cells)) for header, cells in numbers.items()}
    left = width - sum(widths.values()) - 2 * len(widths) - 3
    label_width = max(min(label_width, left), len("outcome"))
    # Bars span 0 to 1, unless there are so many outcomes that all would be slivers.
    full = min(4 * max(high for _, high in ranges), mpq(1))
    bars = [Bar(float(ranges[index][0] / full), float(ranges[index][1] / full)) for index in shown]
    columns = [
        PageColumn("outcome", "text", label_width),
        *(PageColumn(header, "number", own) for header, own in widths.items()),
        PageColumn("", "bar", max(min(left - label_width, _WIDEST_BAR), 0)),
    ]
    return Listing(columns, list(zip(labels, *numbers.values(), bars, strict=True)))


def _fraction(value: mpq, room: int) -> str:
    """In full if it fits, and otherwise only its length."""
    top, bottom = digit_count(value.numerator), digit_count(value.denominator)
    return str(value) if top + bottom < max(room, 14) else f"({top:,}/{bottom:,} digits)"


def _evidence_facts(result: Aggregate) -> list[Fact]:
    summary = result.summary
    facts = [("prior", summary.prior.written(summary.outcomes))]
    if result.alpha and (observations := result.observations) is not None:
        source = "the types that were kept" if summary.skipped else _amount_of(summary.scale, "agent")
        facts.append(("evidence", f"{_amount_of(observations, 'observation')} from {source}"))
        facts.append(
            ("posterior", f"Dirichlet({listed(as_amount(a).replace(',', '') for a in result.alpha)})")
        )
    if largest := result.largest:
        ties = f", tied with {counted(largest.ties - 1, 'other')}" if largest.ties > 1 else ""
        carrier = shortened(largest.name or largest.place)
        facts.append(("most from", f"{carrier}: {as_percent(largest.share)} of the evidence{ties}"))
    return facts


def _amount_of(amount: mpq, noun: str) -> str:
    return f"{as_amount(amount)} {noun}{'' if amount == 1 else 's'}"
