from typing import Annotated

from typer import Option

from dirichlet_cli.cli.arguments import File
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.output.destination import (
    DataOptions,
    Destination,
    Format,
)
from dirichlet_cli.society.jobs.report import counts_of_one, run_report
from dirichlet_cli.society.options import FileOptions
from dirichlet_cli.society.results.reports import ReportsDescription


def report(
    file: File = None,
    counts: Annotated[
        str | None,
        Option(
            "--counts", metavar="COUNTS", help="One agent's counts, in place of a file: 7,1 or rain=7,sun=1."
        ),
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="That agent's name.")] = None,
    *,
    options: FileOptions,
    output: DataOptions,
) -> None:
    """Turn counts into the reports that an honest agent sends.

    The file has the columns name, outcome and count, or is what `dagg recover` writes. The output is
    a society file.

    \b
    Examples:
      dagg report --counts rain=7,sun=1 --name radar --prior 1
      dagg report examples/sightings.counts.csv --format csv
    """
    if counts is not None and file is not None:
        raise InputError("both a file and --counts were given", "give one of them")
    if counts is None and name is not None:
        raise InputError(
            "--name names the agent of --counts", "give --counts too, or name the agents in the file"
        )
    given = inputs([file])[0] if counts is None else counts_of_one(counts, name)
    destination = Destination.of(output, [given], Format.JSON)
    with working() as progress:
        run = run_report(given, options, progress)
    deliver(ReportsDescription([run]), destination)
