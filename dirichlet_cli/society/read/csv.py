"""Societies and counts as tables, one type a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import is_number
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.models import Setting
from dirichlet_cli.society.read.records import FileOptions, Heading, Layout, Record, Remarks
from dirichlet_cli.society.read.settings import assignment, settings_above, validated_setting
from dirichlet_cli.tables import header as headers
from dirichlet_cli.tables.table import Lines, Row, Table, label_in, too_many_cells

if TYPE_CHECKING:
    from dirichlet_cli.society.screen.columns import Columns

_LABELS = ("name", "question", "outcome")


def likeness(names: Sequence[str], layout: Layout) -> float:
    """1 for a header of this layout, and less for a line that has only parts of one."""
    fields = {headers.field_of(name) for name in names}
    parts = [any(headers.outcome_of(name, layout.vector[0]) for name in names)]
    parts += [scalar in fields for scalar in layout.scalars]
    return 1 if all(parts) else 0.4 * any(parts) + 0.1 * bool(fields.intersection(layout.fields))


class TableFields:
    """A table's header and settings, checked for silent misreads, and the fields of each of its rows."""

    def __init__(self, table: Table, fields: Sequence[str], prefix: str, options: FileOptions) -> None:
        self.table, self.remarks = table, Remarks()
        try:
            self.header = headers.resolve(table.names, fields, options.ignore, prefix)
        except InputError as error:
            raise error.at(f"line {table.header_line}") from None
        settings, titles = settings_above(table, len(self.header.outcomes), options)
        self.setting: Setting = validated_setting(settings)
        self.width = table.width
        self._numeric = [index for field, index in self.header.fields.items() if field not in _LABELS]
        self._numeric += self.header.outcomes.values()
        self.remarks.notes |= dict.fromkeys(table.title_notes(titles, self._holds_numbers))
        present = [*self.header.fields, *settings, *options.given]
        self._check_unknown(headers.absent_fields([*fields, "prior", "scale"], present))

    def _holds_numbers(self, cells: Sequence[str]) -> bool:
        return all(
            i < len(cells) and is_number(cells[i].strip("# ").replace(",", ".")) for i in self._numeric
        )

    def _check_unknown(self, absent: list[str]) -> None:
        rows = [row.cells for row in self.table.sample() if not row.commented] if self.header.unknown else []
        for index, name in self.header.unknown.items():
            values = [cells[index] for cells in rows if index < len(cells)]
            try:
                headers.refuse_near_miss(name, absent)
                if headers.may_be_weight(name, absent):
                    headers.refuse_numbers(name, values)
            except InputError as error:
                raise error.at(f"line {self.table.header_line}") from None
            if name or (index < self.width and any(values)):
                self.remarks.note(
                    f"ignored the column {quoted(name)}"
                    if name
                    else f"ignored the unnamed column {index + 1}"
                )

    def read(self, row: Row) -> tuple[dict[str, Any], InputError | None] | None:
        """A row's fields but for the per-outcome ones, and any fault in its shape. None for a comment."""
        cells = row.cells
        if row.commented:
            fault = self._commented(cells)
            return ({}, fault) if fault else None
        if len(cells) > self.width and any(cell.strip() for cell in cells[self.width :]):
            return {}, too_many_cells(len(cells), self.width)
        cells += [""] * (self.width - len(cells))
        if not any(cells[index].strip() for index in self._numeric):
            text = quoted(self.table.separator.join(cells).strip(self.table.separator))
            return {}, InputError(
                f"the row {text} has no numbers", "complete it, delete it, or start it with #"
            )
        first = self._numeric[0]
        if cells[first].strip().casefold() == self.table.names[first].casefold():
            return {}, InputError(
                "the header is repeated", "delete this line, if the columns below it are in the same order"
            )
        fields: dict[str, Any] = {}
        for field, index in self.header.fields.items():
            try:
                fields[field] = (
                    label_in(cells[index]) if field in _LABELS else self.table.number(cells[index])
                )
            except InputError as error:
                return fields, error.at(field)
        return fields, None

    def _commented(self, cells: list[str]) -> InputError | None:
        key, _, _ = assignment(cells, self.table.separator) or ("", "", True)
        if (field := headers.field_of(key)) in ("prior", "scale"):
            return InputError(f"the {field} is given below the header", "give it once, above the header")
        if self._holds_numbers(cells):
            return InputError(
                "the row starts with #, so it may be a type or a comment",
                "to keep it, put an apostrophe before the #; else delete it",
            )
        return None


class CsvReader:
    def __init__(self, table: Table, layout: Layout, options: FileOptions) -> None:
        self.layout = layout
        self.fields = TableFields(table, layout.fields, layout.vector[0], options)
        self.remarks = self.fields.remarks
        if missing := [scalar for scalar in layout.scalars if scalar not in self.fields.header.fields]:
            raise InputError(f"the column {missing[0]} is needed", "take it out of --ignore")
        outcomes, self.outcome_columns = self.fields.header.outcome_columns()
        self.heading = Heading.of(0, table.source.name, "line {}", outcomes, self.fields.setting, options)

    def batches(self) -> Iterator["CsvBatch"]:
        for block in self.fields.table.blocks():
            yield CsvBatch(self, block)

    def records(self, block: Lines) -> Iterator[Record]:
        table = self.fields.table
        for row in table.rows(block):
            if read := self.fields.read(row):
                fields, fault = read
                try:
                    if fault is None:
                        fields[self.layout.vector] = [
                            table.number(row.cells[i]) for i in self.outcome_columns
                        ]
                except InputError as error:
                    fault = error
                yield Record(self.heading, row.line, fields, fault)


@dataclass(frozen=True)
class CsvBatch:
    reader: CsvReader
    block: Lines

    @property
    def size(self) -> int:
        return len(self.block.text)

    def records(self) -> Iterator[Record]:
        return self.reader.records(self.block)

    def columns(self) -> "Columns | None":
        from dirichlet_cli.society.screen.csv_columns import csv_columns

        return csv_columns(self.block, self.reader)
