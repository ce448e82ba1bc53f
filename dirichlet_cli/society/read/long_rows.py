"""The rows of a long table, one for each type and outcome, gathered into types."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gmpy2 import mpq

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import lookalike_fault, lookalikes
from dirichlet_cli.core.numbers import parse, positive, whole
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.records import KEYS, LABELS, WEIGHTS
from dirichlet_cli.society.read.shares import is_yes
from dirichlet_cli.tables.csv_text import Row
from dirichlet_cli.tables.source import Places

_Number = TypeVar("_Number")

_SAID_ONCE = (*WEIGHTS, "b", "n")
"""These stand on each of a type's rows, or on one of them."""


@dataclass(slots=True)
class Gathered:
    """One type. An outcome of None is a blank cell."""

    line: int
    fields: dict[str, Any]
    values: dict[str | None, str] = field(default_factory=dict)
    """Its p or its counts, as they are written."""
    ranges: dict[str | None, dict[str, str]] = field(default_factory=dict)
    """low and high, by the outcome on whose row they stand."""
    fault: InputError | None = None
    """With one, `line` is where it stands."""

    @property
    def topic(self) -> Topic:
        return Topic(self.fields.get("question"), self.fields.get("round"))


class LongRows:
    def __init__(self, table: CsvFields, rows: Iterable[Row]) -> None:
        self._table, self._value = table, table.text.layout.numbers[0]
        self._types: dict[object, Gathered] = {}
        self.outcomes: defaultdict[Topic, dict[str, int]] = defaultdict(dict)
        """Those that each society has rows for, with their first lines."""
        self._priors: defaultdict[Topic, dict[str | None, tuple[mpq, int]]] = defaultdict(dict)
        for row in rows:
            if read := table.read(row):
                self._add(row.line, *read)
        for label in KEYS:
            self._refuse_gaps(label)

    @property
    def types(self) -> Iterable[Gathered]:
        return self._types.values()

    def prior_of(self, topic: Topic) -> dict[str, mpq] | mpq | None:
        """From the prior column. Where there is only a chance of yes, its prior serves for no too."""
        priors = {outcome: value for outcome, (value, _) in self._priors.get(topic, {}).items()}
        named = {outcome: value for outcome, value in priors.items() if outcome is not None}
        if all(map(is_yes, self.outcomes[topic])):
            if len(set(priors.values())) > 1:
                raise InputError("yes has two priors", "give it one throughout its question")
            return next(iter(priors.values()), None)
        return named or priors.get(None)

    def _refuse_gaps(self, label: str) -> None:
        """People often write a label only on the first of its rows."""
        blank = [
            member
            for key, member in self._types.items()
            if isinstance(key, tuple) and not member.fields[label]
        ]
        if blank and any(member.fields[label] for member in self.types):
            raise InputError(
                f"the {label} is blank, but other rows have one",
                "fill it in on every row, or give the workbook if its cells are merged; "
                "delete a totals row or a remark",
                place=self._table.places.of(blank[0].line, self._table.header.fields[label]),
            )

    def _add(self, line: int, fields: dict[str, Any], fault: InputError | None) -> None:
        labels = {name: fields.get(name) for name in KEYS}
        # A row that could not be read may be anyone's.
        member = self._types.setdefault(tuple(labels.values()) if fields else line, Gathered(line, labels))
        try:
            if fault:
                raise fault
            self._add_cells(member, line, fields)
        except InputError as error:
            if member.fault is None:
                member.line, member.fault = line, error

    def _add_cells(self, member: Gathered, line: int, fields: dict[str, Any]) -> None:
        outcome, topic = fields["outcome"], member.topic
        if outcome is not None:
            self.outcomes[topic].setdefault(outcome, line)
        numbers = {name: text for name, text in fields.items() if name not in LABELS and text.strip()}
        if self._value == "count":
            _checked("count", fields["count"], whole)
        for name, text in numbers.items():
            _checked(name, text, parse)
        if outcome is not None or self._value in numbers:
            if outcome in member.values:
                raise self._second_value(member, outcome)
            member.values[outcome] = numbers.get(self._value, "")
        for name in _SAID_ONCE:
            if name in numbers and not _is_same(member.fields.setdefault(name, numbers[name]), numbers[name]):
                raise InputError(
                    f"it differs from the {name} on an earlier row of the type",
                    "give the same on each row, or on only one",
                    place=name,
                )
        if ends := {name: numbers[name] for name in ("low", "high") if name in numbers}:
            member.ranges[outcome] = member.ranges.get(outcome, {}) | ends
        if "prior" in numbers:
            self._add_prior(topic, outcome, numbers["prior"], line)

    def _second_value(self, member: Gathered, outcome: str | None) -> InputError:
        problem = f"a second {self._value} for {quoted(outcome or 'yes')}"
        first = (f"the type's first row is at {self._table.places.of(member.line)}",)
        if member.fields["name"] is None:
            return InputError(f"there is {problem}", "name each type in a column name", first)
        remedy = "keep one row, or tell them apart in a column round"
        return InputError(
            f"it has {problem}", remedy if self._value == "p" else "add them up in one row", first
        )

    def _add_prior(self, topic: Topic, outcome: str | None, text: str, line: int) -> None:
        value = _checked("prior", text, positive)
        earlier, earlier_line = self._priors[topic].setdefault(outcome, (value, line))
        if value != earlier:
            problem = f"it differs from the prior at {self._table.places.of(earlier_line)}"
            raise InputError(problem, "give an outcome one prior throughout its question", place="prior")


def refuse_lookalike_outcomes(first_lines: dict[str, int], places: Places) -> None:
    for one, other in lookalikes(first_lines):
        fault = lookalike_fault("outcome", other, one, places.of(first_lines[one]))
        raise fault.at(places.of(first_lines[other]))


def _checked(name: str, text: str, read: Callable[[str], _Number]) -> _Number:
    try:
        return read(text)
    except InputError as error:
        raise error.at(name) from None


def _is_same(one: str, other: str) -> bool:
    return one == other or parse(one) == parse(other)
