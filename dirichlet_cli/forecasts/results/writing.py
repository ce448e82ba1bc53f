"""Pooled forecasts, backtests, curves and sample sizes as JSON and CSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise, repeat
from operator import sub
from typing import TYPE_CHECKING, Any

from gmpy2 import log10

from dirichlet_cli.forecasts.results.shapes import Backtest, Pooled
from dirichlet_cli.output.files import csv_label, csv_labels, csv_line, json_line

if TYPE_CHECKING:
    from dirichlet_cli.forecasts.engine.backtest import Standing
    from dirichlet_cli.forecasts.engine.curves import Curve
    from dirichlet_cli.forecasts.engine.sample_size import Need

_LINES_AT_ONCE = 10_000


def pooled_json(pooled: Pooled) -> Iterator[dict[str, Any]]:
    for question, size, (start, stop) in zip(
        pooled.questions, pooled.forecasters, pairwise(pooled.bounds), strict=True
    ):
        line: dict[str, Any] = {"question": question}
        if pooled.hub:
            line["task"] = dict(zip(pooled.hub.columns, pooled.hub.keys[question], strict=True))
        line |= {"outcomes": pooled.outcomes[start:stop], "p": pooled.probabilities[start:stop]}
        yield line | {"forecasters": size, "method": pooled.method}


def pooled_csv(pooled: Pooled) -> Iterator[str]:
    yield csv_line(_columns(pooled))
    yield from _pooled_rows(pooled, "")


def predictions_csv(predictions: Mapping[str, Pooled]) -> Iterator[str]:
    """A forecast table in which each method is a forecaster."""
    first = predictions["mean"]
    yield csv_line(["model_id" if first.hub else "forecaster", *_columns(first)])
    for method, pooled in predictions.items():
        yield from _pooled_rows(pooled, f"{method},")


def _columns(pooled: Pooled) -> list[str]:
    if pooled.hub:
        return [*map(csv_label, pooled.hub.columns), "output_type", "output_type_id", "value"]
    return ["question", "outcome", "probability"]


def _pooled_rows(pooled: Pooled, start: str) -> Iterator[str]:
    cell = cache(csv_label)
    questions: Iterable[str] = csv_labels(pooled.questions)
    if hub := pooled.hub:
        questions = (",".join([*map(cell, hub.keys[question]), "pmf"]) for question in pooled.questions)
    each = chain.from_iterable(map(repeat, questions, map(sub, pooled.bounds[1:], pooled.bounds)))
    for first in range(0, len(pooled.outcomes), _LINES_AT_ONCE):
        some = slice(first, first + _LINES_AT_ONCE)
        values = json_line(pooled.probabilities[some])[1:-2].split(",")  # much faster than repr
        rows = zip(map(cell, pooled.outcomes[some]), values, each, strict=False)
        yield "".join([f"{start}{question},{outcome},{value}\n" for outcome, value, question in rows])


def backtest_json(result: Backtest) -> dict[str, Any]:
    line: dict[str, Any] = {"questions": result.questions, "fits": result.fits, "design": result.design}
    line |= {"verdict": result.verdict, "methods": [_standing("method", each) for each in result.methods]}
    if result.forecasters is not None:
        line["forecasters"] = [_standing("forecaster", each) for each in result.forecasters]
    return line


def _standing(kind: str, standing: "Standing") -> dict[str, Any]:
    fields = standing._asdict()
    return {kind: fields.pop("name")} | fields


def backtest_csv(result: Backtest) -> Iterator[str]:
    def row(kind: str, standing: "Standing") -> dict[str, Any]:
        fields = standing._asdict()
        (low, high), verdict = fields.pop("interval") or (None, None), fields.pop("verdict")
        return {"kind": kind} | fields | {"skill_low": low, "skill_high": high, "verdict": verdict}

    methods = [row("method", each) for each in result.methods]
    return rows_csv(methods + [row("forecaster", each) for each in result.forecasters or ()])


def curve_json(curve: "Curve") -> dict[str, Any]:
    return curve._asdict() | {"points": [point._asdict() for point in curve.points], "needed": curve.needed}


def curves_csv(curves: Sequence["Curve"]) -> Iterator[str]:
    return rows_csv(
        [
            {
                "world": curve.world,
                "method": curve.method,
                "forecasters": curve.forecasters,
                **point._asdict(),
                "needed": curve.needed,
            }
            for curve in curves
            for point in curve.points
        ]
    )


def need_json(need: "Need") -> dict[str, Any]:
    """A count past the range of a double is null, and has only its logarithm."""
    size = need.questions
    questions = int(size) if size < 2**53 else float(size) if size < 1e300 else None
    return need._asdict() | {"questions": questions, "log10_questions": float(log10(size)) if size else None}


def rows_csv(rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield csv_line(rows[0])
    for row in rows:
        yield csv_line("" if value is None else csv_label(str(value)) for value in row.values())
