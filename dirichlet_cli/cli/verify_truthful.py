import os
import sys
from pathlib import Path

from dirichlet_cli.cli.arguments import File
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.output.destination import (
    Destination,
    OutputOptions,
)
from dirichlet_cli.society.jobs.verify_truthful import run_verify
from dirichlet_cli.society.options import VerifyOptions
from dirichlet_cli.society.results.audit import AuditDescription
from dirichlet_cli.society.results.verdict import VerdictDescription


def verify_truthful(options: VerifyOptions, output: OutputOptions, file: File = None) -> None:
    """Search for a lie that pays as well as the truth.

    It exits 1 if it finds one. With no input it checks every type with few observations, under the
    prior 1,1,1 unless --prior gives another. With --counts it shows how far each report is from
    the honest one; it is still the rule that is judged, so a false report that loses exits 0.

    \b
    Examples:
      dagg verify-truthful examples/weather.json
      dagg verify-truthful --up-to 4 --rule linear
      dagg verify-truthful examples/weather.json --p 1/2,1/2 --b 3/5 --type radar
      dagg verify-truthful examples/urns.csv --counts examples/urns.counts.csv
    """
    has_no_input = file is None and (options.is_given("up_to") or _nothing_is_piped())
    path = None if has_no_input else inputs([file], [options.counts])[0]
    destination = Destination.of(output, [path, options.counts])
    with working() as progress:
        run = run_verify(path, options, progress)
    deliver(VerdictDescription([run]) if options.counts is None else AuditDescription([run]), destination)


def _nothing_is_piped() -> bool:
    return sys.stdin is None or sys.stdin.isatty() or os.path.samestat(os.fstat(0), Path(os.devnull).stat())
