"""The picture of `dagg aggregate --plot`."""

from collections.abc import Callable, Mapping, Sequence
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from gmpy2 import mpq

from dirichlet_cli.core.numbers import approximate
from dirichlet_cli.core.wording import counted
from dirichlet_cli.output.figures import FAINT, INK, WARNING, caption, figure
from dirichlet_cli.society.engine.conflict import Conflict
from dirichlet_cli.society.engine.precision import Interval
from dirichlet_cli.society.results.summary import Summary, names_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SOCIETIES = 12
_MOST_OUTCOMES = 15
_BELOW = 0.27
"""How far under its outcome's row a report is drawn."""
_STANDS_OUT = 0.5
"""A type is named if it has this much of the part that the farthest one has in a conflict."""


class Drawn(NamedTuple):
    """What is drawn of an aggregate."""

    summary: Summary
    ranges: Sequence[Interval]
    level: mpq | None
    intervals: Sequence[tuple[float, float]] | None
    reports: Sequence[tuple[list[float], float]]
    conflict: Conflict | None
    where: Callable[[int], str]

    @property
    def has_q(self) -> bool:
        return not self.summary.unpinned


def plot_aggregates(results: Sequence[Drawn], path: Path) -> None:
    shown = results[:_MOST_SOCIETIES]
    heights = [0.7 + 0.62 * min(len(result.summary.outcomes), _MOST_OUTCOMES) for result in shown]
    with figure(path, 8, sum(heights) + 0.8) as drawing:
        panels = drawing.subplots(len(shown), height_ratios=heights, squeeze=False)[:, 0]
        for result, axes in zip(shown, panels, strict=True):
            _draw(axes, result)
        panels[-1].set_xlabel("probability")
        entries = {
            name: mark
            for axes in panels
            for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        drawing.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=3)
        if len(shown) < len(results):
            drawing.suptitle(f"The first {len(shown)} of {len(results):,} societies")


def _draw(axes: "Axes", result: Drawn) -> None:
    ranges = np.array(result.ranges, float)
    shown = np.sort(np.argsort(-ranges[:, 1], kind="stable")[:_MOST_OUTCOMES])
    rows = np.arange(len(shown))
    reach = ranges[shown].max()
    if result.reports:
        p = np.array([p for p, _ in result.reports])[:, shown]
        shares = np.clip([share for _, share in result.reports], 0, 1)
        heights = rows + _BELOW + np.linspace(-0.07, 0.07, len(p) + 2)[1:-1, None]
        sizes = np.repeat(10 + 230 * shares, len(shown))
        axes.scatter(
            p.ravel(),
            heights.ravel(),
            sizes,
            FAINT,
            alpha=0.6 if len(p) < 50 else 0.2,
            linewidths=0,
            clip_on=False,
        )
        axes.scatter([], [], 50, FAINT, alpha=0.6, linewidths=0, label="reports, larger with more evidence")
        reach = max(reach, p.max())
    if result.intervals and result.level:
        low, high = np.array(result.intervals)[shown].T
        axes.hlines(
            rows, low, high, INK, linewidth=2, label=f"{approximate(100 * result.level)}% credible interval"
        )
        reach = max(reach, high.max())
    named = _standing_out(result, shown.tolist())
    reach = max([reach, *(at for at, _ in named)])
    low, high = ranges[shown].T
    if result.has_q:
        axes.scatter(
            low, rows, 55, INK, marker="D", edgecolors="white", zorder=3, clip_on=False, label="aggregate q"
        )
    else:
        axes.barh(rows, high - low, 0.16, low, color=INK, edgecolor=INK, label="proven bounds on q")
    right = 1 if reach > 0.5 else 1.15 * reach
    for row, least, most in zip(rows, low, high, strict=True):
        text = (
            f"{least:.3g}"
            if result.has_q
            else f"{np.floor(least * 1000) / 1000:g} to {np.ceil(most * 1000) / 1000:g}"
        )
        middle = (least + most) / 2
        side = "left" if middle < 0.06 * right else "right" if middle > 0.94 * right else "center"
        nudge = {"left": 4, "center": 0, "right": -4}[side]
        axes.annotate(text, (middle, row), (nudge, 7), textcoords="offset points", ha=side, color=INK)
    _name_types(axes, named, right)
    axes.set_yticks(rows, [caption(result.summary.outcomes[index]) for index in shown])
    axes.set(xlim=(0, right), ylim=(len(shown) - (0.25 if named else 0.4), -0.6))
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0, pad=8)
    axes.set_title(_title(result, len(shown)), loc="left", fontsize=11)


def _standing_out(result: Drawn, shown: Sequence[int]) -> dict[tuple[float, int], list[str]]:
    """The types behind a conflict, by their p and the row of the outcome that they saw in excess."""
    named: dict[tuple[float, int], list[str]] = {}
    most = result.conflict.most if result.conflict and result.conflict.is_raised else ()
    for each in most:
        if each.share >= _STANDS_OUT * most[0].share:
            outcome = each.outcome if each.outcome in shown else shown[0]
            alpha = list(map(add, result.summary.prior.values, each.counts))
            spot = float(alpha[outcome] / sum(alpha)), shown.index(outcome)
            named.setdefault(spot, []).append(caption(each.name or result.where(each.position), 20))
    return named


def _name_types(axes: "Axes", named: Mapping[tuple[float, int], list[str]], right: float) -> None:
    # Types that are close share a caption, since their own would overlap.
    captions: list[tuple[float, int, list[str]]] = []
    for (at, row), names in sorted(named.items(), key=lambda each: each[0][::-1]):
        axes.scatter(
            at, row + _BELOW, 130, WARNING, marker="|", zorder=4, clip_on=False, label="differs most"
        )
        if captions and captions[-1][1] == row and at - captions[-1][0] < right / 3:
            captions[-1][2].extend(names)
        else:
            captions.append((at, row, list(names)))
    for at, row, names in captions:
        side = "left" if at < right / 4 else "right" if at > 3 * right / 4 else "center"
        axes.text(at, row + _BELOW + 0.15, ", ".join(names), ha=side, va="top", color=WARNING, fontsize=8)


def _title(result: Drawn, outcomes_shown: int) -> str:
    summary = result.summary
    facts = [
        caption(summary.question or Path(summary.file).name, 40),
        *map(caption, names_of(summary.file, None, summary.round)[1:]),
        counted(summary.types, "type"),
        summary.status,
    ]
    if len(result.reports) < summary.types:
        facts[-2] += f" ({len(result.reports):,} drawn)"
    if outcomes_shown < len(result.summary.outcomes):
        facts.append(f"likeliest {outcomes_shown} of {len(result.summary.outcomes):,}")
    return " · ".join(facts)
