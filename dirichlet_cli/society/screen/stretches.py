"""A large long table of reports, read a block at a time, where each type's rows stand together.

Nothing is refused here. At any sign that a stretch of rows is not a whole type, the next reader starts again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from dirichlet_cli.core.arrays import Array, Integers, Mask
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.society.engine.recovery import Prior
from dirichlet_cli.society.heading import Heading
from dirichlet_cli.society.read.csv_fields import CsvFields
from dirichlet_cli.society.read.long_reports import long_reports
from dirichlet_cli.society.read.records import Record, ScatteredRowsError
from dirichlet_cli.society.screen.columns import FEWEST_FOR_ARRAYS, Columns, ScreenedFields, vector_in
from dirichlet_cli.tables.csv_text import CsvBlock, line_count, loose_cells
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.codebook import Codebook
from dirichlet_cli.tables.tokeniser.csv_grid import CsvGrid


class StretchReader:
    def __init__(self, table: CsvFields, known: ScreenedFields, exact_labels: bool) -> None:
        self.table, self.known, self.exact_labels = table, known, exact_labels
        self.remarks = table.remarks
        self.remarks.trusts_the_order = True
        codes: dict[str | None, int] = defaultdict(count().__next__)
        self.codebook = Codebook(codes.__getitem__)
        self.headings: dict[bytes, Heading | None] = {}
        """By the codes of a type's outcomes and priors. None leaves such types to the engine."""

    def batches(self) -> Iterator["StretchBatch"]:
        held = CsvBlock("", 0)
        for block in self.table.text.blocks():
            if held.text:
                block = CsvBlock(held.text + block.text, held.first_line)
            cut = self._start_of_the_last_type(block.text)
            yield StretchBatch(self, CsvBlock(block.text[:cut], block.first_line))
            last = block.text[cut:]
            held = CsvBlock(last, block.first_line + line_count(block.text) - last.count("\n"))
        yield StretchBatch(self, held)

    def _start_of_the_last_type(self, text: str) -> int:
        """The next block may hold more of its rows."""
        separator, start, labels = self.table.text.separator, len(text), None
        while start:
            earlier = text.rfind("\n", 0, start - 1) + 1
            cells = loose_cells(text[earlier:start], separator)
            own = [cells[index : index + 1] for index in self.known.labels.values()]
            if labels not in (None, own):
                break
            start, labels = earlier, own
        return start

    def records(self, block: CsvBlock, lines: Array | None) -> list[Record]:
        rows = self.table.text.rows(block)
        if lines is not None:
            rows = (row._replace(line=int(lines[row.line])) for row in rows)
        try:
            records = list(long_reports(self.table, rows, self.exact_labels))
        except InputError:
            raise ScatteredRowsError from None
        if any(record.fault or self._lacks_a_label(record) for record in records):
            raise ScatteredRowsError
        return records

    def _lacks_a_label(self, record: Record) -> bool:
        assert isinstance(record.fields, dict)
        return not all(map(record.fields.get, self.known.labels))


@dataclass(frozen=True)
class StretchBatch:
    reader: StretchReader
    block: CsvBlock
    lines: Array | None = None
    """For rows that were moved: where each stood in the file. The block then starts at line 0."""

    @property
    def size(self) -> int:
        return len(self.block.text)

    def records(self) -> Iterator[Record]:
        return iter(self.reader.records(self.block, self.lines))


def stretch_columns(batch: StretchBatch) -> list[Columns]:
    """One for each number of rows and each prior. None at all leaves the batch to the engine."""
    text = batch.reader.table.text
    grid = CsvGrid.of(batch.block, text.separator, text.width) if batch.size else None
    if not grid or len(grid.usual) < len(grid.lines):
        return []
    stretches = _Stretches(batch, grid)
    return [each for length in np.unique(stretches.lengths).tolist() for each in stretches.columns(length)]


class _Stretches:
    def __init__(self, batch: StretchBatch, grid: CsvGrid) -> None:
        self._batch, self._grid, self._known = batch, grid, batch.reader.known
        fields = batch.reader.table.header.fields
        self._labels = {field: grid.cells(index) for field, index in self._known.labels.items()}
        is_first = np.append(True, np.any([cells.changes() for cells in self._labels.values()], axis=0))
        self._firsts = np.flatnonzero(is_first)
        for cells in self._labels.values():
            bare = cells[self._firsts].unquoted().stripped()
            if (bare.starts == bare.ends).any():
                raise ScatteredRowsError
        self.lengths = np.diff(self._firsts, append=len(is_first))
        self._shares = grid.cells(fields["p"])
        self._codes = [
            batch.reader.codebook.numbers(grid.cells(fields[field]))
            for field in ("outcome", "prior")
            if field in fields
        ]
        self._said_once = {
            field: self._one_for_each(grid.cells(index), is_first)
            for field, index in self._known.numbers.items()
        }

    def _one_for_each(self, cells: Cells, is_first: Mask) -> Cells:
        """The cell that each stretch fills. It is empty where none is, or where they differ."""
        if not (cells.changes() & ~is_first[1:]).any():
            return cells[self._firsts]
        filled = np.flatnonzero(cells.ends > cells.starts)
        owner = self._firsts.searchsorted(filled, "right") - 1
        starts, ends = np.zeros((2, len(self._firsts)), np.int64)
        starts[owner], ends[owner] = cells.starts[filled], cells.ends[filled]
        torn = owner[1:][cells[filled].changes() & (owner[1:] == owner[:-1])]
        ends[torn] = starts[torn]
        return Cells(cells.text, starts, ends)

    def columns(self, length: int) -> Iterator[Columns]:
        members = np.flatnonzero(self.lengths == length)
        rows = self._firsts[members] + np.arange(length)[:, None]
        patterns = np.vstack([codes.take(rows) for codes in self._codes])
        changes = np.flatnonzero(np.append(True, (patterns[:, 1:] != patterns[:, :-1]).any(axis=0)))
        headings = list(map(self._heading, patterns[:, changes].T, members[changes].tolist()))
        sizes = np.diff(changes, append=len(members))
        with_prior: Counter[Prior | None] = Counter()
        for heading, size in zip(headings, sizes.tolist(), strict=True):
            with_prior[heading.known_prior if heading else None] += size
        # The numbers of the headings that go together; under None, those that are left to the engine.
        groups: defaultdict[tuple[Prior | None] | None, list[int]] = defaultdict(list)
        for number, heading in enumerate(headings):
            is_rare = heading is None or with_prior[heading.known_prior] < min(
                FEWEST_FOR_ARRAYS, len(members)
            )
            groups[None if heading is None or is_rare else (heading.known_prior,)].append(number)
        for key, numbers in groups.items():
            is_own = np.isin(np.arange(len(headings)), numbers).repeat(sizes)
            own = [headings[number] for number in numbers] if key else []
            yield self._columns(members[is_own], rows[:, is_own], own, sizes[numbers])

    def _heading(self, pattern: Array, member: int) -> Heading | None:
        """The ordinary reader decides it, from the first type that has these outcomes."""
        known, key = self._batch.reader.headings, pattern.tobytes()
        if key not in known:
            if not (records := list(self._records(member))):
                return None
            heading = records[0].heading
            known[key] = heading if len(heading.written_outcomes) == self.lengths[member] else None
        return known[key]

    def _records(self, member: int) -> Iterator[Record]:
        first = int(self._firsts[member])
        block = self._grid.rows(first, first + int(self.lengths[member]))
        return iter(self._batch.reader.records(block, self._batch.lines))

    def _columns(
        self, members: Integers, rows: Integers, found: Iterable[Heading | None], sizes: Integers
    ) -> Columns:
        grid, known, lines = self._grid, self._known, self._grid.lines[rows[0]]
        headings = [heading for heading in found if heading]
        return Columns(
            size=0,
            headings=headings,
            heading_bounds=np.append(0, sizes.cumsum()),
            positions=lines if self._batch.lines is None else self._batch.lines[lines],
            record=lambda row: self._records(int(members[row])),
            rows=np.arange(len(members)),
            vector=vector_in(grid, self._shares[rows], headings[0] if headings else None, known.percent),
            numbers={
                field: known.numbers_in(grid, field, cells[members])
                for field, cells in self._said_once.items()
            },
            labels={field: cells[rows[0]] for field, cells in self._labels.items()},
        )
