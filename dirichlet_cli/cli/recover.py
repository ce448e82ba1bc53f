from typing import IO

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.running import finish, inputs, run_each, timing_keys
from dirichlet_cli.output.destination import Output
from dirichlet_cli.society.jobs import recover as job
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.reports import recoveries_csv, recovery_json


def recover(
    file: shared.File = None,
    prior: shared.Prior = None,
    scale: shared.Scale = None,
    exact: shared.Exact = False,
    rounded_to: shared.RoundedTo = None,
    relaxed: shared.Relaxed = False,
    cap: shared.Cap = None,
    skip_unreachable: shared.SkipUnreachable = False,
    normalize: shared.Normalize = False,
    ignore: shared.Ignore = None,
    exact_labels: shared.ExactLabels = False,
    encoding: shared.Encoding = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """Print the counts behind each report.

    The table adds each type's concentration and its share of the evidence. The JSON and the CSV are
    counts files, which `dagg report` turns back into reports.

    \b
    Examples:
      dagg recover examples/weather.json
      dagg recover examples/weather.json --format csv | dagg report | dagg aggregate
    """
    options = Options.among(locals())
    paths = inputs([file])
    output = Output.of(output_format, output_file, paths)
    [run] = run_each(paths, lambda path, progress: job.recover(path, options, progress))

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.society.results.recovery import show_recoveries

        show_recoveries(run, stream)

    if run.results:
        lines = (piece for result in run.results for piece in recovery_json(result, timing_keys(run, timing)))
        output.write(json=lines, csv=recoveries_csv(run.results), table=table)
    finish([run], [result.summary for result in run.results])
