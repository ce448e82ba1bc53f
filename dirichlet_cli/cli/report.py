from typing import Annotated

from typer import Option

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.options import Format
from dirichlet_cli.cli.running import finish, inputs, run_each
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.output.destination import Output
from dirichlet_cli.society.jobs import report as job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.reports import societies_csv, societies_json


def report(
    file: shared.File = None,
    counts: Annotated[
        str | None,
        Option(
            "--counts", metavar="COUNTS", help="One agent's counts, in place of a file: 7,1 or rain=7,sun=1."
        ),
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="That agent's name.")] = None,
    prior: shared.Prior = None,
    scale: shared.Scale = None,
    normalize: shared.Normalize = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: shared.DataFormat = None,
    output_file: shared.OutputFile = None,
) -> None:
    """Turn counts into the reports that an honest agent sends.

    The file has the columns name, outcome and count, or is what `dagg recover` writes. The output is
    a society file.

    \b
    Examples:
      dagg report --counts rain=7,sun=1 --name radar --prior 1
      dagg report examples/sightings.counts.csv --format csv
    """
    options = Options.among(locals())
    if counts is not None and file is not None:
        raise InputError("both a file and --counts were given", "give one of them")
    if counts is None and name is not None:
        raise InputError(
            "--name names the agent of --counts", "give --counts too, or name the agents in the file"
        )
    given = inputs([file]) if counts is None else [job.counts_of_one(counts, name)]
    output = Output.of(output_format and Format(output_format), output_file, given, default=Format.JSON)
    [run] = run_each(given, lambda each, progress: job.report(each, options, progress))
    if run.results:
        output.write(json=societies_json(run.results), csv=societies_csv(run.results))
    finish([run])
