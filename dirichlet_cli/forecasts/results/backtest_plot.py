"""A backtest's skill and calibration."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dirichlet_cli.forecasts.engine.backtest import Bin, Standing
from dirichlet_cli.forecasts.engine.skill import LEVEL
from dirichlet_cli.output.figures import FAINT, INK, WARNING, caption, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = {"better": INK, "worse": WARNING, "no clear difference": FAINT}


def plot_backtest(
    title: str,
    methods: Sequence[Standing],
    bins: Mapping[str, Sequence[Bin]],
    calibrated_on: str | None,
    path: Path,
) -> None:
    others = [each for each in methods if each.name != "mean"]
    with figure(path, 10.5, 4.8) as drawing:
        skill, calibration = drawing.subplots(1, 2, width_ratios=(5, 4))
        _draw_skill(skill, others)
        _draw_calibration(
            calibration,
            {name: bins[name] for name in ["mean", *(each.name for each in others[:1])]},
            calibrated_on,
        )
        drawing.suptitle(title)


def _draw_skill(axes: "Axes", standings: Sequence[Standing]) -> None:
    spans = [[100 * end for end in each.interval or [each.skill or 0] * 2] for each in standings]
    # A method that collapses would squeeze the others into a corner.
    reach = max([1, *(abs(end) for span in spans[: (len(spans) + 1) // 2] for end in span)])
    left = max(min([0, *(low for low, _ in spans)]), -2 * reach) - reach / 10
    for row, (standing, span) in enumerate(zip(standings, spans, strict=True)):
        colour, skill = _COLOURS[standing.verdict], 100 * (standing.skill or 0)
        axes.plot(span, [row, row], color=colour, linewidth=2)
        axes.plot(max(skill, left), row, "o" if skill >= left else "<", color=colour, clip_on=False)
        axes.annotate(
            f"{skill:+z.1f}%",
            (max(skill, left), row),
            (4 * (skill < left), 5),
            textcoords="offset points",
            ha="left" if skill < left else "center",
            fontsize="small",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.3},
        )
    axes.axvline(0, color="black", linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(standings)), [each.name for each in standings])
    axes.set_xlim(left=left)
    axes.set(ylim=(len(standings) - 0.4, -0.8), title=f"Skill, with {LEVEL:.0%} intervals")
    axes.set_xlabel("% by which the Brier score is below the mean's")
    axes.grid(axis="x")


def _draw_calibration(axes: "Axes", bins: Mapping[str, Sequence[Bin]], calibrated_on: str | None) -> None:
    axes.plot([0, 1], [0, 1], color=FAINT, linestyle="--", linewidth=1)
    for name, colour in zip(bins, (FAINT, INK), strict=False):
        forecasts, frequencies, cases = zip(*bins[name], strict=True)
        axes.plot(forecasts, frequencies, color=colour, label=name)
        axes.scatter(
            forecasts, frequencies, [8 + 400 * each / sum(cases) for each in cases], colour, zorder=3
        )
    axes.set(
        title="Calibration; a dot's area is its cases",
        xlabel="probability given" + (f" to {caption(calibrated_on)}" if calibrated_on else ""),
        ylabel="share that happened",
    )
    axes.set_aspect("equal")
    axes.grid()
    axes.legend(loc="upper left")
