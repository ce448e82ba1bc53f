"""`dagg simulate`, for a society of honest agents."""

from collections.abc import Iterator
from typing import Unpack

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, python_call
from dirichlet_cli.society.engine.recovery import Prior
from dirichlet_cli.society.engine.roster import Reporter, Roster
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.keywords import SimulateKeywords
from dirichlet_cli.society.models import Society
from dirichlet_cli.society.options import SimulateOptions, implied_outcomes
from dirichlet_cli.society.results.files import SocietyFile, types_of


def simulate(**keywords: Unpack[SimulateKeywords]) -> Society:
    """A society of honest agents, drawn from the model."""
    with python_call(SimulateOptions, keywords) as call:
        [drawn] = run_simulate(call.options).results
        return Society.model_validate(
            {"outcomes": drawn.outcomes, "prior": drawn.prior.values, "types": list(types_of(drawn))}
        )


def run_simulate(options: SimulateOptions, progress: Progress = no_progress) -> Run[SocietyFile]:
    """The types are drawn as they are read, since they may not fit in memory."""
    try:
        outcomes = options.outcomes or implied_outcomes(options.prior)
        prior = Prior.over(outcomes, options.prior)
    except InputError as error:
        raise error.at("--prior") from None
    rosters = _drawn(prior, options, progress)
    return Run(
        "", [SocietyFile(Topic(), outcomes.labels, prior, rosters, Reporter(prior, options.rounded_to))]
    )


def _drawn(prior: Prior, options: SimulateOptions, progress: Progress) -> Iterator[Roster]:
    from dirichlet_cli.society.engine.simulation import draw_types

    done = 0
    for roster in draw_types(prior, options.types, *options.observations, options.seed):
        yield roster
        done += len(roster)
        progress(done / options.types)
