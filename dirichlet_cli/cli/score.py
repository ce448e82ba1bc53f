from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.options import Format
from dirichlet_cli.cli.running import finish, inputs, run_each, timed
from dirichlet_cli.output.destination import Output
from dirichlet_cli.society.jobs import score as job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.settlement import scores_csv, scores_json


def score(
    samples: Annotated[
        str,
        Option(
            "--samples",
            metavar="X1,X2",
            help="The two samples, or a file with the columns question, x1 and x2.",
        ),
    ],
    file: shared.File = None,
    rule: shared.Rule = "two-sample",
    stake: Annotated[
        str | None, Option("--stake", metavar="AMOUNT", help="Pay each agent base + stake × score.")
    ] = None,
    base: Annotated[
        str | None, Option("--base", metavar="AMOUNT", help="The fixed part of a payment; by default 0.")
    ] = None,
    precision: Annotated[
        int, Option("--precision", metavar="N", help="Significant digits, correctly rounded.")
    ] = 15,
    prior: Annotated[str | None, Option("--prior", hidden=True)] = None,
    scale: shared.Scale = None,
    normalize: shared.Normalize = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """Score the reports, and settle the payments.

    It needs no prior: any report is scored, reachable or not. Nothing is clipped, since clipping
    would reward lies.

    \b
    Examples:
      dagg score examples/weather.json --samples rain,sun
      dagg score examples/clinics.json --samples better,better --rule brier --stake 10 --base 20
    """
    options = Options.among(locals())
    contract = job.Contract.of(samples, rule, stake, base, precision, encoding)
    paths = inputs([file])
    output = Output.of(output_format, output_file, [*paths, samples])
    with_totals = output.format is Format.TABLE
    [run] = run_each(
        paths, lambda path, progress: job.score(path, options, contract, progress, with_totals=with_totals)
    )

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.society.results.verdict import show_settlements

        show_settlements(run, stream)

    if run.results:
        lines = (timed(line, run, timing) for result in run.results for line in scores_json(result))
        output.write(json=lines, csv=scores_csv(run.results), table=table)
    finish([run])
