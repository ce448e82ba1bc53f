from typing import IO

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.running import finish, inputs, run_each, timed
from dirichlet_cli.output.destination import Output
from dirichlet_cli.society.jobs import check as job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.finding_lines import findings_csv, findings_json


def check(
    files: shared.Files = None,
    prior: shared.Prior = None,
    scale: shared.Scale = None,
    exact: shared.Exact = False,
    rounded_to: shared.RoundedTo = None,
    relaxed: shared.Relaxed = False,
    normalize: shared.Normalize = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """List every fault, and every report whose counts are not pinned.

    Where all the reports would be reachable under another prior, it says which. It exits 0 if every
    report is reachable and pinned, 1 if one is not reachable, 2 if a file is not a society, and 3 if
    only bounds could be given.

    \b
    Examples:
      dagg check examples/weather.json examples/votes.csv
      dagg check examples/unreachable.json
    """
    options = Options.among(locals())
    paths = inputs(files)
    output = Output.of(output_format, output_file, paths)
    runs = run_each(paths, lambda path, progress: job.check(path, options, progress), says_faults=False)
    findings = [job.findings_of(run) for run in runs]

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.society.results.findings import show_findings

        show_findings(findings, runs, stream)

    lines = (timed(findings_json(found), run, timing) for found, run in zip(findings, runs, strict=True))
    output.write(json=lines, csv=findings_csv(findings), table=table)
    finish(runs, [summary for run in runs for summary in run.results])
