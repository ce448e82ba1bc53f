"""Finished results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.errors import DaggError
from dirichlet_cli.society.precision import Precision
from dirichlet_cli.society.prior import Prior
from dirichlet_cli.society.rounding import Interval
from dirichlet_cli.society.sums import total_of

Status = Literal["exact", "recovered", "bounded", "relaxed"]


@dataclass(slots=True, kw_only=True)
class Summary:
    """A society, and how its reports were read."""

    file: str
    question: str | None
    outcomes: tuple[str, ...]
    prior: Prior
    scale: mpq
    types: int
    status: Status
    precision: Precision | None
    """How far decimals were trusted, where they were read as rounded."""
    normalized: bool
    """Whether the masses were divided by their sum."""
    capped: int
    skipped: int
    negative: int
    """How many types imply a negative count, which only the relaxed reading allows."""
    unpinned: int

    @property
    def adjusted(self) -> int:
        return self.capped + self.skipped


class Findings(NamedTuple):
    """What a thorough reading found in one file."""

    file: str
    sound: Sequence[Summary]
    faults: Sequence[DaggError]
    repeated_names: Sequence[str]


class Share(NamedTuple):
    """The type with the largest share of the evidence; the first in the file, if several tie."""

    name: str | None
    place: str
    share: mpq
    ties: int


@dataclass(slots=True)
class Aggregate:
    """The forecast of someone who had seen everyone's data."""

    summary: Summary
    q: tuple[mpq, ...] | None
    """In lowest terms. None if only bounds could be given."""
    alpha: tuple[mpq, ...] | None
    """β, the parameters of the pooled posterior."""
    q_bounds: tuple[Interval, ...] | None
    largest: Share | None

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.summary.outcomes

    @property
    def status(self) -> Status:
        return self.summary.status


class RecoveredType(NamedTuple):
    name: str | None
    place: str
    agents: mpq
    counts: tuple[mpq, ...] | None
    """None if they are not pinned."""
    fewest: mpq
    most: mpq | None
    """Bounds on one agent's observations. They are equal where the counts are pinned; None is no bound."""


@dataclass
class Recovery:
    """What each type of a society has seen."""

    summary: Summary
    weighting: str | None
    types: list[RecoveredType]

    def concentration(self, member: RecoveredType) -> mpq | None:
        return None if member.counts is None else self.summary.prior.concentration + member.fewest

    def share(self, member: RecoveredType) -> mpq | None:
        """The type's share of all the evidence; None if there is none, or it is not known."""
        return member.agents * member.fewest / self._evidence if self._evidence > 0 else None

    @cached_property
    def _evidence(self) -> mpq:
        known = self.types and not self.summary.unpinned
        return total_of(member.agents * member.fewest for member in self.types) if known else mpq(0)


class ReportedType(NamedTuple):
    name: str | None
    agents: mpq
    p: Sequence[mpq]
    b: mpq


class ReportedSociety(NamedTuple):
    question: str | None
    outcomes: tuple[str, ...]
    prior: Prior
    types: Sequence[ReportedType]
