from dirichlet_cli.cli.arguments import Files
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.output.destination import (
    Destination,
    OutputOptions,
)
from dirichlet_cli.society.jobs.check import run_check
from dirichlet_cli.society.options import CheckOptions
from dirichlet_cli.society.results.findings import FindingsDescription


def check(options: CheckOptions, output: OutputOptions, files: Files = None) -> None:
    """List every fault, and every report whose counts are not pinned.

    Where all the reports would be reachable under another prior, it says which. It exits 0 if every
    report is reachable and pinned, 1 if one is not reachable, 2 if a file is not a society, and 3 if
    only bounds could be given.

    \b
    Examples:
      dagg check examples/weather.json examples/votes.csv
      dagg check examples/unreachable.json
    """
    paths = inputs(files or [])
    destination = Destination.of(output, paths)
    with working() as progress:
        runs = run_check(paths, options, progress)
    deliver(FindingsDescription(runs), destination, says_faults=False)
