"""The bulk writer: a roster's types as lines of text, with their counts or the reports that those give."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import add, attrgetter
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.society.engine.roster import Reporter, Roster
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.engine.tally import Entry

if TYPE_CHECKING:
    from dirichlet_cli.core.arrays import Array
    from dirichlet_cli.society.engine.block import Block

_LINES_AT_ONCE = 1000
_FEWEST_FOR_ARRAYS = 16
_MOST_ALONE = 10_000
"""More types than this repay starting threads."""


class LineForm(NamedTuple):
    """How a format lays out a type."""

    starts: Callable[[Sequence[str | None]], Iterable[str]]
    """From names to all that stands before the weights."""
    gaps: Sequence[str]
    """What follows the weight, the counts or p, and any b."""
    comma: str
    unpinned: str = ""
    """What follows the weight where the counts are not known."""


def lines(roster: Roster, form: LineForm, reporter: Reporter | None = None) -> Iterator[list[str]]:
    """In order, some at a time."""
    block, singles, rest = roster.block, roster.singles, iter(roster)
    if block and len(block) >= _FEWEST_FOR_ARRAYS and not (reporter and reporter.places is not None):
        from dirichlet_cli.core.threads import in_order

        write, pieces, done = partial(_block_lines, form=form, reporter=reporter), block.pieces(), 0
        for positions, texts in in_order(write, pieces) if len(block) > _MOST_ALONE else map(write, pieces):
            among = singles[done : bisect(singles, positions[-1], key=attrgetter("position"))]
            done += len(among)
            if among:
                positions += (entry.position for entry in among)
                texts += _entry_lines(among, form, reporter)
                texts = [texts[index] for index in sorted(range(len(texts)), key=positions.__getitem__)]
            yield texts
        rest = iter(singles[done:])
    while some := list(islice(rest, _LINES_AT_ONCE)):
        yield _entry_lines(some, form, reporter)


def numbers_of(entry: Entry, reporter: Reporter | None) -> list[list[str]] | None:
    """Its counts, or its p and then its b. None if its counts are not known."""
    if isinstance(entry.evidence, Unpinned):
        return None
    if reporter is None:
        return [list(map(str, entry.evidence.counts))]
    p, b = reporter.report(entry.evidence.numerators)
    return [list(map(str, p)), [str(b)]]


def _entry_lines(entries: Sequence[Entry], form: LineForm, reporter: Reporter | None) -> list[str]:
    def after_the_start(entry: Entry) -> str:
        if (numbers := numbers_of(entry, reporter)) is None:
            return f"{entry.weight}{form.unpinned}"
        fields = [str(entry.weight), *map(form.comma.join, numbers)]
        return "".join(map(add, fields, form.gaps))

    return list(map(add, form.starts([entry.name for entry in entries]), map(after_the_start, entries)))


def _block_lines(block: "Block", form: LineForm, reporter: Reporter | None) -> tuple[list[int], list[str]]:
    from dirichlet_cli.output.fraction_lines import lines_of

    fields: list[tuple[Array, Array]] = [(block.counts, block.divisors)]
    if reporter:
        alpha, sums, b_top, b_bottom = reporter.word_prior.report_of(block.counts)
        fields = [(alpha, sums), (b_top, b_bottom)]
    starts = form.starts(block.names.tolist())
    if block.tops.dtype == object or block.bottoms.dtype == object:
        weights = map(str, map(mpq, block.tops.tolist(), block.bottoms.tolist()))
        starts, numbers = map(add, starts, weights), lines_of(form.gaps, form.comma, fields)
    else:
        numbers = lines_of(["", *form.gaps], form.comma, [(block.tops, block.bottoms), *fields])
    return block.positions.tolist(), list(map(add, starts, numbers))
