from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.running import finish, inputs, run_all, timed
from dirichlet_cli.core.workers import Workers
from dirichlet_cli.output.destination import Output, check_plot, refuse_sharing
from dirichlet_cli.society.jobs import aggregate as job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.aggregate_lines import aggregate_json, aggregates_csv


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
    combine: Annotated[
        bool, Option("--combine", help="Join the types of all the files into one society.")
    ] = False,
    jobs: Annotated[
        int | None, Option("--jobs", metavar="N", help="Spread the files over N processes.")
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(
            "--scheduler", metavar="ADDRESS", help="Spread them over a Dask cluster. Needs the cluster extra."
        ),
    ] = None,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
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
      dagg aggregate examples/weather*.json --combine --normalize --ignore name
      dagg report examples/sightings.counts.csv | dagg aggregate --format json
    """
    options = Options.among(locals())
    paths = inputs(files)
    output = Output.of(output_format, output_file, paths)
    if plot:
        check_plot(plot, paths)
        refuse_sharing(output, {"--plot": plot})
    level = interval or ("0.95" if plot else None)
    workers = Workers.of(jobs, scheduler)
    runs = run_all(
        lambda progress: job.aggregate(
            paths,
            options,
            progress,
            interval=level,
            with_reports=bool(plot),
            combine=combine,
            workers=workers,
        )
    )
    results = [result for run in runs for result in run.results]
    with_file = len(runs) > 1

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.society.results.aggregate import show_aggregates

        show_aggregates(runs, stream)

    if results and plot:
        from dirichlet_cli.society.results.aggregate_plot import plot_aggregates

        plot_aggregates(results, plot)
    if results:
        lines = (
            timed(aggregate_json(result, with_file), run, timing) for run in runs for result in run.results
        )
        output.write(json=lines, csv=aggregates_csv(results, with_file), table=table)
    finish(runs, [result.summary for result in results])
