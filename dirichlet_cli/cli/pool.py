from pathlib import Path
from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import forecast_options as common
from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.running import inputs, say_notes, timed
from dirichlet_cli.forecasts.results.writing import pooled_csv, pooled_json
from dirichlet_cli.output.destination import Output


def pool(
    forecasts: common.Forecasts = None,
    method: Annotated[
        str | None,
        Option(
            "--method",
            metavar="NAME",
            help="mean (the default), median, trimmed, geometric, neyman or bayes.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        Option("--model", metavar="FILE", readable=False, help="Apply a model from `dagg learn`."),
    ] = None,
    weights: Annotated[
        Path | None,
        Option("--weights", metavar="FILE", readable=False, help="The columns forecaster and weight."),
    ] = None,
    recency: Annotated[
        bool, Option("--recency", help="Weigh later forecasts more, by the column time.")
    ] = False,
    base_rate: common.BaseRate = None,
    trim: common.Trim = None,
    floor: common.Floor = None,
    where: common.Where = None,
    percent: common.Percent = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """Pool forecasts into one distribution for each question.

    This is for forecasters who give only p, and it works in floating point. The CSV for a hub is in
    the hub's own layout.

    \b
    Examples:
      dagg pool examples/panel.csv
      dagg pool examples/panel.csv --method geometric --recency --format csv
      dagg pool examples/hub --method median --where horizon=1 --format csv
    """
    from dirichlet_cli.forecasts.jobs import pool as job
    from dirichlet_cli.forecasts.read.history import read_options

    [path] = inputs([forecasts], beside=[model, weights])
    output = Output.of(output_format, output_file, [path, model, weights])
    run = job.pool(
        path,
        read_options(
            where=where, percent=percent, ignore=ignore, encoding=encoding, exact_labels=exact_labels
        ),
        method=method,
        model=model,
        weights=weights,
        recency=recency,
        base_rate=base_rate,
        floor=floor,
        trim=trim,
    )
    say_notes(run)
    [pooled] = run.results

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.forecasts.results.pooled import show_pooled

        show_pooled(run, stream)

    lines = (timed(line, run, timing) for line in pooled_json(pooled))
    output.write(json=lines, csv=pooled_csv(pooled), table=table)
