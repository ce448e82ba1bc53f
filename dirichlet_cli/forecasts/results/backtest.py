"""The result of `dagg backtest`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine.backtest import Bin, Standing
from dirichlet_cli.forecasts.results.backtest_page import calibration_section, skill_blocks, standings_listing
from dirichlet_cli.forecasts.results.pooled import Pooled, PooledDescription, batches_of, columns_of
from dirichlet_cli.output.description import (
    Description,
    Facts,
    JsonLine,
    Kind,
    Marked,
    Page,
    Report,
    Rows,
    Section,
    Sentence,
    Title,
    messages_of,
    omitted,
)
from dirichlet_cli.output.tabular import Tabular

_MOST_FORECASTERS = 100
_NUMBERS = ("questions", "coverage", "brier", "log_score", "skill", "skill_low", "skill_high")


@dataclass(frozen=True)
class Backtest(Tabular):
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

    def _rows(self) -> Rows:
        return BacktestDescription.rows_of([self])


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
        yield standings_listing(result.methods, "method", width)
        facts = [
            ("verdict", result.verdict),
            ("design", result.design),
            ("skill", "1 − Brier / the mean's Brier"),
        ]
        if result.forecasters is not None:
            yield standings_listing(result.forecasters[:_MOST_FORECASTERS], "forecaster", width)
            facts.append(
                (
                    "coverage",
                    "the share of the resolved questions that a forecaster answered, and is scored on",
                )
            )
            facts += omitted(len(result.forecasters) - _MOST_FORECASTERS, "forecaster")
        yield Facts(facts, with_time=True)

    def report(self) -> Report:
        [result] = self.results
        yield Title(["Backtest"], [self.runs[0].file, f"{counted(result.questions, 'question')} scored"])
        yield Sentence([Marked("Verdict: ", "strong"), f"{result.verdict}."])
        yield Sentence([Marked("Design: ", "strong"), f"{result.design}."])
        yield Section("Skill of each method", skill_blocks(result.methods, "method"))
        yield calibration_section(result.methods, result.calibration, result.calibrated_on)
        if result.forecasters is not None:
            yield Section("Skill of each forecaster", skill_blocks(result.forecasters, "forecaster"))
        yield from messages_of(self.runs)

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
