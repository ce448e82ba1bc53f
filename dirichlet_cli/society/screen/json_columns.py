"""JSON types as columns.

Cut at its commas and colons, a type is a row of cells. The batch's first type serves as a template:
another type has the same structure if it has the same bytes everywhere but in its values.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import cleaned
from dirichlet_cli.society.read.documents import parse
from dirichlet_cli.society.read.json import JsonBatch
from dirichlet_cli.society.read.records import Record
from dirichlet_cli.society.read.unknown import refuse_numbers
from dirichlet_cli.society.screen.columns import Columns
from dirichlet_cli.tables.tokeniser.cells import QUOTE, Bytes, Cells, Grid
from dirichlet_cli.tables.tokeniser.numbers import read_numbers

_SCALAR = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[^\s{}\[\],:"]++')
_NOT_AT_A_SCALARS_END = np.array([code in b"[{}] \t\n" for code in range(256)])
_COLON = re.compile(rb"\s*+:")


class _Template(NamedTuple):
    width: int
    cells: Array
    before: Array
    after: Array
    """For each value: its cell, and the bytes of that cell before it and after it."""
    gaps: list[bytes]
    """The bytes before the first value, between the values, and after the last."""
    numbered: Any
    """The type with each value replaced by its number."""

    @classmethod
    def of(cls, grid: Grid, raw: bytes) -> "_Template":
        bounds = grid.bounds[: grid.row_bounds[1] + 1]
        spans = [found.span() for found in _SCALAR.finditer(raw) if not _COLON.match(raw, found.end())]
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        cells = np.searchsorted(bounds, starts) - 1
        gaps = [raw[start:end] for start, end in zip([0, *ends], [*starts, len(raw)], strict=True)]
        numbered = b"".join(b"%s%d" % (gap, number) for number, gap in enumerate(gaps[:-1])) + gaps[-1]
        before, after = starts - bounds[cells] - 1, bounds[cells + 1] - ends
        return cls(len(bounds) - 1, cells, before, after, gaps, parse(numbered.decode()))

    def values(self, grid: Grid) -> tuple[Array, Cells]:
        """The rows that fit, and their values, one array row a value."""
        rows = np.flatnonzero(grid.widths == self.width)
        cells, whole = grid.cells(rows, self.cells), grid.rows[rows]
        starts, ends = cells.starts + self.before[:, None], cells.ends - self.after[:, None]
        fits = (starts < ends).all(axis=0)
        gap_starts = np.vstack((whole.starts, ends))
        lengths = np.array([len(gap) for gap in self.gaps])[:, None]
        fits &= (np.vstack((starts, whole.ends)) - gap_starts == lengths).all(axis=0)
        # Compare the gaps eight bytes at a time.
        pieces = [
            (i, at, gap[at : at + 8]) for i, gap in enumerate(self.gaps) for at in range(0, len(gap), 8)
        ]
        offsets = np.array([at for _, at, _ in pieces])[:, None]
        expected = np.array([int.from_bytes(piece, "little") for _, _, piece in pieces], np.uint64)[:, None]
        masks = np.array([256 ** len(piece) - 1 for _, _, piece in pieces], np.uint64)[:, None]
        found = grid.text.words[np.clip(gap_starts[[i for i, _, _ in pieces]] + offsets, 0, grid.text.size)]
        fits &= (found & masks == expected).all(axis=0)
        values = Cells(grid.text, starts, ends)
        return (rows, values) if fits.all() else (rows[fits], values[:, fits])


def json_columns(batch: JsonBatch) -> Columns | None:
    try:
        return _columns(batch) if batch.is_raw and not batch.reader.percent else None
    except InputError:
        return None  # the ordinary reader says why, and where


def _columns(batch: JsonBatch) -> Columns | None:
    sections, reader = batch.sections, batch.reader
    types = sections[0].types if len(sections) == 1 else [raw for each in sections for raw in each.types]
    data = b"\0".join([*types, b""])
    # An escaped quote would upset the counting of quotes. A type that has one is left to the ordinary reader.
    if b"\\" in data:
        data = b"\0".join([*(b"" if b'\\"' in bytes(raw) else raw for raw in types), b""])
    if data.startswith(b"\0"):
        return None
    grid = Grid.split(Bytes(data, _label), b",:", b"\0", quoted=True)
    template = _Template.of(grid, bytes(types[0]))
    vector = reader.vector
    fields = reader.arranged(sections[0].heading, reader.type_fields(template.numbered))
    slots = {name: int(slot) for name, slot in fields.items() if isinstance(slot, str)}
    shares = fields.get(vector)
    is_flat = isinstance(shares, list) and all(isinstance(slot, str) for slot in shares)
    if not is_flat or len(slots) < len(fields) - 1 or {"mass", "agents"} <= slots.keys():
        return None
    if slots.keys() & {"low", "high"} or {"b", "n"} <= slots.keys() or ("n" in slots and b"%" in data):
        return None
    vector_slots = [int(slot) for slot in fields[vector]]
    number_slots = {name: slots.pop(name) for name in ("mass", "agents", "b", "n") if name in slots}
    rows, values = template.values(grid)
    others = sorted(set(range(len(template.cells))).difference(vector_slots, number_slots.values()))
    plain = _are_scalars(values[others]) & _are_labels(values[list(slots.values())])
    if not plain.all():
        rows, values = rows[plain], values[:, plain]
    for key, slot in reader.possible_weights(template.numbered).items():
        for text in set(values[int(slot)].texts()):
            refuse_numbers(key, [str(text)])

    heading_bounds = np.cumsum([0, *(len(raws) for _, _, raws in sections)])
    firsts = np.array([first for _, first, _ in sections])
    positions = np.arange(len(types)) + np.repeat(firsts - heading_bounds[:-1], np.diff(heading_bounds))

    def record(row: int) -> Iterator[Record]:
        heading, _, _ = sections[int(heading_bounds.searchsorted(row, "right")) - 1]
        yield reader.record(heading, int(positions[row]), types[row], is_raw=True)

    return Columns(
        size=batch.size,
        headings=[heading for heading, _, _ in sections],
        heading_bounds=heading_bounds,
        positions=positions,
        record=record,
        rows=rows,
        vector=read_numbers(values[vector_slots].unquoted(), decimal_comma=False),
        numbers={
            name: read_numbers(values[slot].unquoted(), decimal_comma=False)
            for name, slot in number_slots.items()
        },
        labels={name: values[slot] for name, slot in slots.items()},
    )


def _are_scalars(values: Cells) -> Array:
    first, last = values.text.codes.take(values.starts), values.text.codes.take(values.ends - 1)
    return np.asarray(~(_NOT_AT_A_SCALARS_END.take(first) | _NOT_AT_A_SCALARS_END.take(last)).any(axis=0))


def _are_labels(values: Cells) -> Array:
    first = values.text.codes.take(values.starts)
    return np.asarray(((first == QUOTE) | (first - ord("0") <= 9)).all(axis=0))


def _label(cell: bytes) -> str | None:
    value = parse(cell.decode())
    return cleaned(value) if isinstance(value, str) else None
