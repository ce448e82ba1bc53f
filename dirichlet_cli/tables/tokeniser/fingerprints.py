"""Finding the few names, among millions, that may repeat, look alike or name a total.

Such names always share a fingerprint. Others seldom do, and that only costs time.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, Words
from dirichlet_cli.core.labels import TOTALS, joined, squeezed
from dirichlet_cli.tables.tokeniser.cells import MASKS, MIXER, Bytes, Cells

_MOST_WORDS = 16
_SPACES = np.uint64(0x2020202020202020)


class NameColumn(NamedTuple):
    societies: Array
    positions: Array
    fingerprints: Array
    totals: Array
    """The rows that may name a total."""
    names: "_Padded | Array"

    @classmethod
    def of(cls, societies: Array, positions: Array, names: Cells | Array) -> "NameColumn":
        kept = (_Padded.of(names) or np.array(names.texts(), object)) if isinstance(names, Cells) else names
        fingerprints = _fingerprints(
            kept.data if isinstance(kept, _Padded) else joined(each or "" for each in kept)
        )
        totals = np.flatnonzero(np.isin(fingerprints, _of_totals()))
        return cls(societies, positions, fingerprints, totals, kept)

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[int, int, str]]) -> "NameColumn":
        societies, positions, names = zip(*rows, strict=True)
        return cls.of(np.array(societies), np.array(positions), np.array(names, object))

    def rows(self, some: Array) -> Iterator[tuple[int, int, str | None]]:
        names = self.names.texts(some) if isinstance(self.names, _Padded) else self.names[some].tolist()
        return zip(self.societies[some].tolist(), self.positions[some].tolist(), names, strict=True)


class _Padded(NamedTuple):
    """Cells as they are in the file, each filled with spaces to one width and ended by a zero byte."""

    data: bytes
    width: int
    decode: Callable[[bytes], str | None]

    @classmethod
    def of(cls, cells: Cells) -> "_Padded | None":
        """None for cells that are long, or that hold escapes."""
        lengths = cells.ends - cells.starts
        count = int(lengths.max(initial=0)) // 8 + 1
        if count > _MOST_WORDS:
            return None
        words = np.empty((len(lengths), count), "<u8")
        for index in range(count):
            masks = MASKS.take(lengths - 8 * index, mode="clip")
            word = cells.text.words[np.minimum(cells.starts + 8 * index, cells.text.size)]
            words[:, index] = (word ^ _SPACES) & masks ^ _SPACES
        if not words.view(np.uint8).all():
            return None
        words[:, -1] &= MASKS[7]
        data = words.tobytes()
        return None if b"\\" in data else cls(data, 8 * count, cells.text.decode)

    def texts(self, rows: Array) -> list[str | None]:
        starts = rows * self.width
        cells = Cells(Bytes(self.data, self.decode), starts, starts + self.width - 1)
        return [self.decode(cell.rstrip()) for cell in cells.tolist()]


def _fingerprints(names: bytes) -> Array:
    text = Bytes(squeezed(names), bytes.decode)
    ends = np.flatnonzero(text.codes[: text.size] == 0)
    starts = np.append(0, ends + 1)[:-1]
    return Cells(text, starts, ends).hashes()


@cache
def _of_totals() -> Array:
    return _fingerprints(joined(TOTALS))


def owner_table(numbers: Mapping[int, int]) -> Words:
    """From a column's own numbers for societies to numbers that all the columns share, well spread."""
    table = np.zeros(max(numbers, default=0) + 1, np.uint64)
    table[list(numbers)] = list(numbers.values())
    return table * np.uint64(MIXER)


def suspects(columns: Sequence[NameColumn], owners: Sequence[Words]) -> Iterator[tuple[int, Array]]:
    """Each column's number, and its rows whose names may repeat within a society or name a total."""
    keys = [
        column.fingerprints + own.take(column.societies, mode="clip")
        for column, own in zip(columns, owners, strict=True)
    ]
    in_order = np.concatenate(keys)
    in_order.sort()
    shared = np.unique(in_order[1:][in_order[1:] == in_order[:-1]])
    for number, (column, own) in enumerate(zip(columns, keys, strict=True)):
        rows = column.totals
        if len(shared):
            is_shared = shared.take(shared.searchsorted(own), mode="clip") == own
            rows = np.union1d(rows, np.flatnonzero(is_shared))
        if len(rows):
            yield number, rows
