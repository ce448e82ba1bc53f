"""Finding the few names, among millions, that may repeat, look alike or name a total.

Such names always share a fingerprint. Others seldom do, and that only costs time.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.labels import TOTALS, joined, squeezed
from dirichlet_cli.tables.tokeniser.cells import Bytes, Cells

_MOST_WORDS = 16
_MIXER = 0x9E3779B97F4A7C15
_MASKS = np.array([256**length - 1 for length in range(9)], np.uint64)
_SPACES = np.uint64(0x2020202020202020)


class NameColumn(NamedTuple):
    societies: Array
    positions: Array
    fingerprints: Array
    names: "_Padded | Array"

    @classmethod
    def of(cls, societies: Array, positions: Array, names: Cells | Array) -> "NameColumn":
        padded = _Padded.of(names) if isinstance(names, Cells) else None
        if padded:
            return cls(societies, positions, _fingerprints(padded.data), padded)
        texts = np.array(names.texts(), object) if isinstance(names, Cells) else names
        return cls(societies, positions, _fingerprints(joined(text or "" for text in texts)), texts)

    def texts(self, rows: Array) -> list[str | None]:
        return self.names.texts(rows) if isinstance(self.names, _Padded) else list(self.names[rows])


class _Padded(NamedTuple):
    """Cells as they are in the file, each filled with spaces to one width and ended by a zero byte."""

    data: bytes
    width: int
    decode: Any

    @classmethod
    def of(cls, cells: Cells) -> "_Padded | None":
        """None for cells that are long, or that hold escapes."""
        lengths = cells.ends - cells.starts
        count = int(lengths.max(initial=0)) // 8 + 1
        if count > _MOST_WORDS:
            return None
        words = np.empty((len(lengths), count), "<u8")
        for index in range(count):
            masks = _MASKS.take(lengths - 8 * index, mode="clip")
            word = cells.text.words[np.minimum(cells.starts + 8 * index, cells.text.size)]
            words[:, index] = (word ^ _SPACES) & masks ^ _SPACES
        if not words.view(np.uint8).all():
            return None
        words[:, -1] &= _MASKS[7]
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
    lengths = ends - starts
    mixed = lengths.astype(np.uint64)
    for index in range(min(-(-int(lengths.max(initial=0)) // 8), _MOST_WORDS)):
        word = text.words[np.minimum(starts + 8 * index, text.size)] & _MASKS.take(
            lengths - 8 * index, mode="clip"
        )
        # A word of zeros adds nothing, so a name's fingerprint does not depend on the longest beside it.
        word *= pow(_MIXER, 2 * index + 1, 2**64)
        mixed += word ^ word >> 29
    return np.asarray(mixed)


@cache
def _of_totals() -> Array:
    return _fingerprints(joined(TOTALS))


def suspects(files: Sequence[Any], society_of: Mapping[Any, Hashable]) -> Iterator[tuple[Any, int, str]]:
    numbers = {society: number for number, society in enumerate(dict.fromkeys(society_of.values()))}
    columns: list[tuple[NameColumn, Mapping[int, Any]]] = []
    for names in files:
        columns += ((column, names.parts) for column in names.columns)
        if names.singles:
            own, positions, texts = zip(*names.singles, strict=True)
            column = NameColumn.of(np.arange(len(own)), np.array(positions), np.array(texts, object))
            columns.append((column, dict(enumerate(own))))
    salts: dict[int, Array] = {}
    keys = []
    for column, parts in columns:
        if id(parts) not in salts:
            salt = salts[id(parts)] = np.zeros(max(parts, default=0) + 1, np.uint64)
            salt[list(parts)] = [numbers.get(society_of.get(part), 0) for part in parts.values()]
            salt *= _MIXER
        keys.append(column.fingerprints + salts[id(parts)].take(column.societies))
    in_order = np.concatenate(keys)
    in_order.sort()
    shared = np.unique(in_order[1:][in_order[1:] == in_order[:-1]])
    for (column, parts), key in zip(columns, keys, strict=True):
        rows = np.flatnonzero(np.isin(key, shared) | np.isin(column.fingerprints, _of_totals()))
        if len(rows):
            found = zip(
                column.societies[rows].tolist(),
                column.positions[rows].tolist(),
                column.texts(rows),
                strict=True,
            )
            yield from (
                (parts[number], position, name)
                for number, position, name in found
                if name and parts[number] in society_of
            )
