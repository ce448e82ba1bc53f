import sys
from typing import Annotated, Literal

from dirichlet_cli.cli.arguments import Forecasts
from dirichlet_cli.cli.shell import inputs, say_messages
from dirichlet_cli.core.job import Flag
from dirichlet_cli.forecasts.options import LearnOptions
from dirichlet_cli.output.destination import (
    Destination,
    Format,
    OutputOptions,
    write,
)
from dirichlet_cli.output.json import json_line


class ModelOutputOptions(OutputOptions):
    unused = ("timing",)
    format: Annotated[
        Format | None, Flag("How to print the summary.", kind=Literal["table", "json"], is_minor=True)
    ] = None


def learn(options: LearnOptions, output: ModelOutputOptions, forecasts: Forecasts = None) -> None:
    """Learn an aggregator from resolved questions.

    It writes a model for `dagg pool --model`, and prints what it learned. Without -o the model goes
    to standard output, and the summary to standard error.

    \b
    Examples:
      dagg learn examples/history.csv --truth examples/history.truth.csv -o model.json
      dagg pool examples/history.csv --model model.json -o pooled.csv
    """
    from dirichlet_cli.forecasts.jobs.learn import run_learn
    from dirichlet_cli.forecasts.results.learned import LearnedDescription

    [path] = inputs([forecasts], beside=[options.truth])
    destination = Destination.fixed(Format.JSON, output.output, [path, options.truth])
    run = run_learn(path, options)
    say_messages([run])
    with destination.opened() as stream:
        stream.write(json_line(run.results[0].model.model_dump()))
    write(
        LearnedDescription([run]),
        output.format or Format.TABLE,
        sys.stderr if destination.is_standard else sys.stdout,
    )
