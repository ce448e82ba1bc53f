"""The result of `dagg backtest`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dirichlet_cli.core.wording import counted, shortened
from dirichlet_cli.forecasts.engine.backtest import Bin, Standing
from dirichlet_cli.forecasts.results.pooled import Pooled, PooledDescription, batches_of, columns_of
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
    omitted,
)

_MOST_FORECASTERS = 100
_WIDTH_FOR_VERDICTS = 66
_NUMBERS = ("questions", "coverage", "brier", "log_score", "skill", "skill_low", "skill_high")


@dataclass(frozen=True)
class Backtest:
    """How each method did out of sample, against the mean."""

    questions: int
    """How many were scored, the same for every method."""
    design: str
    """How the questions were split, in plain words."""
    fits: int
    methods: list[Standing]
    verdict: str
    forecasters: list[Standing] | None
    calibrated_on: str | None
    """The one outcome that calibration is measured on, where there are two."""
    calibration: dict[str, list[Bin]]
    predictions: Mapping[str, Pooled] | None
    """Each method's out-of-sample forecasts, if they were asked for."""


class BacktestDescription(Description[Backtest]):
    def json(self, result: Backtest) -> Iterator[JsonLine]:
        line: dict[str, object] = {
            "questions": result.questions,
            "fits": result.fits,
            "design": result.design,
        }
        line |= {"verdict": result.verdict, "methods": [_fields("method", each) for each in result.methods]}
        if result.forecasters is not None:
            line["forecasters"] = [_fields("forecaster", each) for each in result.forecasters]
        yield line

    def rows(self) -> Rows:
        [result] = self.results
        rows = []
        for kind, standings in (("method", result.methods), ("forecaster", result.forecasters or [])):
            for standing in standings:
                low, high = standing.interval or (None, None)
                rows.append({"kind": kind, **standing._asdict(), "skill_low": low, "skill_high": high})
        columns: dict[str, Kind] = {
            "kind": "text",
            "name": "text",
            **dict.fromkeys(_NUMBERS, "number"),
            "verdict": "text",
        }
        return Rows.of(columns, rows)

    def page(self, width: int) -> Page:
        [result] = self.results
        yield Title([self.runs[0].file], [f"{counted(result.questions, 'question')} scored"])
        yield _listing(result.methods, "method", width)
        facts = [
            ("verdict", result.verdict),
            ("design", result.design),
            ("skill", "1 − Brier / the mean's Brier"),
        ]
        if result.forecasters is not None:
            yield _listing(result.forecasters[:_MOST_FORECASTERS], "forecaster", width)
            facts.append(
                (
                    "coverage",
                    "the share of the resolved questions that a forecaster answered, and is scored on",
                )
            )
            facts += omitted(len(result.forecasters) - _MOST_FORECASTERS, "forecaster")
        yield Facts(facts, with_time=True)

    def plot(self, path: Path) -> None:
        from dirichlet_cli.forecasts.results.backtest_plot import plot_backtest

        [result] = self.results
        title = f"{counted(result.questions, 'question')}, out of sample: {result.verdict}"
        plot_backtest(title, result.methods, result.calibration, result.calibrated_on, path)


class PredictionsDescription(PooledDescription):
    """A forecast table in which each method is a forecaster."""

    def rows(self) -> Rows:
        first = self.results[0]
        batches = (
            [[each.method] * len(batch[0]), *batch] for each in self.results for batch in batches_of(each)
        )
        return Rows([("model_id" if first.hub else "forecaster", "text"), *columns_of(first)], batches)


def _fields(kind: str, standing: Standing) -> dict[str, object]:
    fields = standing._asdict()
    return {kind: fields.pop("name")} | fields


def _listing(standings: Sequence[Standing], kind: str, width: int) -> Listing:
    is_method = kind == "method"
    headers = ("Brier", "log" if is_method else "coverage", "skill", "95% interval")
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
