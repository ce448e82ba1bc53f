"""`dagg sample-size`: how many questions each learner needs in the worst case."""

from typing import Unpack

from dirichlet_cli.core.job import Run, python_call
from dirichlet_cli.forecasts.engine.sample_size import Need, Problem, needs
from dirichlet_cli.forecasts.keywords import SampleSizeKeywords
from dirichlet_cli.forecasts.options import SampleSizeOptions
from dirichlet_cli.forecasts.results.sample_sizes import SampleSizes, rows_of_needs
from dirichlet_cli.output.tabular import Results


def sample_size(
    forecasters: int,
    signals: int | None = None,
    outcomes: int | None = None,
    **keywords: Unpack[SampleSizeKeywords],
) -> Results[Need]:
    """The questions that each learner needs in the worst case, and the lower bounds."""
    sizes = {"forecasters": forecasters, "signals": signals, "outcomes": outcomes}
    with python_call(SampleSizeOptions, {**sizes, **keywords}) as call:
        return Results(run_sample_size(call.options).results[0].needs, rows_of_needs)


def run_sample_size(options: SampleSizeOptions) -> Run[SampleSizes]:
    # By default, halfway between forecasters who know the truth and forecasters who know nothing.
    miss = options.miss or options.base_rate / 2
    shares = (options.epsilon, options.delta, options.gamma, options.evenness, options.base_rate, miss)
    problem = Problem(options.forecasters, options.signals, options.outcomes, *map(float, shares))
    return Run("", [SampleSizes(problem, needs(problem))])
