"""The job of `dagg simulate` for societies."""

import re
from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, no_progress
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.prior import Prior
from dirichlet_cli.society.engine.roster import Roster
from dirichlet_cli.society.options import Options, check_range, check_seed, option
from dirichlet_cli.society.outcomes import Outcomes
from dirichlet_cli.society.read.settings import given_outcomes
from dirichlet_cli.society.results.summary import ReportedSociety, Reporter


def simulate(
    *,
    outcomes: int | str | Sequence[str] | None,
    types: int,
    observations: int | str | tuple[int, int],
    prior: object,
    rounded_to: int | None,
    seed: int,
    progress: Progress = no_progress,
) -> ReportedSociety:
    """A society whose types are drawn as they are read."""
    from dirichlet_cli.society.engine.simulation import draw_types

    given = Options.of(prior=prior, rounded_to=rounded_to).file.prior or mpq(1)
    labels = option("--outcomes", _outcomes, outcomes) or given_outcomes(given, default=3)
    common = option("--prior", lambda values: Prior.over(labels, values), given)
    assert common is not None
    fewest, most = _range(observations)
    check_seed(seed)
    check_range("--types", types, 1, limits.SIMULATED_OBSERVATIONS)

    def drawn() -> Iterator[Roster]:
        done = 0
        for roster in draw_types(common, types, fewest, most, seed):
            yield roster
            progress((done := done + len(roster)) / types)

    return ReportedSociety(None, labels.labels, Reporter(common, rounded_to), drawn())


def _outcomes(given: int | str | Sequence[str]) -> Outcomes:
    if isinstance(given, int) or re.fullmatch("[0-9]{1,30}", str(given)):
        return Outcomes.numbered(int(str(given)))
    return Outcomes(
        tuple(label.strip() for label in (given.split(",") if isinstance(given, str) else given)),
        ordered=True,
    )


def _range(given: int | str | tuple[int, int]) -> tuple[int, int]:
    text = "-".join(map(str, given)) if isinstance(given, tuple) else str(given)
    found = re.fullmatch(r"([0-9]{1,30})(?:-([0-9]{1,30}))?", text.strip())
    if not found:
        raise InputError(
            f"{quoted(text)} is not a number or a range", "write it like 20 or 5-50", place="--observations"
        )
    fewest, most = int(found[1]), int(found[2] or found[1])
    check_range("--observations", most, fewest, limits.SIMULATED_OBSERVATIONS)
    return fewest, most
