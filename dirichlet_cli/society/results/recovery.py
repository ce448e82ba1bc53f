"""The result of `dagg recover`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from operator import add

from gmpy2 import mpq

from dirichlet_cli.core.numbers import Exact, approximate, as_amount, as_percent
from dirichlet_cli.core.wording import listed, shortened
from dirichlet_cli.output.description import (
    MOST_ROWS,
    Description,
    Facts,
    JsonLine,
    Listing,
    Page,
    PageColumn,
    Rows,
    omitted,
)
from dirichlet_cli.output.tabular import Tabular
from dirichlet_cli.society.engine.roster import Roster
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.results.files import SocietyFile, rows_of
from dirichlet_cli.society.results.summary import Summary, Summed, reading_facts

_BESIDE_THE_COUNTS = 65
"""The width that the other columns need."""
_MOST_LISTED = 12


@dataclass(frozen=True, slots=True)
class RecoveredType:
    """A type, and what each of its agents has seen."""

    name: str | None
    place: str
    agents: mpq
    counts: tuple[Exact, ...] | None
    """None if they are not pinned."""
    fewest: Exact
    most: Exact | None
    """Bounds on one agent's observations. They are equal where the counts are pinned; None is no bound."""
    _beta: Sequence[mpq] | None = field(repr=False)
    """The whole society's, if it is known. What follows from it is worked out only when it is wanted."""

    @property
    def q_shift(self) -> tuple[mpq, ...] | None:
        """What each qᵢ would gain if the type's agents were left out. None if either q is not known."""
        if self._beta is None or self.counts is None:
            return None
        rest = [own - self.agents * count for own, count in zip(self._beta, self.counts, strict=True)]
        if min(*rest, *self._beta) <= 0:  # only negative counts can do that
            return None
        without, whole = sum(rest), sum(self._beta)
        return tuple(left / without - own / whole for left, own in zip(rest, self._beta, strict=True))

    @property
    def influence(self) -> mpq | None:
        """How far q would move without the type: the largest change in any qᵢ."""
        shift = self.q_shift
        return None if shift is None else max(map(abs, shift))


@dataclass
class Recovery(Tabular):
    """What each type of a society has seen."""

    summary: Summary
    weighting: str | None
    roster: Roster = field(repr=False)
    """Its weights are head counts."""
    observations: mpq
    """Of all the agents together; 0 if that is not known."""
    where: Callable[[int], str] = field(repr=False)
    beta: Sequence[mpq] | None = field(repr=False)
    """The pooled posterior; None if some counts are not pinned."""

    @classmethod
    def of(cls, society: Summed) -> "Recovery":
        scanned, per_weight = society.scanned, society.agents_per_weight
        observations, beta = mpq(0), None
        if not scanned.tally.unpinned:
            counts = [per_weight * count / society.denominator for count in society.evidence]
            observations, beta = sum(counts, mpq(0)), list(map(add, society.summary.prior.values, counts))
        roster = scanned.roster.scaled(per_weight)
        return cls(society.summary, scanned.weighting, roster, observations, scanned.heading.where, beta)

    @cached_property
    def types(self) -> list[RecoveredType]:
        return list(self)

    def __iter__(self) -> Iterator[RecoveredType]:
        for position, name, agents, seen in self.roster:
            if isinstance(seen, Unpinned):
                yield RecoveredType(name, self.where(position), agents, None, seen.fewest, seen.most, None)
            else:
                total = sum(counts := tuple(seen.counts))
                yield RecoveredType(name, self.where(position), agents, counts, total, total, self.beta)

    def share(self, member: RecoveredType) -> mpq | None:
        """The type's share of all the evidence; None if there is none, or it is not known."""
        return member.agents * member.fewest / self.observations if self.observations > 0 else None

    def _rows(self) -> Rows:
        return RecoveryDescription.rows_of([self])


class RecoveryDescription(Description[Recovery]):
    def json(self, result: Recovery) -> Iterator[JsonLine]:
        summary = result.summary
        # Skipped types take their share of the scale with them, and head counts say that most plainly.
        if result.weighting == "mass" and not summary.skipped:
            yield _file(summary, result.roster.scaled(1 / summary.scale)).json(
                str(summary.scale), summary.json_reading()
            )
        else:
            yield _file(summary, result.roster).json(after=summary.json_reading())

    def rows(self) -> Rows:
        return rows_of([_file(result.summary, result.roster) for result in self.results])

    def page(self, width: int) -> Page:
        room = MOST_ROWS
        for recovery in self.results:
            if room > 0:
                yield recovery.summary.title
                yield _listing(recovery, list(islice(recovery, room)), width)
            room -= len(recovery.roster)
        yield Facts(
            omitted(-room, "type") + reading_facts(each.summary for each in self.results), with_time=True
        )


def _file(summary: Summary, roster: Roster) -> SocietyFile:
    return SocietyFile(summary.topic, summary.outcomes, summary.prior, [roster])


def _listing(recovery: Recovery, types: Sequence[RecoveredType], width: int) -> Listing:
    """The counts get a column each if there is room, and else one for all."""
    outcomes = recovery.summary.outcomes
    has_room = sum(max(len(outcome), 4) + 2 for outcome in outcomes) < width - _BESIDE_THE_COUNTS
    middle = (
        list(map(PageColumn, outcomes)) if has_room else [PageColumn(listed(outcomes, _MOST_LISTED), "text")]
    )
    rows = []
    for member in types:
        counts = map(_writer_of_counts(recovery), member.counts) if member.counts else ("?" for _ in outcomes)
        cells = counts if has_room else [listed((count.replace(",", "") for count in counts), _MOST_LISTED)]
        name, share = shortened(member.name or member.place), as_percent(recovery.share(member))
        rows.append(
            [
                name,
                as_amount(member.agents),
                *cells,
                _concentration(recovery, member),
                share,
                _move(member, outcomes),
            ]
        )
    columns = [
        PageColumn("type", "text"),
        PageColumn("agents"),
        *middle,
        PageColumn("concentration"),
        PageColumn("share"),
        PageColumn("q's move without it"),
    ]
    return Listing(columns, rows)


def _writer_of_counts(recovery: Recovery) -> Callable[[Exact], str]:
    """People who stated 15% of 10 cases expect 1.5, and not 3/2."""
    return approximate if recovery.summary.stated else as_amount


def _move(member: RecoveredType, outcomes: Sequence[str]) -> str:
    """The outcome whose q would move most, and by how much."""
    if (shift := member.q_shift) is None:
        return ""
    most = max(shift, key=abs)
    label = shortened(outcomes[shift.index(most)])
    return f"{label} {'+' if most > 0 else ''}{approximate(most, 3)}" if most else "the same"


def _concentration(recovery: Recovery, member: RecoveredType) -> str:
    start = recovery.summary.prior.concentration
    least = _writer_of_counts(recovery)(start + member.fewest)
    if member.most == member.fewest:
        return least
    return f"{least} or more" if member.most is None else f"{least} to {as_amount(start + member.most)}"
