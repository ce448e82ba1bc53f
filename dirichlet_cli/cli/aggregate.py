from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.running import Output, check_plot, finish, inputs, run_each, timed
from dirichlet_cli.files.aggregates import aggregate_json, aggregates_csv
from dirichlet_cli.pipeline import aggregate as job
from dirichlet_cli.pipeline.options import Options


def aggregate(
    files: shared.Files = None,
    prior: shared.Prior = None,
    scale: shared.Scale = None,
    exact: shared.Exact = False,
    rounded_to: shared.RoundedTo = None,
    relaxed: shared.Relaxed = False,
    cap: shared.Cap = None,
    skip_unreachable: shared.SkipUnreachable = False,
    normalize: shared.Normalize = False,
    interval: Annotated[
        str | None,
        Option(
            "--interval",
            metavar="LEVEL",
            help="Add a credible interval for each outcome's chance, such as 0.95.",
        ),
    ] = None,
    plot: shared.Plot = None,
    ignore: shared.Ignore = None,
    encoding: shared.Encoding = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """Print the exact aggregate q of each society.

    Every report is proved reachable and its counts are recovered. q is the forecast of someone who
    had seen them all.

    \b
    Examples:
      dagg aggregate examples/weather.json
      dagg aggregate examples/votes.csv --interval 0.95 --format csv
      dagg report examples/sightings.counts.csv | dagg aggregate --format json
    """
    options = Options.among(locals())
    paths = inputs(files)
    output = Output.of(output_format, output_file, paths)
    if plot:
        check_plot(plot, paths)
    level = interval or ("0.95" if plot else None)
    runs = run_each(
        paths,
        lambda path, progress: job.aggregate(
            path, options, progress, interval=level, with_reports=bool(plot)
        ),
    )
    results = [result for run in runs for result in run.results]
    with_file = len(paths) > 1

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.display.aggregates import show_aggregates

        show_aggregates(runs, stream)

    if results:
        lines = (
            timed(aggregate_json(result, with_file), run, timing) for run in runs for result in run.results
        )
        output.write(json=lines, csv=aggregates_csv(results, with_file), table=table)
    if results and plot:
        from dirichlet_cli.display.aggregate_plot import plot_aggregates

        plot_aggregates(results, plot)
    finish(runs, [result.summary for result in results])
