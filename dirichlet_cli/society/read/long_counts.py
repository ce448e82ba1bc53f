"""Counts as a long table: one row for each type and outcome."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import lookalike_fault, lookalikes
from dirichlet_cli.core.numbers import parse, whole
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.society.outcomes import Outcomes
from dirichlet_cli.society.read.csv import TableFields
from dirichlet_cli.society.read.records import FileOptions, Heading, Record
from dirichlet_cli.tables.header import field_of
from dirichlet_cli.tables.table import Table

if TYPE_CHECKING:
    from dirichlet_cli.society.screen.columns import Columns

_REQUIRED = ("name", "outcome", "count")


def likeness(names: Sequence[str]) -> float:
    return len({field_of(name) for name in names}.intersection(_REQUIRED)) / len(_REQUIRED)


def _refuse_separate_outcomes(listed_by_question: Iterable[Collection[str]]) -> None:
    """Questions share their outcomes, so the prior would give rain a chance in a vote."""
    kinds = sorted(
        {tuple(sorted(each)) for each in listed_by_question if len(each) > 1},
        key=lambda each: (-len(each), each),
    )
    linked = set(kinds[0] if kinds else ())
    while joining := [kind for kind in kinds if not linked.isdisjoint(kind)]:
        kinds = [kind for kind in kinds if linked.isdisjoint(kind)]
        linked.update(*joining)
    if kinds:
        one, other = (listed(map(quoted, sorted(each))) for each in (linked, kinds[0]))
        raise InputError(
            f"some questions have the outcomes {one}, and others {other}",
            "give each kind of question its own file; if they share outcomes, add rows with a count of 0",
        )


class LongCountsReader:
    """A type's rows may lie anywhere, so the whole table is one batch."""

    def __init__(self, table: Table, options: FileOptions) -> None:
        self._fields = TableFields(table, (*_REQUIRED, "question", "mass", "agents"), "", options)
        self.remarks, self.size = self._fields.remarks, table.source.size
        self._types: dict[tuple[str | None, str], tuple[int, dict[str, Any]]] = {}
        self._labels: dict[str, int] = {}
        """The first line of each outcome."""
        self._listed: defaultdict[str | None, set[str]] = defaultdict(set)
        self._bulk = None
        if table.source.is_large and not set(_REQUIRED).difference(self._fields.header.fields):
            from dirichlet_cli.society.screen.long_columns import long_types

            self._bulk = long_types(self._fields)
        if self._bulk:
            self._labels = self._bulk.outcomes
        else:
            self._read_rows(table)
        for one, other in () if options.exact_labels else lookalikes(self._labels):
            raise lookalike_fault("outcome", other, one, f"line {self._labels[one]}").at(
                f"line {self._labels[other]}"
            )
        _refuse_separate_outcomes(self._bulk.listed if self._bulk else self._listed.values())
        outcomes = Outcomes(tuple(self._labels), ordered=False)
        self._heading = Heading.of(0, table.source.name, "line {}", outcomes, self._fields.setting, options)

    def _read_rows(self, table: Table) -> None:
        for row in (row for block in table.blocks() for row in table.rows(block)):
            if read := self._fields.read(row):
                try:
                    self._add(row.line, *read)
                except InputError as error:
                    raise error.at(f"line {row.line}") from None

    def _add(self, line: int, fields: dict[str, Any], fault: InputError | None) -> None:
        if fault:
            raise fault
        for field in ("name", "outcome"):
            if fields.get(field) is None:
                raise InputError(
                    f"the {field} is blank", "fill it in on every row; if this is a totals row, delete it"
                )
        outcome, count = fields.pop("outcome"), fields.pop("count", "")
        self._labels.setdefault(outcome, line)
        self._listed[fields.get("question")].add(outcome)
        first, type_fields = self._types.setdefault(
            (fields.get("question"), fields["name"]), (line, fields | {"counts": {}})
        )
        if outcome in type_fields["counts"]:
            raise InputError(
                f"{quoted(fields['name'])} has a second count for {quoted(outcome)}", "add them up in one row"
            )
        for weight in ("mass", "agents"):
            own, earlier = fields.get(weight, ""), type_fields.get(weight, "")
            if own != earlier and parse(own) != parse(earlier):
                raise InputError(
                    f"the {weight} of {quoted(fields['name'])} differs from line {first}",
                    "give the same on each row",
                )
        try:
            type_fields["counts"][outcome] = whole(count)
        except InputError as error:
            raise error.at(f"type {quoted(fields['name'])}", "count") from None

    def batches(self) -> Iterator["LongCountsReader"]:
        yield self

    def records(self) -> Iterator[Record]:
        if columns := self.columns():
            yield from columns.records_except(columns.rows[:0])
        labels = self._heading.outcomes.labels
        for line, fields in self._types.values():
            # An outcome without a row was not seen, as when the rows come from counting groups.
            yield Record(
                self._heading, line, fields | {"counts": [fields["counts"].get(label, 0) for label in labels]}
            )

    def columns(self) -> "Columns | None":
        return self._bulk.columns(self._heading) if self._bulk else None
