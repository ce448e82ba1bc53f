"""Reports as a long table: one row for each type and outcome. Each question has its own outcomes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from gmpy2 import mpq

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.core.numbers import Stated, parse
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.models import labels_of
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.long_rows import Gathered, LongRows, refuse_lookalike_outcomes
from dirichlet_cli.society.read.records import CONFIDENCE, Record
from dirichlet_cli.society.read.shares import as_percentages, complement, is_yes, with_no
from dirichlet_cli.tables.csv_text import Row

_WHOLE_WITHIN = mpq(1, 100_000)
"""A blank p is 0 only if the others leave nothing for it."""


class LongReportsReader:
    """A type's rows may lie anywhere, so the whole table is one batch."""

    def __init__(self, table: CsvFields, exact_labels: bool) -> None:
        text = table.text
        self.remarks, self.size = table.remarks, text.source.size
        self._records = list(long_reports(table, text.all_rows(), exact_labels))

    def batches(self) -> Iterator["LongReportsReader"]:
        yield self

    def records(self) -> Iterator[Record]:
        return iter(self._records)


def long_reports(table: CsvFields, rows: Iterable[Row], exact_labels: bool) -> Iterator[Record]:
    gathered = LongRows(table, rows)
    heading_of = cache(partial(_heading, table, gathered, exact_labels))
    for member in gathered.types:
        if table.drops_names:
            member.fields["name"] = None
        if member.fault:
            yield Record(table.for_faults, member.line, member.fields, member.fault)
        elif (
            not any(member.values.values())
            and not member.ranges
            and member.fields.keys().isdisjoint(CONFIDENCE)
        ):
            own = None
            with suppress(InputError):  # a question that nobody answered needs no outcomes
                own = heading_of(member.topic)
            table.skip(member.line, member.fields, own)
        else:
            heading = heading_of(member.topic)
            try:
                yield Record(heading, member.line, _report(member, heading, table.percent))
            except InputError as error:
                yield Record(table.for_faults, member.line, member.fields, error)


def _heading(table: CsvFields, gathered: LongRows, exact_labels: bool, topic: Topic) -> Heading:
    try:
        first_lines, prior = gathered.outcomes[topic], gathered.prior_of(topic)
        if all(map(is_yes, first_lines)):
            return table.yes_or_no(prior)
        if not exact_labels:
            refuse_lookalike_outcomes(first_lines, table.places)
        return table.heading(Outcomes(tuple(first_lines), ordered=False), prior, are_own=True)
    except InputError as error:
        raise error.at(*labels_of(topic.question, round=topic.round)) from None


def _report(member: Gathered, heading: Heading, percent: bool) -> dict[str, Any]:
    labels = heading.outcomes.labels
    p = _chance_of_yes(member) if heading.is_yes_or_no else _shares(member, labels)

    def scaled(fields: dict[str, Any]) -> dict[str, Any]:
        return as_percentages(fields) if percent else fields

    # Each range is read beside p, which may show that its numbers are percentages.
    ranges = {outcome: scaled(ends | {"p": p}) for outcome, ends in member.ranges.items()}
    fields = scaled(member.fields | next(iter(member.ranges.values()), {}) | {"p": p})
    fields["p"] = with_no(fields["p"]) if heading.is_yes_or_no else _with_zeros(fields["p"], labels)
    return fields | _range_of_the_first(ranges, fields["p"], labels)


def _chance_of_yes(member: Gathered) -> str:
    given = [value for value in member.values.values() if value]
    if len(given) > 1:
        raise InputError("the chance of yes is given twice", "keep one row")
    return given[0] if given else ""


def _shares(member: Gathered, labels: tuple[str, ...]) -> list[str]:
    if None in member.values:
        raise InputError(
            "one of its rows has a p but no outcome", "fill it in; if that is a totals row, delete it"
        )
    for label in labels:
        if label not in member.values:
            raise InputError(
                f"it has no row for {quoted(label)}, which others in its question have",
                "add one, with 0 if it has no chance; or spell the outcomes alike",
            )
    return [member.values[label] for label in labels]


def _with_zeros(texts: list[str], labels: tuple[str, ...]) -> list[Stated]:
    p = [parse(text or "0") for text in texts]
    if not all(texts) and abs(sum((share.value for share in p), mpq(-1))) > _WHOLE_WITHIN:
        raise InputError(
            f"the p of {quoted(labels[texts.index('')])} is blank, and the others do not sum to 1",
            "fill it in; to skip the question, leave all its numbers blank",
        )
    return p


def _range_of_the_first(
    ranges: dict[str | None, dict[str, Any]], p: list[Stated], labels: tuple[str, ...]
) -> dict[str, Stated]:
    """On the second outcome's row, a range may be that outcome's own. Either may be copied to the other."""
    parsed = {
        outcome: {name: parse(text) for name, text in own.items() if name != "p"}
        for outcome, own in ranges.items()
    }
    seconds = parsed.get(labels[-1])
    ends: dict[str, Stated] = {}
    for outcome in sorted(parsed, key=lambda outcome: outcome == labels[-1]):
        own = parsed[outcome]
        may_be_the_seconds = own == seconds and own != ends and _holds(own, p[-1])
        if may_be_the_seconds and (outcome == labels[-1] or not _holds(own, p[0])):
            own = {"low": complement(own["high"]), "high": complement(own["low"])}
        if any(ends.setdefault(name, end) != end for name, end in own.items()):
            raise InputError("its rows give different ranges", "give low and high on only one of them")
    return ends


def _holds(ends: dict[str, Stated], share: Stated) -> bool:
    return len(ends) == 2 and ends["low"].value <= share.value <= ends["high"].value
