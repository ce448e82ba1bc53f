from pathlib import Path
from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import forecast_options as common
from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.options import Format
from dirichlet_cli.cli.progress import progress_bar
from dirichlet_cli.cli.running import inputs, say_notes, timed
from dirichlet_cli.forecasts.results.writing import backtest_csv, backtest_json, predictions_csv
from dirichlet_cli.output.destination import Output, check_plot, refuse_sharing


def backtest(
    forecasts: common.Forecasts = None,
    truth: common.Truth = None,
    method: Annotated[
        list[str] | None,
        Option(
            "--method", metavar="NAME", help="Only these pools and learners, beside the mean. Use commas."
        ),
    ] = None,
    gap: Annotated[
        int | None,
        Option("--gap", metavar="DAYS", help="How long a truth takes to be known; by default 1."),
    ] = None,
    seed: shared.Seed = 0,
    forecasters: Annotated[bool, Option("--forecasters", help="Rank the forecasters too.")] = False,
    plot: shared.Plot = None,
    predictions: Annotated[
        Path | None,
        Option(
            "--predictions", metavar="FILE", readable=False, help="Write every method's forecasts, as CSV."
        ),
    ] = None,
    base_rate: common.BaseRate = None,
    trim: common.Trim = None,
    floor: common.Floor = None,
    epsilon: common.Epsilon = None,
    gamma: common.Gamma = None,
    where: common.Where = None,
    percent: common.Percent = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """Score every method out of sample, against the mean.

    With dates, a learner sees only questions that were resolved before the ones it forecasts were
    asked. Without dates, the questions are split into seeded folds.

    \b
    Examples:
      dagg backtest examples/history.csv --truth examples/history.truth.csv --forecasters
      dagg backtest examples/hub --format csv
    """
    from dirichlet_cli.forecasts.jobs import backtest as job
    from dirichlet_cli.forecasts.read.history import read_options

    [path] = inputs([forecasts], beside=[truth])
    output = Output.of(output_format, output_file, [path, truth])
    predictions_output = Output.of(Format.CSV, predictions, [path, truth])
    refuse_sharing(output, {"--plot": plot, "--predictions": predictions})
    if plot:
        check_plot(plot, [path, truth])
    with progress_bar() as progress:
        run = job.backtest(
            path,
            truth,
            read_options(
                where=where, percent=percent, ignore=ignore, encoding=encoding, exact_labels=exact_labels
            ),
            methods=method,
            gap=gap,
            seed=seed,
            base_rate=base_rate,
            with_forecasters=forecasters,
            with_predictions=bool(predictions),
            progress=progress,
            floor=floor,
            trim=trim,
            epsilon=epsilon,
            gamma=gamma,
        )
    say_notes(run)
    [result] = run.results

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.forecasts.results.backtest import show_backtest

        show_backtest(run, stream)

    def write_predictions() -> None:
        if result.predictions:
            with predictions_output.stream() as stream:
                stream.writelines(predictions_csv(result.predictions))

    if plot:
        from dirichlet_cli.forecasts.results.backtest_plot import plot_backtest

        plot_backtest(result, plot)
    if not predictions_output.is_stream:
        write_predictions()
    output.write(json=[timed(backtest_json(result), run, timing)], csv=backtest_csv(result), table=table)
    if predictions_output.is_stream:
        write_predictions()
