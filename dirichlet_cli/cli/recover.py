from dirichlet_cli.cli.arguments import File
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.output.destination import (
    Destination,
    OutputOptions,
)
from dirichlet_cli.society.jobs.recover import run_recover
from dirichlet_cli.society.options import ScanOptions
from dirichlet_cli.society.results.recovery import RecoveryDescription


def recover(options: ScanOptions, output: OutputOptions, file: File = None) -> None:
    """Print the counts behind each report.

    The table adds each type's concentration and its share of the evidence. The JSON and the CSV are
    counts files, which `dagg report` turns back into reports.

    \b
    Examples:
      dagg recover examples/weather.json
      dagg recover examples/weather.json --format csv | dagg report | dagg aggregate
    """
    [path] = inputs([file])
    destination = Destination.of(output, [path])
    with working() as progress:
        run = run_recover(path, options, progress)
    deliver(RecoveryDescription([run]), destination)
