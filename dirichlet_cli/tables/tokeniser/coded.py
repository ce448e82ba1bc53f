"""Columns of text as their distinct labels and a code for each row."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, compact


class Coded(NamedTuple):
    labels: Sequence[str]
    codes: Array
    """They may have only 32 bits, so `paired` is the way to join two."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Coded":
        index: dict[str, int] = {}
        codes = np.array([index.setdefault(text, len(index)) for text in texts], np.int64)
        return cls(list(index), codes)

    @classmethod
    def joined(cls, parts: Sequence["Coded"]) -> "Coded":
        offsets = np.cumsum([0, *(len(part.labels) for part in parts)])
        labels = [label for part in parts for label in part.labels]
        codes = np.concatenate([part.codes + offset for part, offset in zip(parts, offsets, strict=False)])
        return cls(labels, codes).relabelled(labels)

    def paired(self, minor: Array, size: int) -> tuple[Array, int]:
        """A key for each code and minor code, of which there are `size`, and how many keys there may be."""
        keys = np.multiply(self.codes, size, dtype=np.int64)
        return np.add(keys, minor, out=keys if keys.shape == minor.shape else None), len(self.labels) * size

    def at(self, row: int) -> str:
        return self.labels[int(self.codes[row])]

    def relabelled(self, labels: Sequence[str]) -> "Coded":
        """With each label replaced, equal ones merged, and all in an order that no row decides."""
        distinct, numbers = in_label_order(labels)
        return Coded(distinct, numbers.take(self.codes))

    def only(self, rows: Array) -> "Coded":
        used, codes = compact(self.codes[rows], len(self.labels))
        return Coded([self.labels[index] for index in used.tolist()], codes)

    def among(self, labels: Collection[str]) -> Array:
        """A mask of the rows that hold one of these."""
        return np.asarray(np.array([label in labels for label in self.labels], bool).take(self.codes))


def in_label_order(labels: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct labels, and each label's index among them."""
    distinct = sorted(sorted(dict.fromkeys(labels)), key=str.casefold)
    index = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(index.__getitem__, labels), np.int64, len(labels))
