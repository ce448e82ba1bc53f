"""From a table with a column for each question, forecaster or outcome to one of the usual layouts."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import label_in
from dirichlet_cli.core.numbers import is_number
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.tables.across.heads import Heads, Subject, answer_fields, sorted_heads, subjects_of
from dirichlet_cli.tables.across.keys import person_field, target_layout
from dirichlet_cli.tables.across.labels import fields_among, require_confidence
from dirichlet_cli.tables.csv_text import CsvText, Row, with_point
from dirichlet_cli.tables.header import NO_VALUE, Layout, outcome_of
from dirichlet_cli.tables.options import Across, TableOptions
from dirichlet_cli.tables.rewritten import CsvWriter, RowPlaces
from dirichlet_cli.tables.source import Places, Source
from dirichlet_cli.tables.times import moment_reader

_Origin = tuple[str, int, int]
"""A cell's text, and the line and the column that it came from."""
_FieldRows = dict[tuple[str, ...], dict[str, Row]]

_NOWHERE = -1


@dataclass(frozen=True)
class _TurnedPlaces(RowPlaces):
    original: Places
    headers: Sequence[str]
    header_line: int
    width: int
    lines: Sequence[int]
    columns: Sequence[int]
    """Where each cell below the header came from, row by row. A row's last cell is its chance."""

    def of(self, line: int, column: int | None = None) -> str:
        row = self.row_of(line) - self.header_line - 1
        if row < 0:
            return self.original.of(min(line, self.header_line))
        cell = row * self.width + (self.width - 1 if column is None else column)
        if self.columns[cell] == _NOWHERE:
            return self.original.of(self.lines[cell])
        place = self.original.of(self.lines[cell], self.columns[cell])
        return f"{place}, under {quoted(self.headers[self.columns[cell]])}"

    def of_lines(self, lines: Iterable[int]) -> str:
        return self.original.of_lines(lines)


def turned(text: CsvText, layouts: Sequence[Layout], options: TableOptions) -> CsvText:
    layout, places = target_layout(layouts, options.across), text.source.places
    try:
        heads = sorted_heads(text, layout, options)
        if options.across is Across.OUTCOME:
            return _with_outcome_columns(text, layout, heads)
        subjects = subjects_of(heads, layout)
    except InputError as error:
        raise error.at(places.of(text.header_line)) from None
    # The answers are the numbers by which a row that starts with # is told from a comment.
    rows = list(_rows(replace(text, layout=layout, names=_with_prefix(text, layout, heads))))
    _refuse_other_columns(text, heads, rows)
    notes = [*text.notes, *_drop_unusable_times(text, layout, heads, rows)]
    own = "question" if options.across is Across.QUESTION else person_field(layout)
    return replace(_Long(text, layout, heads, subjects, own).of(rows), notes=tuple(notes))


def _with_prefix(text: CsvText, layout: Layout, heads: Heads) -> list[str]:
    names = list(text.names)
    for index, name in heads.remaining.items():
        if name and not (layout.prefix and outcome_of(name, layout.prefix)):
            names[index] = f"{layout.prefix}_{name}" if layout.prefix else layout.numbers[0]
    return names


def _with_outcome_columns(text: CsvText, layout: Layout, heads: Heads) -> CsvText:
    """This is the wide layout already, but for its names."""
    outcomes = [name for name in heads.remaining.values() if name]
    require_confidence(outcomes, heads.carried, layout)
    names = list(text.names)
    for index, name in heads.remaining.items():
        # Only the proper prefix counts: "P 1" and "p.m." may well be outcomes.
        names[index] = name if not name or name.startswith(f"{layout.prefix}_") else f"{layout.prefix}_{name}"
        if list(map(folded, outcomes)) == ["yes"] and name:
            names[index] = layout.numbers[0]
    if layout.likeness(names) < 1:
        raise InputError(f"it lacks one of {layout.wanted}", "add it, or name it with --column")
    if unnamed := [index for index, name in heads.remaining.items() if not name]:
        _refuse_other_columns(text, heads._replace(remaining=dict.fromkeys(unnamed, "")), text.sample())
    return replace(text, layout=layout, names=names)


def _rows(text: CsvText) -> Iterator[Row]:
    for block in text.blocks():
        for row in text.rows(block):
            if fault := text.fault_in(row):
                raise fault.at(text.source.places.of(row.line))
            if not row.commented:
                yield row._replace(cells=row.cells + [""] * (text.width - len(row.cells)))


def _refuse_other_columns(text: CsvText, heads: Heads, rows: Sequence[Row]) -> None:
    """Answers under no header would be lost, and a column of words is no question or forecaster."""
    for index, name in heads.remaining.items():
        filled = (row for row in rows if folded("".join(row.cells[index : index + 1])) not in NO_VALUE)
        if (first := next(filled, None)) is None:
            continue
        if not name:
            raise InputError(f"column {index + 1} has no header", "give it one, or delete it")
        cells = (row.cells[index].strip() for each in ([first], filled) for row in each)
        if not any(cell[0].isdigit() or is_number(with_point(cell)) for cell in cells):
            raise InputError(
                f"the column {quoted(name)} holds no numbers, but text such as {quoted(first.cells[index])}",
                f"pass --ignore {quoted(name)}, or say which field it is with --column FIELD=HEADER",
                place=text.source.places.of(first.line, index),
            )


def _drop_unusable_times(text: CsvText, layout: Layout, heads: Heads, rows: Sequence[Row]) -> list[str]:
    """A form's time stamps, such as 1/4/2027, must be understood only if somebody answered twice."""
    column, person = heads.carried.get("time"), heads.carried.get(person_field(layout))
    if column is None or folded(text.names[column]) == "time":
        return []
    if person is not None and len({folded(row.cells[person]) for row in rows}) < len(rows):
        return []
    stamps = [row.cells[column].strip() for row in rows]
    read = moment_reader(stamps)
    try:
        for stamp in stamps:
            read(stamp)
    except InputError as error:
        del heads.carried["time"]
        return [f"ignored the column {quoted(text.written[column])}: {error.problem}"]
    return []


class _Long:
    """The long table: a row for each original row, subject and outcome."""

    def __init__(
        self, text: CsvText, layout: Layout, heads: Heads, subjects: list[Subject], own: str
    ) -> None:
        self._text, self._layout, self._subjects, self._own = text, layout, subjects, own
        self._carried, self._person = heads.carried, person_field(layout)
        self._answers = answer_fields(layout)
        self._keys = [field for field in self._carried if field not in self._answers]

    def of(self, rows: list[Row]) -> CsvText:
        text = self._text
        rows, field_rows = self._without_field_rows(rows)
        names = self._names(field_rows)
        writer, lines, columns = CsvWriter(text.separator), array("i"), array("i")
        for line in text.above:
            writer.add_line(line)
        writer.add_row(names)
        for number, row in enumerate(rows, 1):
            blank = ("", row.line, _NOWHERE)
            for origins in self._turned(row, number, field_rows.get(self._group(row), {})):
                cells, from_lines, from_columns = zip(
                    *(origins.get(name, blank) for name in names), strict=True
                )
                writer.add_row((_as_label(cells[0]), *cells[1:]))
                lines.extend(from_lines)
                columns.extend(from_columns)
        source = text.source
        places = _TurnedPlaces(
            writer.continued, source.places, text.written, text.header_line, len(names), lines, columns
        )
        long = Source.rewritten(source.name, writer.data(), places, source.decimals)
        return CsvText(long, self._layout, text.separator, names, names, text.above)

    def _names(self, field_rows: _FieldRows) -> list[str]:
        names = [self._own, self._person, *self._carried]
        if any(label for subject in self._subjects for label in subject.outcomes):
            names.append("outcome")
        names += [field for subject in self._subjects for field in subject.fields]
        names += [field for fields in field_rows.values() for field in fields]
        return [*dict.fromkeys(names), self._layout.numbers[0]]

    def _group(self, row: Row) -> tuple[str, ...]:
        """What the rows of one answer share."""
        return tuple(row.cells[self._carried[field]].strip() for field in self._keys if field != "outcome")

    def _without_field_rows(self, rows: list[Row]) -> tuple[list[Row], _FieldRows]:
        """Where the rows give the outcomes, one whose outcome is n, say, gives that field for the others."""
        fields = [field for field in self._answers if field != self._layout.numbers[0]]
        if "outcome" not in self._carried or not fields:
            return rows, {}
        column, places = self._carried["outcome"], self._text.source.places
        groups: dict[tuple[str, ...], list[tuple[str, Row]]] = {}
        for row in rows:
            groups.setdefault(self._group(row), []).append((label_in(row.cells[column]) or "", row))
        field_rows: _FieldRows = {}
        elsewhere = [*self._carried, *(field for subject in self._subjects for field in subject.fields)]
        for group, labelled in groups.items():
            labels = [label for label, _ in labelled]
            found, own = fields_among(labels, self._layout, fields), field_rows.setdefault(group, {})
            for label, row in labelled:
                if label in found and (
                    found[label] in elsewhere or own.setdefault(found[label], row) is not row
                ):
                    raise InputError(f"{found[label]} is given twice", "keep one", place=places.of(row.line))
            try:
                require_confidence(
                    [each for each in labels if each not in found], [*elsewhere, *own], self._layout
                )
            except InputError as error:
                raise error.at(places.of(labelled[0][1].line)) from None
        taken = {row.line for own in field_rows.values() for row in own.values()}
        return [row for row in rows if row.line not in taken], field_rows

    def _turned(self, row: Row, number: int, field_rows: dict[str, Row]) -> Iterator[dict[str, _Origin]]:
        def at(index: int, source: Row = row) -> _Origin:
            cell = source.cells[index]
            return "" if folded(cell) in NO_VALUE else cell, source.line, index

        keys = {self._person: (f"respondent {number}", row.line, _NOWHERE)}
        keys |= {
            field: (row.cells[index], row.line, index)
            for field in self._keys
            for index in [self._carried[field]]
        }
        shared = {field: at(index) for field, index in self._carried.items() if field in self._answers}
        for name, outcomes, fields in self._subjects:
            first = next(iter(outcomes.values()))
            origins = keys | {self._own: (name, row.line, first)}
            origins |= {field: at(index) for field, index in fields.items()}
            origins |= {field: at(first, source) for field, source in field_rows.items()}
            # With all its numbers blank, an answer counts as skipped.
            if any(at(index)[0] for index in outcomes.values()):
                origins |= shared
            for label, index in outcomes.items():
                outcome = {"outcome": (label, row.line, index)} if label else {}
                yield origins | outcome | {self._layout.numbers[0]: at(index)}


def _as_label(cell: str) -> str:
    """At the start of a row, a # would make it a comment."""
    return f"'{cell}" if cell.startswith("#") else cell
