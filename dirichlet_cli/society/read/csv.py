"""Societies and counts as tables, one type a row, with the prior and the scale in lines above the header."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.labels import Outcomes, label_in, per_outcome
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.society.models import Heading, Overrides, Setting, validated
from dirichlet_cli.society.read import unknown
from dirichlet_cli.society.read.records import WEIGHTS, Record, Remarks
from dirichlet_cli.society.read.unknown import SETTINGS
from dirichlet_cli.tables.csv_text import CsvBlock, CsvText, Row, loose_cells

_LABELS = ("name", "question", "outcome")

# No pattern gives back what it has taken, so a line costs no more than its length.
_ASSIGNMENT = re.compile(r"(#*+)\s*+([^\s:=,;|]{1,40}+)(?:\s*+[:=][,;\t|]?|\s*+[,;|]|[^\S\t]*+\t)(.*)")
_NUMBER_WITH_KEY = re.compile(r"#++\s*+([^:=,;|]{1,40}?)\s*+[:=][\s,;|]*+[0-9][0-9./]*+[\s,;|]*+$")
_SPACED_ASSIGNMENT = re.compile(r"(#++)\s*+(\w{1,40}+)\s++([0-9.].*)")


class CsvFields:
    """A table's header and settings, checked for silent misreads, and the fields of each of its rows."""

    def __init__(self, text: CsvText, overrides: Overrides, ignore: Collection[str]) -> None:
        self.text, self.remarks, self._overrides, self._ignore = text, Remarks(), overrides, ignore
        try:
            self.header = text.layout.resolve(text.names, ignore)
            text.layout.absent_from(self.header)
            if self.header.fields.keys() >= set(WEIGHTS):
                raise InputError(
                    "there are columns for both mass and agents", "keep one, or name the other in --ignore"
                )
        except InputError as error:
            raise error.at(f"line {text.header_line}") from None
        self._numeric = [index for field, index in self.header.fields.items() if field not in _LABELS]
        self._numeric += self.header.outcomes.values()
        settings = self._settings_above()
        self._setting = validated(Setting, settings)
        if self.header.unknown:
            self._check_unknown([*self.header.fields, *settings])

    def heading(self, outcomes: Outcomes) -> Heading:
        return self._overrides.heading(0, self.text.source.name, "line {}", outcomes, self._setting)

    def read(self, row: Row) -> tuple[dict[str, Any], InputError | None] | None:
        """A row's fields but for the per-outcome ones, and any fault in its shape. None for a comment."""
        cells, text = row.cells, self.text
        if fault := self._late_setting(row) or text.fault_in(row):
            return {}, fault
        if row.commented:
            return None
        cells += [""] * (text.width - len(cells))
        if not any(cells[index].strip() for index in self._numeric):
            shown = quoted(text.separator.join(cells).strip(text.separator))
            return {}, InputError(
                f"the row {shown} has no numbers", "complete it, delete it, or start it with #"
            )
        fields: dict[str, Any] = {}
        for field, index in self.header.fields.items():
            try:
                fields[field] = label_in(cells[index]) if field in _LABELS else text.number(cells[index])
            except InputError as error:
                return fields, error.at(field)
        return fields, None

    def _late_setting(self, row: Row) -> InputError | None:
        found = _assignment(row.cells, self.text.separator) if row.commented else None
        if found and (field := self.text.layout.field_of(found[0])) in SETTINGS:
            return InputError(f"the {field} is given below the header", "give it once, above the header")
        return None

    def _settings_above(self) -> dict[str, object]:
        settings: dict[str, object] = {}
        other_keys: dict[int, str] = {}
        titles = []
        for number, line in enumerate(self.text.above, 1):
            cells, is_comment = loose_cells(line, self.text.separator), line.lstrip('" ').startswith("#")
            key, value = _assignment(cells, self.text.separator) or ("", "")
            field = self.text.layout.field_of(key)
            if folded(key) in self._ignore or field in self._ignore:
                continue
            if field in SETTINGS or (field == "question" and is_comment):
                settings[field] = self._setting_value(field, value, number, is_repeated=field in settings)
                continue
            if found := _NUMBER_WITH_KEY.match(self.text.separator.join(cells)):
                key = found[1]
            if key and folded(key) not in self._ignore:
                other_keys[number] = key
            if not is_comment and any(cell.strip() for cell in cells):
                titles.append(number)
        for number, key in other_keys.items():
            absent = unknown.absent_fields(SETTINGS, settings, self._overrides)
            try:
                unknown.refuse_near_miss(key, absent)
                unknown.refuse_head_count(key, absent)
            except InputError as error:
                raise error.at(f"line {number}") from None
        self.remarks.notes |= dict.fromkeys(self.text.title_notes(titles))
        return settings

    def _setting_value(self, field: str, written: str, line: int, is_repeated: bool) -> object:
        try:
            if is_repeated:
                raise InputError(f"the {field} is given twice", "keep one of the lines")
            value: object = written
            if field != "question":
                value = self.text.number(written) if field == "scale" else self._prior(written)
            validated(Setting, {field: value})
        except DaggError as error:
            raise error.at(f"line {line}") from None
        return value

    def _prior(self, written: str) -> object:
        number = self.text.number
        if self.text.separator != "," and (pair := re.fullmatch(r"([0-9]+),([0-9]+)", written)):
            if len(self.header.outcomes) == 2 and pair[1].strip("0") and pair[2].strip("0"):
                raise InputError(
                    f"the prior {quoted(written)} is ambiguous: it may be one decimal or two numbers",
                    f"write {pair[1]}.{pair[2]} or {pair[1]}; {pair[2]}",
                )
            return number(written)
        values = per_outcome(written)
        if isinstance(values, dict):
            return {label: number(value) for label, value in values.items()}
        return list(map(number, values)) if isinstance(values, list) else number(values)

    def _check_unknown(self, present: Collection[str]) -> None:
        absent = unknown.absent_fields([*self.text.layout.optional, *SETTINGS], present, self._overrides)
        rows = [row.cells for row in self.text.sample() if not row.commented]
        for index, name in self.header.unknown.items():
            values = [cells[index] for cells in rows if index < len(cells)]
            try:
                unknown.refuse_near_miss(name, absent)
                if unknown.may_be_weight(name, absent):
                    unknown.refuse_numbers(name, values)
            except InputError as error:
                raise error.at(f"line {self.text.header_line}") from None
            if name:
                self.remarks.notes[f"ignored the column {quoted(name)}"] = None
            elif index < self.text.width and any(values):
                self.remarks.notes[f"ignored the unnamed column {index + 1}"] = None


def _assignment(cells: Sequence[str], separator: str) -> tuple[str, str] | None:
    """The key and value of a line like `# scale: 2`.

    It takes the line as cells because a spreadsheet quotes such a line and pads it with separators.
    """
    line = separator.join(cells).strip().rstrip(separator + " ")
    found = _ASSIGNMENT.fullmatch(line) or _SPACED_ASSIGNMENT.fullmatch(line)
    return (found[2], found[3].strip()) if found else None


class CsvReader:
    """For tables with a column for each outcome."""

    def __init__(self, fields: CsvFields) -> None:
        self.fields, self.remarks = fields, fields.remarks
        layout, columns = fields.text.layout, fields.header.outcomes
        if not columns or layout.numbers[0] in fields.header.fields:
            remedy = f"give each its own, such as {layout.prefix}_rain and {layout.prefix}_sun"
            raise InputError(f"the column {layout.numbers[0]} is for no outcome", remedy)
        # Numbering from 0 or from 1 fixes the order of the outcomes.
        outcomes = Outcomes(tuple(columns), ordered=False)
        for first in (0, 1):
            numbers = tuple(str(first + index) for index in range(len(columns)))
            if columns.keys() == set(numbers):
                outcomes = Outcomes(numbers, ordered=True)
        self.outcome_columns = [columns[label] for label in outcomes.labels]
        self.heading = fields.heading(outcomes)

    def batches(self) -> Iterator["CsvBatch"]:
        for block in self.fields.text.blocks():
            yield CsvBatch(self, block)


@dataclass(frozen=True)
class CsvBatch:
    reader: CsvReader
    block: CsvBlock

    @property
    def size(self) -> int:
        return len(self.block.text)

    def records(self) -> Iterator[Record]:
        reader, text = self.reader, self.reader.fields.text
        for row in text.rows(self.block):
            if read := reader.fields.read(row):
                fields, fault = read
                try:
                    if fault is None:
                        fields[text.layout.numbers[0]] = [
                            text.number(row.cells[i]) for i in reader.outcome_columns
                        ]
                except InputError as error:
                    fault = error
                yield Record(reader.heading, row.line, fields, fault)
