"""What a report with decimals, or one that was simply stated, says about its counts."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.numbers import SUM_TOLERANCE, Stated, has_decimals
from dirichlet_cli.society.engine.precision import Precision, without_noise
from dirichlet_cli.society.engine.recovery import (
    Evidence,
    Prior,
    Report,
    counts_of,
    implied_posterior,
    over_one_denominator,
)
from dirichlet_cli.society.engine.rounding import Unpinned, counts_within


class Reading(NamedTuple):
    """How reports are taken: as written, as good to a precision, or as stated beliefs."""

    precision: Precision | None = None
    relaxed: bool = False

    def rounds(self, p: Sequence[Stated], b: Stated) -> bool:
        return self.precision is not None and has_decimals((b, *p))

    def is_exact(self, p: Sequence[Stated], b: Stated, prior: Prior) -> bool:
        """Whether a report whose counts are pinned is just what they give, and was not declared rounded."""
        if self.precision is None or not self.rounds(p, b):
            return True
        return self.precision.rounded_to is None and counts_of(p, b, prior) is not None

    def recovered(
        self, p: Sequence[Stated], b: Stated, prior: Prior
    ) -> tuple[Evidence | Unpinned | None, bool]:
        """What the report says of its counts, and whether it is just what they give."""
        if self.relaxed or has_decimals((b, *p)):
            evidence = self.evidence(p, b, prior)
            return evidence, isinstance(evidence, Evidence) and self.is_exact(p, b, prior)
        counts = counts_of(p, b, prior)
        return None if counts is None else Evidence(counts), True

    def evidence(self, p: Sequence[Stated], b: Stated, prior: Prior) -> Evidence | Unpinned | None:
        """None means that the report is unreachable."""
        if self.precision is not None and self.rounds(p, b):
            # Short decimals may hide a slip as well as a rounding, and only the user can say which.
            if self.precision.is_short and not _is_reachable_as_written(p, b, prior):
                return None
            fit = counts_within(p, b, prior, self.precision)
            return Evidence(fit) if isinstance(fit, list) else fit
        if (counts := counts_of(p, b, prior)) is not None:
            return Evidence(counts)
        if self.relaxed and (alpha := implied_posterior(self.report(p, b))):
            return Evidence(
                *over_one_denominator([a - start for a, start in zip(alpha, prior.values, strict=True)])
            )
        return None

    def report(self, p: Sequence[Stated], b: Stated) -> Report:
        """The report's values. A stated p that nearly sums to 1 is rescaled."""
        shares = [share.value for share in p]
        total = sum(shares, mpq(0))
        if self.relaxed and total != 1 and abs(total - 1) <= SUM_TOLERANCE:
            shares = [share / total for share in shares]
        return Report(shares, b.value)


def _is_reachable_as_written(p: Sequence[Stated], b: Stated, prior: Prior) -> bool:
    return counts_of(list(map(without_noise, p)), without_noise(b), prior) is not None
