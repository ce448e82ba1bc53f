from dirichlet_cli.cli.arguments import Files
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.output.destination import (
    Destination,
    OutputOptions,
)
from dirichlet_cli.society.jobs.recover import run_recover
from dirichlet_cli.society.options import CombineOptions
from dirichlet_cli.society.results.recovery import RecoveryDescription


def recover(options: CombineOptions, output: OutputOptions, files: Files = None) -> None:
    """Print the counts behind each report.

    The table adds each type's concentration and its share of the evidence. The JSON and the CSV are
    counts files, which `dagg report` turns back into reports.

    \b
    Examples:
      dagg recover examples/weather.json
      dagg recover examples/weather.json --format csv | dagg report | dagg aggregate
    """
    paths = inputs(files or [])
    destination = Destination.of(output, paths)
    with working() as progress:
        run = run_recover(paths, options, progress)
    deliver(RecoveryDescription([run]), destination)
