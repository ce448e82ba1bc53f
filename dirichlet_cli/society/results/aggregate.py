"""The result of `dagg aggregate`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import (
    Whole,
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
    Kind,
    Listing,
    Marked,
    Page,
    PageColumn,
    Rows,
    omitted,
)
from dirichlet_cli.output.tabular import Tabular
from dirichlet_cli.society.engine.precision import Interval
from dirichlet_cli.society.engine.tally import Carrier, Ratios
from dirichlet_cli.society.results.summary import Status, Summary, names_of, reading_facts
from dirichlet_cli.society.scanned import Answer

if TYPE_CHECKING:
    from dirichlet_cli.society.engine.conflict import Conflict

_MOST_IN_FULL = 12
_MOST_IN_BRIEF = 200
_MOST_OUTCOMES = 50
_WIDEST_BAR = 40
_LEAST_P_SHOWN = 0.0001


class Share(NamedTuple):
    """The type with the largest share of the evidence; the first in the file, if several tie."""

    name: str | None
    place: str
    share: mpq
    ties: int


@dataclass(slots=True)
class Aggregate(Tabular):
    """The forecast of someone who had seen everyone's data."""

    summary: Summary
    shares: Ratios | None
    beta: Ratios | None
    """Both are None if only bounds could be given."""
    q_bounds: tuple[Interval, ...] | None
    carrier: Carrier | None = field(repr=False)
    evidence: tuple[Whole, Whole] = field(repr=False)
    """Of all the types, in the carrier's units, as a ratio that is not reduced."""
    where: Callable[[int], str] = field(repr=False, compare=False)
    level: mpq | None = None
    intervals: list[tuple[float, float]] | None = None
    """A credible interval at `level` for each θᵢ, if they were asked for and q is known."""
    conflict: "Conflict | None" = None
    """Tested wherever intervals are. If it is raised, they allow for it."""
    reports: Sequence[tuple[list[float], float]] = field(default=(), repr=False)
    """For a plot: the p of some reports, each with its share of the evidence, or 0 if that is not known."""
    answers: Sequence[Answer] = field(default=(), repr=False)
    """For a report: what each type said."""

    @property
    def observations(self) -> mpq | None:
        """Of all the agents together; None if only bounds could be given."""
        return self.beta.total - self.summary.prior.concentration if self.beta else None

    @property
    def q(self) -> tuple[mpq, ...] | None:
        return self.shares.values if self.shares else None

    @property
    def alpha(self) -> tuple[mpq, ...] | None:
        """β, the parameters of the pooled posterior."""
        return self.beta.values if self.beta else None

    @property
    def largest(self) -> Share | None:
        top, bottom = self.evidence
        if not self.carrier or self.shares is None or top <= 0:
            return None
        carried, position, name, ties = self.carrier
        return Share(name, self.where(position), carried * bottom / top, ties)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.summary.outcomes

    @property
    def ranges(self) -> Sequence[Interval]:
        """The least and the most that each qᵢ may be."""
        return self.q_bounds or [(share, share) for share in self.q or ()]

    @property
    def status(self) -> Status:
        return self.summary.status

    def _rows(self) -> Rows:
        return AggregateDescription.rows_of([self])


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
        columns: dict[str, Kind] = {"file": "text"} if len(self.runs) > 1 else {}
        columns["question"] = "text"
        if any(result.summary.round is not None for result in self.results):
            columns["round"] = "text"
        columns |= {
            "outcome": "text",
            "q": "exact",
            "q_decimal": "number",
            "status": "text",
        }
        if any(result.q_bounds for result in self.results):
            columns |= {"q_low": "exact", "q_high": "exact"}
        if self.results[0].level is not None:
            columns |= {
                "interval_low": "number",
                "interval_high": "number",
                "conflict_p_value": "number",
                "dispersion": "number",
            }
        if any(result.summary.adjusted for result in self.results):
            columns["adjusted"] = "number"
        return Rows.of(columns, (row for result in self.results for row in _rows_of(result)))

    @classmethod
    def rows_of(cls, results: Sequence[Aggregate]) -> Rows:
        """With a run for each file, so that several files get their column."""
        by_file = groupby(results, lambda result: result.summary.file)
        return cls([Run(file, list(own)) for file, own in by_file]).rows()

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
    summary, observations, largest = result.summary, result.observations, result.largest
    keys: dict[str, object] = {
        "prior": summary.prior.texts,
        "scale": str(summary.scale),
        "observations": None if observations is None else str(observations),
        "largest": largest
        and {
            "name": largest.name,
            "place": largest.place,
            "share": str(largest.share),
            "share_decimal": to_float(largest.share),
            "ties": largest.ties,
        },
    }
    if summary.files:
        keys["files"] = summary.files
    if summary.skipped:
        keys["skipped"] = summary.skipped_names
    return keys


def _rows_of(result: Aggregate) -> Iterator[dict[str, object]]:
    summary = result.summary
    shared = {
        "file": summary.file,
        "question": summary.question,
        "round": summary.round,
        "status": summary.status,
        "adjusted": summary.adjusted,
        "conflict_p_value": result.conflict and result.conflict.p_value,
        "dispersion": result.conflict and result.conflict.dispersion,
    }
    texts, floats = (result.shares.texts(), result.shares.floats()) if result.shares else ((), ())
    for index, outcome in enumerate(summary.outcomes):
        row: dict[str, object] = {**shared, "outcome": outcome}
        if result.shares:
            row["q"], row["q_decimal"] = texts[index], floats[index]
        if result.q_bounds:
            row["q_low"], row["q_high"] = map(str, result.q_bounds[index])
        if result.intervals:
            row["interval_low"], row["interval_high"] = result.intervals[index]
        yield row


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
