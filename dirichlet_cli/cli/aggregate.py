from dirichlet_cli.cli.arguments import Files
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.output.destination import (
    Destination,
    Format,
    PanelOptions,
)
from dirichlet_cli.society.jobs.aggregate import run_aggregate
from dirichlet_cli.society.options import AggregateOptions
from dirichlet_cli.society.results.aggregate_description import AggregateDescription


def aggregate(options: AggregateOptions, output: PanelOptions, files: Files = None) -> None:
    """Print the exact aggregate q of each society.

    Every report is proved reachable and its counts are recovered. q is the forecast of someone who
    had seen them all.

    \b
    Examples:
      dagg aggregate examples/weather.json
      dagg aggregate examples/votes.csv --interval 0.95 --format csv
      dagg aggregate examples/weather*.json --combine --normalize --ignore name
      dagg aggregate examples/votes.csv --anonymous -o feedback.html
      dagg report examples/sightings.counts.csv | dagg aggregate --format json
    """
    paths = inputs(files or [])
    destination = Destination.of(output, paths)
    for_report = destination.format is Format.HTML
    if output.anonymous and not for_report:
        raise InputError("it hides names only in an HTML report", "pass -o FILE.html", place="--anonymous")
    if output.anonymous and output.plot:
        raise InputError("a plot may show names", "make the plot in another run", place="--anonymous")
    with working() as progress:
        runs = run_aggregate(paths, options, progress, for_plot=bool(output.plot), for_report=for_report)
    if for_report:
        from dirichlet_cli.society.results.panel_report import PanelDescription

        deliver(PanelDescription(runs, output.anonymous), destination)
    deliver(AggregateDescription(runs), destination)
