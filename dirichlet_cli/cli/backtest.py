from pathlib import Path
from typing import Annotated

from typer import Option

from dirichlet_cli.cli.arguments import Forecasts
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.core.job import Run
from dirichlet_cli.forecasts.options import BacktestOptions
from dirichlet_cli.output.destination import (
    Destination,
    PlotOptions,
    refuse_sharing,
)


def backtest(
    forecasts: Forecasts = None,
    *,
    options: BacktestOptions,
    predictions: Annotated[
        Path | None,
        Option(
            "--predictions",
            metavar="FILE",
            readable=False,
            help="Write every method's forecasts, as CSV or .xlsx.",
        ),
    ] = None,
    output: PlotOptions,
) -> None:
    """Score every method out of sample, against the mean.

    With dates, a learner sees only questions that were resolved before the ones it forecasts were
    asked. Without dates, the questions are split into seeded folds.

    \b
    Examples:
      dagg backtest examples/history.csv --truth examples/history.truth.csv --forecasters
      dagg backtest examples/hub --format csv
    """
    from dirichlet_cli.forecasts.jobs.backtest import run_backtest
    from dirichlet_cli.forecasts.results.backtest import BacktestDescription, PredictionsDescription

    [path] = inputs([forecasts], beside=[options.truth])
    destination = Destination.of(output, [path, options.truth])
    for_predictions = Destination.of_table(predictions, [path, options.truth])
    refuse_sharing(destination, {"--plot": output.plot, "--predictions": predictions})
    with working() as progress:
        run = run_backtest(path, options, progress, with_predictions=bool(predictions))
    beside = []
    if by_method := run.results[0].predictions:
        beside.append((PredictionsDescription([Run(run.file, list(by_method.values()))]), for_predictions))
    deliver(BacktestDescription([run]), destination, beside)
