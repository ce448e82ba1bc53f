"""Counts as a long table: one row for each type and outcome."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes, lookalike_fault, lookalikes
from dirichlet_cli.core.numbers import parse, whole
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.society.read.csv import CsvFields
from dirichlet_cli.society.read.records import Record


def shared_outcomes(
    first_lines: Mapping[str, int], listed_by_question: Iterable[Collection[str]], exact_labels: bool
) -> Outcomes:
    """From the first line of each outcome, and the outcomes that each question has rows for."""
    for one, other in () if exact_labels else lookalikes(first_lines):
        fault = lookalike_fault("outcome", other, one, f"line {first_lines[one]}")
        raise fault.at(f"line {first_lines[other]}")
    _refuse_separate_outcomes(listed_by_question)
    return Outcomes(tuple(first_lines), ordered=False)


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

    def __init__(self, fields: CsvFields, exact_labels: bool) -> None:
        text = fields.text
        self.remarks, self.size = fields.remarks, text.source.size
        self._types: dict[tuple[str | None, str], tuple[int, dict[str, Any]]] = {}
        self._first_lines: dict[str, int] = {}
        self._listed: defaultdict[str | None, set[str]] = defaultdict(set)
        for row in (row for block in text.blocks() for row in text.rows(block)):
            if read := fields.read(row):
                try:
                    self._add(row.line, *read)
                except InputError as error:
                    raise error.at(f"line {row.line}") from None
        self._heading = fields.heading(
            shared_outcomes(self._first_lines, self._listed.values(), exact_labels)
        )

    def _add(self, line: int, fields: dict[str, Any], fault: InputError | None) -> None:
        if fault:
            raise fault
        for field in ("name", "outcome"):
            if fields.get(field) is None:
                raise InputError(
                    f"the {field} is blank", "fill it in on every row; if this is a totals row, delete it"
                )
        outcome, count = fields.pop("outcome"), fields.pop("count", "")
        self._first_lines.setdefault(outcome, line)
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
        for line, fields in self._types.values():
            # An outcome without a row was not seen, as when the rows come from counting groups.
            counts = [fields["counts"].get(label, 0) for label in self._heading.outcomes.labels]
            yield Record(self._heading, line, fields | {"counts": counts})
