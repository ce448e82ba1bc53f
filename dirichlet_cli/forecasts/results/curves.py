"""The result of `dagg learning-curve`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from dirichlet_cli.forecasts.engine.curves import Curve
from dirichlet_cli.output.description import (
    Description,
    Facts,
    JsonLine,
    Kind,
    Listing,
    Marked,
    Page,
    PageColumn,
    Rows,
    Title,
)

_NUMBERS = ("forecasters", "questions", "excess_loss", "standard_error", "needed")


class CurveDescription(Description[Curve]):
    def json(self, result: Curve) -> Iterator[JsonLine]:
        yield result._asdict() | {
            "points": [point._asdict() for point in result.points],
            "needed": result.needed,
        }

    def rows(self) -> Rows:
        columns: dict[str, Kind] = {"world": "text", "method": "text", **dict.fromkeys(_NUMBERS, "number")}
        rows = (
            curve._asdict() | point._asdict() | {"needed": curve.needed}
            for curve in self.results
            for point in curve.points
        )
        return Rows.of(columns, rows)

    def page(self, width: int) -> Page:
        across = max((width - 13) // 13, 1)
        for world, group in groupby(self.results, lambda curve: curve.world):
            curves = list(group)
            yield Title([world], ["excess Brier score over the best aggregator"])
            for first in range(0, len(curves), across):
                yield _listing(curves[first : first + across])
        meaning = f"the questions from which on the excess stays under {self.results[0].target:g}"
        yield Facts([("needed", meaning)], with_time=True)

    def plot(self, path: Path) -> None:
        from dirichlet_cli.forecasts.results.curve_plot import plot_curves

        plot_curves(self.results, path)


def _listing(curves: Sequence[Curve]) -> Listing:
    rows: list[Sequence[str | Marked]] = [["forecasters", *(f"{curve.forecasters:,}" for curve in curves)]]
    for points in zip(*(curve.points for curve in curves), strict=True):
        rows.append([f"{points[0].questions:,}", *(f"{point.excess_loss:.2e}" for point in points)])
    rows.append([Marked(cell, "strong") for cell in ("needed", *map(_needed, curves))])
    return Listing([PageColumn("questions"), *(PageColumn(curve.method) for curve in curves)], rows)


def _needed(curve: Curve) -> str:
    if curve.needed is None:
        return f"> {curve.points[-1].questions:,}"
    return f"≤ {curve.needed:,}" if curve.needed == curve.points[0].questions else f"{curve.needed:,}"
