"""A backtest's standings as a table, and as the figures of its report."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10

from dirichlet_cli.core.wording import shortened
from dirichlet_cli.forecasts.engine.backtest import Bin, Standing
from dirichlet_cli.forecasts.engine.skill import LEVEL
from dirichlet_cli.output.description import (
    MOST_ROWS,
    Calibration,
    Facts,
    Listing,
    Marked,
    PageColumn,
    Report,
    Section,
    Sentence,
    Strip,
    Tone,
    omitted,
)

_WIDTH_FOR_VERDICTS = 66
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "no clear difference": "faint"}


def standings_listing(standings: Sequence[Standing], kind: str, width: int) -> Listing:
    is_method = kind == "method"
    headers = ("Brier", "log" if is_method else "coverage", "skill", f"{LEVEL:.0%} interval")
    columns = [PageColumn(kind, "text"), *map(PageColumn, headers)]
    if width >= _WIDTH_FOR_VERDICTS:
        columns.append(PageColumn("", "word"))
    rows = []
    for each in standings:
        log_score = "inf" if each.log_score is None else f"{each.log_score:.3f}"
        is_reference = is_method and each.name == "mean"
        row: list[str | Marked] = [
            shortened(each.name),
            f"{each.brier:.4f}",
            log_score if is_method else f"{each.coverage:.1%}",
            "" if each.skill is None or is_reference else _signed(each.skill) + "%",
            "" if each.interval is None or is_reference else " to ".join(map(_signed, each.interval)),
            {"better": Marked("better", "good"), "worse": Marked("worse", "bad")}.get(each.verdict, ""),
        ]
        rows.append(row[: len(columns)])
    return Listing(columns, rows)


def _signed(share: float) -> str:
    return f"{100 * share:+z.1f}" if abs(share) < 10 else f"{100 * share:+.3g}"


def skill_blocks(standings: Sequence[Standing], kind: str) -> Report:
    shown = standings[:MOST_ROWS]
    marks = _scale_marks(shown)

    def place(skill: float) -> float:
        return (skill - marks[0]) / (marks[-1] - marks[0])

    def strip(standing: Standing) -> Strip:
        span = standing.interval and (place(standing.interval[0]), place(standing.interval[1]))
        point = None if standing.skill is None else place(standing.skill)
        return Strip(point, span, tone=_TONES[standing.verdict])

    columns, rows = standings_listing(shown, kind, _WIDTH_FOR_VERDICTS)
    ticks = [(place(mark), f"{100 * mark:+.3g}%" if mark else "mean") for mark in marks]
    yield Listing(
        [*columns, PageColumn("skill", "strip", ticks=ticks)],
        [[*row, strip(standing)] for row, standing in zip(rows, shown, strict=True)],
    )
    key = (
        "Skill is how far the Brier score is below that of the plain mean of the forecasts, so further right "
        f"is better. The band is a {LEVEL:.0%} interval: where it crosses the mean, "
        "the difference may be luck."
    )
    if kind == "forecaster":
        key += " Coverage is the share of the questions that a forecaster answered, and is scored on."
    yield Sentence([Marked(key, "faint")])
    yield Facts(omitted(len(standings) - len(shown), kind))


def _scale_marks(standings: Sequence[Standing]) -> list[float]:
    """Round numbers that span the skills, and 0."""
    spans = [each.interval or (each.skill or 0, each.skill or 0) for each in standings]
    # One that collapses would squeeze the others into a corner, so the better half sets the scale.
    reach = max([0.01, *(abs(end) for span in spans[: (len(spans) + 1) // 2] for end in span)])
    left = min([-reach / 10, *(max(low, -2 * reach) for low, high in spans if high > -2 * reach)])
    right = max([reach / 10, *(min(high, 2 * reach) for _, high in spans)])
    least_step = (right - left) / 5
    unit = 10.0 ** floor(log10(least_step))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= least_step)
    return [step * number for number in range(floor(left / step), ceil(right / step) + 1)]


def calibration_section(
    methods: Sequence[Standing], bins: Mapping[str, Sequence[Bin]], outcome: str | None
) -> Section:
    best = [each.name for each in methods if each.name != "mean"][:1]
    given = "probability given" + (f" to “{shortened(outcome, 20)}”" if outcome else "")
    key = (
        "Of all that was given 70%, about 70% should happen, so well calibrated forecasts follow the dashed "
        "line. A larger dot rests on more cases."
    )
    figure = Calibration({name: bins[name] for name in ["mean", *best]}, given, "share that happened")
    return Section("Calibration", [figure, Sentence([Marked(key, "faint")])])
