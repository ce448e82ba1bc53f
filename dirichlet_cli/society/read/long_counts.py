"""Counts as a long table: one row for each type and outcome."""

from collections.abc import Collection, Iterator

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.models import labels_of
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.long_rows import Gathered, LongRows, refuse_lookalike_outcomes
from dirichlet_cli.society.read.records import Record


def kinds_of_question(listed: Collection[Collection[str]]) -> list[set[str]]:
    """The outcomes of each kind, from those that each question has rows for.

    An outcome that nobody saw may have no row, so questions that share any outcome share them all.
    """
    kind_of: dict[str, set[str]] = {}
    for outcomes in {frozenset(each) for each in listed if len(each) > 1}:
        linked = {id(kind): kind for label in outcomes if (kind := kind_of.get(label))}
        largest = max(linked.values(), key=len, default=set())
        added = outcomes.union(*(kind for kind in linked.values() if kind is not largest))
        largest |= added
        kind_of |= dict.fromkeys(added, largest)
    kinds = list({id(kind): kind for kind in kind_of.values()}.values())
    return kinds if len(kinds) > 1 else [{label for each in listed for label in each}]


class LongCountsReader:
    """A type's rows may lie anywhere, so the whole table is one batch."""

    def __init__(self, table: CsvFields, exact_labels: bool) -> None:
        text = table.text
        self.remarks, self.size, self._table = table.remarks, text.source.size, table
        self._rows = LongRows(table, text.all_rows())
        for member in self._rows.types:
            if fault := member.fault or _blank_label(member):
                raise fault.at(
                    table.places.of(member.line, table.header.fields.get(fault.place)),
                    *labels_of(None, member.fields["name"]),
                )
        first_lines: dict[str, int] = {}
        for line, label in sorted(
            (line, label) for each in self._rows.outcomes.values() for label, line in each.items()
        ):
            first_lines.setdefault(label, line)
        kinds = [
            sorted(kind, key=first_lines.__getitem__)
            for kind in kinds_of_question(self._rows.outcomes.values())
        ]
        for kind in () if exact_labels else kinds:
            refuse_lookalike_outcomes({label: first_lines[label] for label in kind}, table.places)
        self._kind_of = {label: kind for kind in map(tuple, kinds) for label in kind}
        self._has_one_kind = len(kinds) == 1
        self._headings = {topic: self._heading(topic) for topic in self._rows.outcomes}

    def _heading(self, topic: Topic) -> Heading:
        own, prior = tuple(self._rows.outcomes[topic]), self._rows.prior_of(topic)
        try:
            if prior is not None:  # it names every outcome, seen or not
                return self._table.heading(Outcomes(own, ordered=False), prior, are_own=True)
            if own[0] not in self._kind_of:
                raise InputError(f"{quoted(own[0])} is its only outcome", "add the others, with a count of 0")
            outcomes = Outcomes(self._kind_of[own[0]], ordered=False)
            return self._table.heading(outcomes, are_own=not self._has_one_kind)
        except InputError as error:
            is_general = self._has_one_kind and prior is None
            raise error.at(*(() if is_general else labels_of(topic.question, round=topic.round))) from None

    def batches(self) -> Iterator["LongCountsReader"]:
        yield self

    def records(self) -> Iterator[Record]:
        dropped = {"name": None} if self._table.drops_names else {}
        for member in self._rows.types:
            heading = self._headings[member.topic]
            # An outcome without a row was not seen, as when the rows come from counting groups.
            counts = [member.values.get(label, 0) for label in heading.outcomes.labels]
            yield Record(heading, member.line, member.fields | {"counts": counts} | dropped)


def _blank_label(member: Gathered) -> InputError | None:
    if member.fields["name"] is not None and member.values and None not in member.values:
        return None
    blank = "name" if member.fields["name"] is None else "outcome"
    return InputError(f"the {blank} is blank", "fill it in on every row; if this is a totals row, delete it")
