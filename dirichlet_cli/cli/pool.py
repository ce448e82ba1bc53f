from dirichlet_cli.cli.arguments import Forecasts
from dirichlet_cli.cli.shell import deliver, inputs
from dirichlet_cli.forecasts.options import PoolOptions
from dirichlet_cli.output.destination import (
    Destination,
    OutputOptions,
)


def pool(options: PoolOptions, output: OutputOptions, forecasts: Forecasts = None) -> None:
    """Pool forecasts into one distribution for each question.

    This is for forecasters who give only p, and it works in floating point. The CSV for a hub is in
    the hub's own layout.

    \b
    Examples:
      dagg pool examples/panel.csv
      dagg pool examples/panel.csv --method geometric --recency --format csv
      dagg pool examples/hub --method median --where horizon=1 --format csv
    """
    from dirichlet_cli.forecasts.jobs.pool import run_pool
    from dirichlet_cli.forecasts.results.pooled import PooledDescription

    [path] = inputs([forecasts], beside=[options.model, options.weights])
    destination = Destination.of(output, [path, options.model, options.weights])
    deliver(PooledDescription([run_pool(path, options)]), destination)
