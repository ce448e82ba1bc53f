"""Learning curves, and how the history that is needed grows with the panel."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dirichlet_cli.forecasts.engine.curves import Curve
from dirichlet_cli.output.figures import FAINT, figure, shades, use_log_scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ACROSS = 3
_LEAST_DRAWN = 1e-12


def plot_curves(curves: Sequence[Curve], path: Path) -> None:
    by_size = len({(curve.world, curve.method) for curve in curves}) < len(curves)
    panels: defaultdict[str, list[Curve]] = defaultdict(list)
    for curve in curves:
        panels[
            f"{curve.method} on the {curve.world} world" if by_size else f"The {curve.world} world"
        ].append(curve)
    count = len(panels) + by_size
    columns, rows = min(count, _ACROSS), -(-count // _ACROSS)
    with figure(path, max(4.3 * columns, 6), 3.9 * rows) as drawing:
        for number, (title, own) in enumerate(panels.items(), 1):
            _draw_curves(drawing.add_subplot(rows, columns, number, title=title), own, by_size)
        if by_size:
            _draw_needs(
                drawing.add_subplot(rows, columns, count, title="History needed to reach the target"), panels
            )


def _draw_curves(axes: "Axes", curves: Sequence[Curve], by_size: bool) -> None:
    for curve, colour in zip(curves, shades(len(curves)) if by_size else [None] * len(curves), strict=True):
        axes.plot(
            [point.questions for point in curve.points],
            [max(point.excess_loss, _LEAST_DRAWN) for point in curve.points],
            "o-",
            markersize=3,
            color=colour,
            label=f"{curve.forecasters:,}" if by_size else curve.method,
        )
    axes.axhline(curves[0].target, color=FAINT, linestyle="--", linewidth=1, label="target")
    use_log_scale(axes, "x", "y")
    axes.set(xlabel="questions in the history", ylabel="excess Brier score")
    axes.grid()
    axes.legend(title="forecasters" if by_size else None, fontsize="small", loc="lower left", ncols=2)


def _draw_needs(axes: "Axes", panels: dict[str, list[Curve]]) -> None:
    for title, curves in panels.items():
        met = sorted((curve.forecasters, curve.needed) for curve in curves if curve.needed)
        [line] = axes.plot([size for size, _ in met], [needed for _, needed in met], "o-", label=title)
        for curve in curves:
            if curve.needed is None:
                axes.plot(curve.forecasters, curve.points[-1].questions, "^", color=line.get_color())
                axes.annotate(" more", (curve.forecasters, curve.points[-1].questions), color=FAINT)
    sizes = sorted({curve.forecasters for curves in panels.values() for curve in curves})
    use_log_scale(axes, "y")
    axes.set(xlabel="forecasters", ylabel="questions", xticks=sizes)
    axes.margins(y=0.25)
    axes.grid()
    axes.legend(fontsize="small", loc="upper left")
