import sys
from typing import Annotated, Literal

from typer import Option

from dirichlet_cli.cli import forecast_options as common
from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.options import Format
from dirichlet_cli.cli.running import inputs, say_notes
from dirichlet_cli.output.destination import Output


def learn(
    forecasts: common.Forecasts = None,
    truth: common.Truth = None,
    method: Annotated[
        str, Option("--method", metavar="NAME", help="auto, independent, empirical, moment, strong or weak.")
    ] = "auto",
    floor: common.Floor = None,
    epsilon: common.Epsilon = None,
    gamma: common.Gamma = None,
    where: common.Where = None,
    percent: common.Percent = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: Annotated[
        Literal["table", "json"],
        Option("--format", case_sensitive=False, help="How to print the summary."),
    ] = "table",
    output_file: shared.OutputFile = None,
) -> None:
    """Learn an aggregator from resolved questions.

    It writes a model for `dagg pool --model`, and prints what it learned. Without -o the model goes
    to standard output, and the summary to standard error.

    \b
    Examples:
      dagg learn examples/history.csv --truth examples/history.truth.csv -o model.json
      dagg pool examples/history.csv --model model.json -o pooled.csv
    """
    from dirichlet_cli.forecasts.jobs import learn as job
    from dirichlet_cli.forecasts.read.history import read_options
    from dirichlet_cli.forecasts.read.models import model_json, summary_json

    [path] = inputs([forecasts], beside=[truth])
    output = Output.of(Format.JSON, output_file, [path, truth])
    options = read_options(
        where=where, percent=percent, ignore=ignore, encoding=encoding, exact_labels=exact_labels
    )
    run = job.learn(path, truth, options, method, floor=floor, epsilon=epsilon, gamma=gamma)
    say_notes(run)
    [learned] = run.results
    with output.stream() as stream:
        stream.write(model_json(learned.model))
    screen = sys.stderr if output.is_standard else sys.stdout
    if output_format == "json":
        screen.write(summary_json(learned))
    else:
        from dirichlet_cli.forecasts.results.learned import show_learned

        show_learned(run, screen)
