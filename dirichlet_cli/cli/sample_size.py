from dirichlet_cli.cli.shell import deliver
from dirichlet_cli.forecasts.jobs.sample_size import run_sample_size
from dirichlet_cli.forecasts.options import SampleSizeOptions
from dirichlet_cli.forecasts.results.sample_sizes import SampleSizeDescription
from dirichlet_cli.output.destination import (
    Destination,
    OutputOptions,
)


class UntimedOptions(OutputOptions):
    unused = ("timing",)


def sample_size(options: SampleSizeOptions, output: UntimedOptions) -> None:
    """Say how many resolved questions each learner needs.

    These are the worst-case bounds of Lin and Chen. `dagg learning-curve` measures the need, which
    is usually far smaller.

    \b
    Examples:
      dagg sample-size --forecasters 10
      dagg sample-size -n 5 -m 3 -k 4 --epsilon 0.05 --format csv
    """
    destination = Destination.of(output)
    deliver(SampleSizeDescription([run_sample_size(options)]), destination)
