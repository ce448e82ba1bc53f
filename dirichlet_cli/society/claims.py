"""Reports as they are scored: any point of the simplex × [0, 1], reachable or not."""

from typing import Any

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted
from dirichlet_cli.society.engine.scoring import Claim
from dirichlet_cli.society.scanned import Scanned


def claims_of(society: Scanned, run: Run[Any]) -> list[Claim] | None:
    """One for each report. None if one of them is not a claim, and its fault goes into the run."""
    claims = []
    for report in society.reports:
        try:
            if report.b is None:
                raise InputError(
                    "it has no b, which the score is paid on", "ask for b in place of n or a range"
                )
            claims.append(Claim.of(report.tops, report.bottoms, report.b))
        except DaggError as error:
            run.faults.append(society.heading.placed(error, report.position, society.question, report.name))
            return None
    if rescaled := sum(claim.is_rescaled for claim in claims):
        run.notes.append(f"{society.place}: rescaled the p of {counted(rescaled, 'type')} to sum to 1")
    return claims
