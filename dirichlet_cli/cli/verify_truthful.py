import os
import sys
from pathlib import Path
from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.running import finish, inputs, run_each, timed
from dirichlet_cli.cli.shell import NEGATIVE_VERDICT
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.output.destination import Output
from dirichlet_cli.society.jobs import verify_truthful as job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.settlement import verdict_json, verdicts_csv


def verify_truthful(
    file: shared.File = None,
    rule: shared.Rule = "two-sample",
    up_to: Annotated[
        int | None,
        Option(
            "--up-to", metavar="N", help="In place of a file, check every type with at most N observations."
        ),
    ] = None,
    deviations: Annotated[
        int,
        Option(
            "--deviations", metavar="N", help="Boundary, other types' and random reports to try on each type."
        ),
    ] = job.DEFAULT_DEVIATIONS,
    seed: shared.Seed = 0,
    p: Annotated[
        str | None, Option("--p", metavar="P", help="Price one misreport, with this p and the b of --b.")
    ] = None,
    b: Annotated[str | None, Option("--b", metavar="B", help="The b of that misreport.")] = None,
    only: Annotated[
        str | None, Option("--type", metavar="NAME", help="Check only the type of this name.")
    ] = None,
    prior: shared.Prior = None,
    scale: shared.Scale = None,
    exact: shared.Exact = False,
    rounded_to: shared.RoundedTo = None,
    relaxed: shared.Relaxed = False,
    skip_unreachable: shared.SkipUnreachable = False,
    normalize: shared.Normalize = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """Search for a lie that pays as well as the truth.

    It exits 1 if it finds one. With no input it checks every type with at most 6 observations, under
    the prior 1,1,1 unless --prior gives another.

    \b
    Examples:
      dagg verify-truthful examples/weather.json
      dagg verify-truthful --up-to 4 --rule linear
      dagg verify-truthful examples/weather.json --p 1/2,1/2 --b 3/5 --type radar
    """
    options = Options.among(locals())
    inquiry = job.Inquiry.of(rule, deviations, seed, p, b, only)
    if file is not None and up_to is not None:
        raise InputError("both a file and --up-to were given", "give one of them")
    if up_to is not None or (file is None and _nothing_is_piped()):
        output, most = Output.of(output_format, output_file), job.DEFAULT_UP_TO if up_to is None else up_to
        [run] = run_each([""], lambda _, progress: job.verify_every_type(most, options, inquiry, progress))
    else:
        paths = inputs([file])
        output = Output.of(output_format, output_file, paths)
        [run] = run_each(paths, lambda path, progress: job.verify(path, options, inquiry, progress))

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.society.results.verdict import show_verdicts

        show_verdicts(run, stream)

    if run.results:
        lines = (
            timed(verdict_json(verdict, with_prices=p is not None), run, timing) for verdict in run.results
        )
        output.write(json=lines, csv=verdicts_csv(run.results), table=table)
    summaries = [verdict.summary for verdict in run.results if verdict.summary]
    finish([run], summaries, [NEGATIVE_VERDICT for verdict in run.results if verdict.counterexample])


def _nothing_is_piped() -> bool:
    return sys.stdin is None or sys.stdin.isatty() or os.path.samestat(os.fstat(0), Path(os.devnull).stat())
