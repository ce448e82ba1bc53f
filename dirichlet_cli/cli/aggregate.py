from dirichlet_cli.cli.arguments import Files
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.output.destination import (
    Destination,
    PlotOptions,
)
from dirichlet_cli.society.jobs.aggregate import run_aggregate
from dirichlet_cli.society.options import AggregateOptions
from dirichlet_cli.society.results.aggregate import AggregateDescription


def aggregate(options: AggregateOptions, output: PlotOptions, files: Files = None) -> None:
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
    paths = inputs(files or [])
    destination = Destination.of(output, paths)
    with working() as progress:
        runs = run_aggregate(paths, options, progress, for_plot=bool(output.plot))
    deliver(AggregateDescription(runs), destination)
