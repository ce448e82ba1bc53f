"""Cells as positions in a block of bytes, so that nothing is copied until it is wanted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any
from unicodedata import is_normalized

import numpy as np

from dirichlet_cli.core.arrays import Array, Mask, Words

QUOTE = ord('"')
_SPACE = ord(" ")
_BACKSLASH = ord("\\")
_PADDING = bytes(32)
MIXER = 0x9E3779B97F4A7C15
MASKS = np.array([256**length - 1 for length in range(9)], np.uint64)
_MOST_WORDS = 64


class Bytes:
    """A block seen as single bytes, and as the eight-byte word that starts at each of them."""

    def __init__(self, data: bytes, decode: Callable[[bytes], str | None]) -> None:
        self.size = len(data)
        self.decode = decode
        """From a cell's bytes to its label."""
        self.data = data + _PADDING
        self.codes = np.frombuffer(self.data, np.uint8)
        self.words: Array = np.ndarray((len(self.data) - 7,), "<u8", self.data, strides=(1,))


@dataclass(frozen=True)
class Cells:
    text: Bytes
    starts: Array
    ends: Array

    @classmethod
    def of(cls, texts: Sequence[str], decode: Callable[[bytes], str | None]) -> "Cells":
        data = [text.encode(errors="replace") for text in texts]
        ends = np.cumsum([len(each) + 1 for each in data], dtype=np.int64) - 1
        return cls(Bytes(b"\n".join(data), decode), np.append(0, ends + 1)[:-1], ends)

    def __getitem__(self, index: Any) -> "Cells":
        return Cells(self.text, self.starts[index], self.ends[index])

    def tolist(self) -> list[bytes]:
        data = self.text.data
        return [data[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def texts(self) -> list[str | None]:
        """Each cell's label. Only those that may be more than plain text are decoded one by one."""
        inner, codes, decode = self.unquoted(), self.text.codes, self.text.decode
        lengths = inner.ends - inner.starts + 1
        stops = np.cumsum(lengths)
        joined = codes.take(np.repeat(inner.starts - stops + lengths, lengths) + np.arange(lengths.sum()))
        joined[stops - 1] = ord("?")
        special = np.flatnonzero((joined < _SPACE) | (joined == QUOTE) | (joined == _BACKSLASH))
        joined[special], joined[stops - 1] = ord("?"), _BACKSLASH
        text = joined.tobytes().decode()
        if not text.isascii() and not (text.isprintable() and is_normalized("NFC", text)):
            return list(map(cache(decode), self.tolist()))
        first, last = codes.take(inner.starts), codes.take(inner.ends - 1)
        is_odd = (lengths == 1) | (first == _SPACE) | (first == ord("'")) | (last == _SPACE)
        is_odd[stops.searchsorted(special, "right")] = True
        texts: list[Any] = text.split("\\")[:-1]
        odd = np.flatnonzero(is_odd)
        for index, label in zip(odd.tolist(), map(cache(decode), self[odd].tolist()), strict=True):
            texts[index] = label
        return texts

    def words(self) -> Iterator[Words]:
        """The first eight bytes of each cell, then the next eight, and so on. Zeros fill them up."""
        lengths = self.ends - self.starts
        for offset in range(0, int(lengths.max(initial=0)), 8):
            word = self.text.words[
                np.minimum(self.starts + offset, self.text.size) if offset else self.starts
            ]
            word &= MASKS.take(lengths - offset, mode="clip")
            yield word

    def changes(self) -> Mask:
        """For each cell but the first, whether its bytes differ from those of the one before."""
        lengths = self.ends - self.starts
        if lengths.max(initial=0) > 8 * _MOST_WORDS:
            whole = np.array(self.tolist(), object)
            return np.asarray(whole[1:] != whole[:-1])
        differs: Mask = lengths[1:] != lengths[:-1]
        for word in self.words():
            differs |= word[1:] != word[:-1]
        return differs

    def hashes(self) -> Words:
        """Equal cells have equal hashes, whatever stands beside them."""
        mixed: Words = (self.ends - self.starts).astype(np.uint64)
        for number, word in zip(range(_MOST_WORDS), self.words(), strict=False):
            word *= pow(MIXER, 2 * number + 1, 2**64)
            mixed += word ^ word >> 29
        return mixed

    def stripped(self) -> "Cells":
        """Without the spaces at either end, as far as a table is ever padded."""
        starts, ends, codes = self.starts, self.ends, self.text.codes
        for _ in range(64):
            leading = (codes.take(starts) == _SPACE) & (starts < ends)
            starts = starts + leading
            trailing = (codes.take(ends - 1) == _SPACE) & (starts < ends)
            ends = ends - trailing
            if not (leading.any() or trailing.any()):
                break
        return Cells(self.text, starts, ends)

    def unquoted(self) -> "Cells":
        codes = self.text.codes
        is_quoted = (codes.take(self.starts) == QUOTE) & (codes.take(self.ends - 1) == QUOTE)
        is_quoted &= self.ends - self.starts > 1
        return Cells(self.text, self.starts + is_quoted, self.ends - is_quoted)


@dataclass(frozen=True)
class Grid:
    """A block cut at its delimiters."""

    text: Bytes
    bounds: Array
    """Cell i lies strictly between bounds[i] and bounds[i + 1]."""
    row_bounds: Array
    """Row r has the cells from row_bounds[r] up to row_bounds[r + 1]."""

    @classmethod
    def split(cls, text: Bytes, separators: bytes, terminator: bytes, quoted: bool) -> "Grid":
        codes = text.codes[: text.size]
        delimits = codes == terminator[0]
        for separator in separators:
            delimits |= codes == separator
        if quoted:
            delimits |= codes == QUOTE
        marks = np.flatnonzero(delimits)
        kinds = codes.take(marks)
        if quoted:
            is_quote = kinds == QUOTE
            outside = np.flatnonzero(~(np.logical_xor.accumulate(is_quote) | is_quote))
            marks, kinds = marks.take(outside), kinds.take(outside)
        row_ends = np.flatnonzero(kinds == terminator[0]) + 1
        return cls(text, np.concatenate(([-1], marks)), np.concatenate(([0], row_ends)))

    @cached_property
    def widths(self) -> Array:
        return np.diff(self.row_bounds)

    @cached_property
    def rows(self) -> Cells:
        ends = self.bounds.take(self.row_bounds)
        return Cells(self.text, ends[:-1] + 1, ends[1:])

    def cells(self, rows: Array, columns: Any) -> Cells:
        """The given columns of the given rows, one array row a column."""
        width = int(self.row_bounds[1])
        if len(rows) == len(self.widths) and (self.widths == width).all():
            starts, ends = (
                bounds.reshape(-1, width).T[columns] for bounds in (self.bounds[:-1], self.bounds[1:])
            )
            return Cells(self.text, starts + 1, np.ascontiguousarray(ends))
        index = np.add.outer(columns, self.row_bounds.take(rows))
        return Cells(self.text, self.bounds.take(index) + 1, self.bounds[1:].take(index))
