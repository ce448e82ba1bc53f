from dirichlet_cli.cli.shell import deliver, working
from dirichlet_cli.forecasts.options import CurveOptions
from dirichlet_cli.output.destination import (
    Destination,
    PlotOptions,
)


def learning_curve(options: CurveOptions, output: PlotOptions) -> None:
    """Measure excess loss against the length of a history.

    Histories are drawn from a world whose best aggregator is known. --world, --method, --forecasters
    and --questions take lists with commas.

    \b
    Examples:
      dagg learning-curve --world correlated --method empirical,independent,mean
      dagg learning-curve --world checkerboard --forecasters 2,4,6 --plot curves.png
    """
    from dirichlet_cli.forecasts.jobs.learning_curve import run_learning_curve
    from dirichlet_cli.forecasts.results.curves import CurveDescription

    destination = Destination.of(output)
    with working() as progress:
        run = run_learning_curve(options, progress)
    deliver(CurveDescription([run]), destination)
