from dirichlet_cli.cli.arguments import File
from dirichlet_cli.cli.shell import deliver, inputs, working
from dirichlet_cli.output.destination import (
    Destination,
    OutputOptions,
)
from dirichlet_cli.society.jobs.payout import run_payout
from dirichlet_cli.society.jobs.score import run_score
from dirichlet_cli.society.options import ScoreOptions
from dirichlet_cli.society.results.payout import PayoutDescription
from dirichlet_cli.society.results.settlement import SettlementDescription


def score(options: ScoreOptions, output: OutputOptions, file: File = None) -> None:
    """Score the reports, and settle the payments.

    It needs no prior: any report is scored, reachable or not. Nothing is clipped, since clipping
    would reward lies.

    \b
    Examples:
      dagg score examples/weather.json --samples rain,sun
      dagg score examples/clinics.json --samples better,better --rule brier --stake 10 --base 20
      dagg score examples/urns.csv --samples examples/urns.samples.csv --budget 60
    """
    [path] = inputs([file])
    destination = Destination.of(output, [path, options.samples])
    if options.budget is not None:
        with working() as progress:
            payout = run_payout(path, options, progress)
        deliver(PayoutDescription([payout]), destination)
    with working() as progress:
        run = run_score(path, options, progress, with_totals=destination.shows_page)
    deliver(SettlementDescription([run]), destination)
