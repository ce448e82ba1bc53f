"""The jobs on forecasts. A table is a path, a data frame, a dictionary of columns or a list of rows."""

import pathlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

from dirichlet_cli.api.runs import Path, in_own_context, results
from dirichlet_cli.forecasts.engine.curves import Curve
from dirichlet_cli.forecasts.engine.learners.model import Model
from dirichlet_cli.forecasts.engine.sample_size import Need, needs
from dirichlet_cli.forecasts.jobs import learn as learning
from dirichlet_cli.forecasts.jobs import pool as pooling
from dirichlet_cli.forecasts.jobs import worlds
from dirichlet_cli.forecasts.jobs.sample_size import problem_of
from dirichlet_cli.forecasts.read.history import read_options
from dirichlet_cli.forecasts.read.models import model_json, read_model
from dirichlet_cli.forecasts.results.shapes import Backtest, Pooled
from dirichlet_cli.forecasts.results.simulated import Columns, tables_of
from dirichlet_cli.output.files import whole_file


class TableKeywords(TypedDict, total=False):
    """The options of the same names on the command line."""

    where: Mapping[str, Any]
    percent: bool
    ignore: Iterable[str]
    encoding: str
    exact_labels: bool


class WorldKeywords(TypedDict, total=False):
    signals: int
    outcomes: int
    missing: Any
    gamma: Any


class Simulated(NamedTuple):
    """Three tables, each a dictionary of columns."""

    forecasts: Columns
    truth: Columns
    best: Columns


@in_own_context
def pool(
    forecasts: Any,
    method: str | None = None,
    *,
    model: Model | Path | None = None,
    weights: Any = None,
    recency: bool = False,
    base_rate: Any = None,
    floor: Any = None,
    trim: Any = None,
    **options: Unpack[TableKeywords],
) -> Pooled:
    """One distribution for each question. `weights` is a table, or a dictionary by forecaster."""
    run = pooling.pool(
        forecasts,
        read_options(**options),
        method=method,
        model=model,
        weights=weights,
        recency=recency,
        base_rate=base_rate,
        floor=floor,
        trim=trim,
    )
    return results(run)[0]


@in_own_context
def learn(
    forecasts: Any,
    truth: Any = None,
    method: str = "auto",
    *,
    floor: Any = None,
    epsilon: Any = None,
    gamma: Any = None,
    **options: Unpack[TableKeywords],
) -> Model:
    """An aggregator for `pool`, learned from the questions that `truth` resolves."""
    run = learning.learn(
        forecasts, truth, read_options(**options), method, floor=floor, epsilon=epsilon, gamma=gamma
    )
    return results(run)[0].model


def save_model(model: Model, path: Path) -> None:
    """Write the file that `dagg learn -o` would, whole or not at all."""
    with whole_file(pathlib.Path(path)) as stream:
        stream.write(model_json(model))


def load_model(path: Path) -> Model:
    """Read a model from this or any earlier release."""
    return read_model(path)


@in_own_context
def backtest(
    forecasts: Any,
    truth: Any = None,
    methods: Sequence[str] | None = None,
    *,
    gap: int | None = None,
    seed: int = 0,
    forecasters: bool = False,
    plot: Path | None = None,
    base_rate: Any = None,
    floor: Any = None,
    trim: Any = None,
    epsilon: Any = None,
    gamma: Any = None,
    **options: Unpack[TableKeywords],
) -> Backtest:
    """Every method's scores out of sample, on the same questions."""
    from dirichlet_cli.forecasts.jobs import backtest as job

    run = job.backtest(
        forecasts,
        truth,
        read_options(**options),
        methods=methods,
        gap=gap,
        seed=seed,
        base_rate=base_rate,
        with_forecasters=forecasters,
        with_predictions=True,
        floor=floor,
        trim=trim,
        epsilon=epsilon,
        gamma=gamma,
    )
    [result] = results(run)
    if plot is not None:
        from dirichlet_cli.forecasts.results.backtest_plot import plot_backtest

        plot_backtest(result, pathlib.Path(plot))
    return result


@in_own_context
def sample_size(
    forecasters: int,
    signals: int = 2,
    outcomes: int = 2,
    *,
    epsilon: Any = 0.01,
    delta: Any = 0.05,
    gamma: Any = 0.1,
    evenness: Any = 0.25,
    base_rate: Any = 0.5,
    miss: Any = None,
) -> list[Need]:
    """The questions that each learner needs in the worst case, and the lower bounds.

    `miss` is at most `base_rate`, and by default half of it.
    """
    shares = {"gamma": gamma, "evenness": evenness, "base_rate": base_rate, "miss": miss}
    return needs(problem_of(forecasters, signals, outcomes, epsilon=epsilon, delta=delta, **shares))


@in_own_context
def learning_curve(
    world: str | Sequence[str] = "independent",
    method: str | Sequence[str] | None = None,
    *,
    forecasters: int | Sequence[int] | None = None,
    questions: Sequence[int] | None = None,
    repeats: int = 5,
    epsilon: Any = None,
    floor: Any = None,
    seed: int = 0,
    plot: Path | None = None,
    **shape: Unpack[WorldKeywords],
) -> list[Curve]:
    """A curve of excess loss for each world, number of forecasters and method."""
    run = worlds.learning_curve(
        worlds=world,
        methods=method,
        forecasters=forecasters,
        questions=questions,
        repeats=repeats,
        epsilon=epsilon,
        floor=floor,
        seed=seed,
        **shape,
    )
    if plot is not None:
        from dirichlet_cli.forecasts.results.curve_plot import plot_curves

        plot_curves(run.results, pathlib.Path(plot))
    return results(run)


@in_own_context
def simulate_history(
    world: str,
    questions: int = 1000,
    forecasters: int | None = None,
    *,
    seed: int = 0,
    **shape: Unpack[WorldKeywords],
) -> Simulated:
    """A history from a world, with the best possible aggregate of each question."""
    history = Simulated({}, {}, {})
    for tables in tables_of(worlds.simulate(world, questions, forecasters, seed, **shape), questions):
        for whole, batch in zip(history, tables, strict=True):
            for name, cells in batch.items():
                whole.setdefault(name, []).extend(cells)
    return history
