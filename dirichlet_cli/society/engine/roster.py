"""A society's types with their counts, for the jobs that need each of them and not only their sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import merge
from itertools import chain
from typing import TYPE_CHECKING

from gmpy2 import mpq

from dirichlet_cli.core.numbers import Stated, Whole, to_places
from dirichlet_cli.society.engine.recovery import Evidence, Prior, report_of
from dirichlet_cli.society.engine.tally import Entry

if TYPE_CHECKING:
    from dirichlet_cli.society.engine.block import Block, WordPrior


@dataclass(slots=True)
class Roster:
    singles: list[Entry] = field(default_factory=list)
    block: "Block | None" = None
    """The types of a large file whose counts are machine words. Each part is in order of position."""

    def __len__(self) -> int:
        return len(self.singles) + (len(self.block) if self.block else 0)

    def __iter__(self) -> Iterator[Entry]:
        return merge(self.singles, self.block.entries()) if self.block else iter(self.singles)

    def names(self) -> list[str | None]:
        """In no particular order."""
        return [entry.name for entry in self.singles] + (self.block.names.tolist() if self.block else [])

    def first(self) -> Entry:
        return min([*self.singles[:1], *(self.block[:1].entries() if self.block else ())])

    def last(self) -> Entry:
        return max([*self.singles[-1:], *(self.block[-1:].entries() if self.block else ())])

    def at(self, position: int) -> Entry:
        in_block = self.block[self.block.positions == position].entries() if self.block else ()
        return next(entry for entry in chain(in_block, self.singles) if entry.position == position)

    def total_counts(self) -> list[Whole]:
        """Unweighted, for whole counts."""
        rows = [entry.evidence.numerators for entry in self.singles if isinstance(entry.evidence, Evidence)]
        rows += [self.block.counts.sum(axis=1).tolist()] if self.block else []
        return [sum(column) for column in zip(*rows, strict=True)]

    def sample(self, step: int, position: int | None) -> "Roster":
        """One type in every `step`, and the one at this position."""
        singles = [each for at, each in enumerate(self.singles) if not at % step or each.position == position]
        if not self.block:
            return Roster(singles)
        is_chosen = self.block.positions == position
        is_chosen[::step] = True
        return Roster(singles, self.block[is_chosen])

    def scaled(self, factor: mpq) -> "Roster":
        """With every weight multiplied."""
        if factor == 1:
            return self
        singles = [entry._replace(weight=entry.weight * factor) for entry in self.singles]
        return Roster(singles, self.block.scaled(factor) if self.block else None)


@dataclass
class Reporter:
    """An honest agent's way from counts to a report."""

    prior: Prior
    places: int | None = None
    """The report is rounded to these, if they are given."""

    def report(self, counts: Sequence[Whole]) -> tuple[Sequence[mpq | Stated], mpq | Stated]:
        p, b = report_of(counts, self.prior)
        if self.places is None:
            return p, b
        return [to_places(share, self.places) for share in p], to_places(b, self.places)

    @cached_property
    def word_prior(self) -> "WordPrior":
        from dirichlet_cli.society.engine.block import WordPrior

        return WordPrior(self.prior)
