"""Tables with one row for each type: a column for each outcome, or one for the chance of yes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.heading import Heading
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.records import Record
from dirichlet_cli.society.read.shares import as_percentages, is_yes, with_no
from dirichlet_cli.tables.csv_text import CsvBlock, Row


class CsvReader:
    def __init__(self, fields: CsvFields) -> None:
        self.fields, self.remarks = fields, fields.remarks
        layout, columns = fields.text.layout, fields.header.outcomes
        self.vector = layout.numbers[0]
        if self.vector in fields.header.fields:
            if columns or self.vector != "p":
                remedy = f"give each its own, such as {layout.prefix}_rain and {layout.prefix}_sun"
                raise InputError(f"the column {self.vector} is for no outcome", remedy)
            columns = {"yes": fields.header.fields["p"]}
        self.labels, is_ordered = tuple(columns), False
        # Numbering from 0 or from 1 fixes the order of the outcomes.
        for first in (0, 1):
            numbers = tuple(str(first + index) for index in range(len(columns)))
            if columns.keys() == set(numbers):
                self.labels, is_ordered = numbers, True
        self.outcome_columns = [columns[label] for label in self.labels]
        is_lone = self.vector == "p" and len(columns) == 1 and is_yes(self.labels[0])
        self.heading = fields.yes_or_no() if is_lone else fields.heading(Outcomes(self.labels, is_ordered))

    def batches(self) -> Iterator["CsvBatch"]:
        for block in self.fields.text.blocks():
            yield CsvBatch(self, block)

    def heading_for(self, filled: Sequence[int]) -> tuple[Heading, Sequence[int]]:
        """For a row that fills these of the outcomes' columns; and the ones to read."""
        # A blank count might be meant as 0, so counts must fill every column.
        if self.vector == "p" and len(filled) < len(self.labels):
            labels = tuple(self.labels[index] for index in filled)
            if len(filled) > 1:
                outcomes = Outcomes(labels, self.heading.outcomes.ordered)
                return self.fields.heading(outcomes, are_own=True), filled
            if filled and is_yes(labels[0]):
                return self.fields.yes_or_no(), filled
        return self.heading, range(len(self.labels))

    def record(self, row: Row) -> Record | None:
        if (read := self.fields.read(row)) is None:
            return None
        fields, fault = read
        if fault is None and self.fields.is_unanswered(row):
            self.fields.skip(row.line, fields)
            return None
        try:
            if fault is None:
                return self._with_vector(row, fields)
        except InputError as error:
            fault = error
        return Record(self.heading, row.line, fields, fault)

    def _with_vector(self, row: Row, fields: dict[str, Any]) -> Record:
        cells = [row.cells[column] for column in self.outcome_columns]
        heading, used = self.heading_for([index for index, cell in enumerate(cells) if cell.strip()])
        values = []
        for index in used:
            try:
                values.append(self.fields.text.number(cells[index]))
            except InputError as error:
                raise error.at(f"{self.vector} of {quoted(self.labels[index])}") from None
        fields = fields | {self.vector: values[0] if heading.is_yes_or_no else values}
        if self.fields.percent:
            fields = as_percentages(fields)
        if heading.is_yes_or_no:
            fields["p"] = with_no(fields["p"])
        return Record(heading, row.line, fields)


@dataclass(frozen=True)
class CsvBatch:
    reader: CsvReader
    block: CsvBlock

    @property
    def size(self) -> int:
        return len(self.block.text)

    def records(self) -> Iterator[Record]:
        return filter(None, map(self.reader.record, self.reader.fields.text.rows(self.block)))
