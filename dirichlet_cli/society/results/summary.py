"""Finished results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from gmpy2 import mpq, mpz

from dirichlet_cli.core.errors import DaggError
from dirichlet_cli.core.numbers import brief, to_places
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.posterior import Ratios
from dirichlet_cli.society.engine.precision import Interval, Precision
from dirichlet_cli.society.engine.prior import Prior
from dirichlet_cli.society.engine.recovery import Report, report_of
from dirichlet_cli.society.engine.roster import Entry, Roster
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.engine.tally import Carrier

if TYPE_CHECKING:
    from dirichlet_cli.society.engine.block import WordPrior

Status = Literal["exact", "recovered", "bounded", "relaxed"]


class UnpinnedType(NamedTuple):
    """A type whose digits fit more than one vector of counts."""

    name: str | None
    place: str
    fewest: mpz
    most: mpz | None
    """Bounds on its observations. None is no bound."""

    @property
    def label(self) -> str:
        return self.place if self.name is None else f"{self.place}, type {quoted(self.name)}"

    @property
    def doubt(self) -> str:
        if self.most is None:
            return "the counts are not pinned, and it may claim endless evidence, which would take over q"
        return (
            f"the counts are not pinned: it has seen {brief(self.fewest)} to {brief(self.most)} observations"
        )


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
    unpinned: Sequence[UnpinnedType]

    @property
    def place(self) -> str:
        return self.file if self.question is None else f"{self.file}, question {quoted(self.question)}"

    @property
    def adjusted(self) -> int:
        return self.capped + self.skipped


class Findings(NamedTuple):
    """What a thorough reading found in one file."""

    file: str
    sound: Sequence[Summary]
    faults: Sequence[DaggError]

    @property
    def unpinned(self) -> list[tuple[str, "UnpinnedType"]]:
        """Each with its place."""
        return [
            (f"{summary.place}, {each.label}", each) for summary in self.sound for each in summary.unpinned
        ]


class Share(NamedTuple):
    """The type with the largest share of the evidence; the first in the file, if several tie."""

    name: str | None
    place: str
    share: mpq
    ties: int


class Sent(NamedTuple):
    p: list[float]
    share: float
    """Of the evidence; 0 where it is not known."""


@dataclass(slots=True)
class Aggregate:
    """The forecast of someone who had seen everyone's data."""

    summary: Summary
    shares: Ratios | None
    beta: Ratios | None
    """Both are None if only bounds could be given."""
    q_bounds: tuple[Interval, ...] | None
    carrier: Carrier | None = field(repr=False)
    evidence: tuple[mpz, mpz] = field(repr=False)
    """Of all the types, in the carrier's units, as a ratio that is not reduced."""
    where: Callable[[int], str] = field(repr=False, compare=False)
    level: mpq | None = None
    intervals: list[tuple[float, float]] | None = None
    """A credible interval at `level` for each θᵢ, if they were asked for and q is known."""
    reports: Sequence[Sent] = ()
    """Some of the reports, if they were asked for, to draw."""

    @property
    def q(self) -> tuple[mpq, ...] | None:
        return self.shares.values if self.shares else None

    @property
    def alpha(self) -> tuple[mpq, ...] | None:
        """β, the parameters of the pooled posterior."""
        return self.beta.values if self.beta else None

    @property
    def largest(self) -> Share | None:
        top, bottom = self.evidence
        if not self.carrier or self.shares is None or top <= 0:
            return None
        carried, position, name, ties = self.carrier
        return Share(name, self.where(position), carried * bottom / top, ties)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.summary.outcomes

    @property
    def ranges(self) -> Sequence[Interval]:
        """The least and the most that each qᵢ may be."""
        return self.q_bounds or [(share, share) for share in self.q or ()]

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
    roster: Roster = field(repr=False)
    """Its weights are head counts."""
    observations: mpq
    """Of all the agents together; 0 if that is not known."""
    where: Callable[[int], str] = field(repr=False)

    @cached_property
    def types(self) -> list[RecoveredType]:
        return list(self)

    def __iter__(self) -> Iterator[RecoveredType]:
        for position, name, agents, seen in self.roster:
            if isinstance(seen, Unpinned):
                yield RecoveredType(name, self.where(position), agents, None, seen.fewest, seen.most)
            else:
                total = sum(counts := tuple(seen.counts))
                yield RecoveredType(name, self.where(position), agents, counts, total, total)

    def share(self, member: RecoveredType) -> mpq | None:
        """The type's share of all the evidence; None if there is none, or it is not known."""
        return member.agents * member.fewest / self.observations if self.observations > 0 else None


@dataclass
class Reporter:
    """An honest agent's way from counts to a report."""

    prior: Prior
    places: int | None = None
    """The report is rounded to these, if they are given."""

    def report(self, counts: Sequence[mpz]) -> Report:
        p, b = exact = report_of(counts, self.prior)
        if self.places is None:
            return exact
        return Report([to_places(share, self.places) for share in p], to_places(b, self.places))

    @cached_property
    def word_prior(self) -> "WordPrior":
        from dirichlet_cli.society.engine.block import WordPrior

        return WordPrior(self.prior)


class ReportedSociety(NamedTuple):
    question: str | None
    outcomes: tuple[str, ...]
    reporter: Reporter
    rosters: Iterable[Roster]
    """Its types, some at a time. Their weights are head counts."""

    @property
    def prior(self) -> Prior:
        return self.reporter.prior

    def types(self) -> Iterator[tuple[Entry, Report]]:
        for entry in chain.from_iterable(self.rosters):
            assert not isinstance(entry.evidence, Unpinned)
            yield entry, self.reporter.report(entry.evidence.counts)


class ScoredType(NamedTuple):
    name: str | None
    place: str
    score: str
    payment: str | None
    """For one agent."""


class Settlement(NamedTuple):
    """What a society earned. All amounts are decimal strings, correctly rounded."""

    file: str
    question: str | None
    rule: str
    samples: tuple[str, str]
    types: list[ScoredType]
    total_owed: str | None
    worst_payment: str | None
    """The least that any samples could have paid any agent."""
