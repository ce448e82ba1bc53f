"""Aggregates as JSON and CSV."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Annotated, Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from dirichlet_cli.output.files import csv_label, csv_labels, csv_line
from dirichlet_cli.society.results.summary import Aggregate, Status, Summary

Fraction = Annotated[str, Field(pattern=r"^[0-9]+(/[0-9]+)?$")]


class PrecisionLine(TypedDict):
    """How far the decimals of p and of b were trusted."""

    p: Fraction
    b: Fraction


class UnpinnedLine(TypedDict):
    """A report that several vectors of counts fit. A null `most` is no bound on its observations."""

    name: str | None
    place: str
    fewest: Fraction
    most: Fraction | None


class AggregateLine(TypedDict):
    """One line of `dagg aggregate --format json`."""

    file: NotRequired[str]
    question: NotRequired[str]
    outcomes: list[str]
    q: list[Fraction] | None
    q_decimal: list[float] | None
    alpha: list[Fraction] | None
    q_bounds: NotRequired[list[tuple[Fraction, Fraction]]]
    level: NotRequired[float]
    interval: NotRequired[list[tuple[float, float]] | None]
    types: int
    status: Status
    precision: NotRequired[PrecisionLine]
    unpinned: NotRequired[list[UnpinnedLine]]
    adjusted: NotRequired[int]
    negative: NotRequired[int]
    normalized: NotRequired[bool]
    timing: NotRequired[dict[str, float]]


def origin_keys(summary: Summary, with_file: bool) -> dict[str, Any]:
    keys = {"file": summary.file} if with_file else {}
    if summary.question is not None:
        keys["question"] = summary.question
    return keys


def reading_keys(summary: Summary) -> dict[str, Any]:
    """The status, and whatever else was done to the input."""
    keys: dict[str, Any] = {"status": summary.status}
    if summary.precision:
        keys["precision"] = {"p": str(summary.precision.p), "b": str(summary.precision.b)}
    if summary.unpinned:
        keys["unpinned"] = [
            {"name": name, "place": place, "fewest": str(fewest), "most": None if most is None else str(most)}
            for name, place, fewest, most in summary.unpinned
        ]
    if summary.adjusted:
        keys["adjusted"] = summary.adjusted
    if summary.status == "relaxed":
        keys["negative"] = summary.negative
    if summary.normalized:
        keys["normalized"] = True
    return keys


def aggregate_json(result: Aggregate, with_file: bool) -> dict[str, Any]:
    line = origin_keys(result.summary, with_file)
    line["outcomes"] = result.outcomes
    line["q"] = result.shares and result.shares.texts()
    line["q_decimal"] = result.shares and result.shares.floats()
    line["alpha"] = result.beta and result.beta.texts()
    if result.q_bounds:
        line["q_bounds"] = [[str(low), str(high)] for low, high in result.q_bounds]
    if result.level is not None:
        line |= {"level": float(result.level), "interval": result.intervals}
    line["types"] = result.summary.types
    return line | reading_keys(result.summary)


def aggregates_csv(results: Sequence[Aggregate], with_file: bool) -> Iterator[str]:
    with_bounds = any(result.q_bounds for result in results)
    with_intervals = results[0].level is not None
    with_adjusted = any(result.summary.adjusted for result in results)
    columns = ["file"] * with_file + ["question", "outcome", "q", "q_decimal", "status"]
    columns += ["q_low", "q_high"] * with_bounds + ["interval_low", "interval_high"] * with_intervals
    yield csv_line(columns + ["adjusted"] * with_adjusted)
    for result in results:
        summary = result.summary
        start = [csv_label(summary.file)] * with_file + [csv_label(summary.question)]
        shares = result.shares
        values = zip(shares.texts(), map(repr, shares.floats()), strict=True) if shares else repeat(("", ""))
        for index, (outcome, q) in enumerate(zip(csv_labels(result.outcomes), values, strict=False)):
            cells = [*start, outcome, *q, summary.status]
            for is_wanted, pairs in ((with_bounds, result.q_bounds), (with_intervals, result.intervals)):
                if is_wanted:
                    cells += map(str, pairs[index]) if pairs else ["", ""]
            yield csv_line(cells + [str(summary.adjusted)] * with_adjusted)
