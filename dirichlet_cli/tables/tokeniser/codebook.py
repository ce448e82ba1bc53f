"""From cells to the numbers of their labels, without a step in Python for each cell."""

import threading
from collections.abc import Callable

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.tables.tokeniser.cells import MIXER, Cells

_SLOT_BITS = 18
_MOST_WORDS = 16


class Codebook:
    """A cache in front of `number_of`. All of a cell's bytes must match, so a collision only costs time."""

    def __init__(self, number_of: Callable[[str | None], int], expected_cells: int = 1 << _SLOT_BITS) -> None:
        self._number_of, self._bits = number_of, min(expected_cells.bit_length() + 1, _SLOT_BITS)
        self._words: list[Array] = []
        """The length plus 1, and then the bytes, of the cell in each slot."""
        self._numbers = np.zeros(1 << self._bits, np.int32)
        self._lock = threading.Lock()

    def numbers(self, cells: Cells) -> Array:
        lengths = cells.ends - cells.starts
        longest = int(lengths.max(initial=0))
        if longest > 8 * _MOST_WORDS:
            return self._asked(cells)
        words, mixed = [lengths.view(np.uint64) + 1], np.zeros(len(lengths), np.uint64)
        for number, word in enumerate(cells.words()):
            words.append(word)
            mixed += word * pow(MIXER, 8 * number + 1, 2**64)
        mixed ^= mixed >> 32
        slots = (mixed * MIXER >> 64 - self._bits).view(np.int64)
        with self._lock:
            self._words += (np.zeros(1 << self._bits, np.uint64) for _ in words[len(self._words) :])
            numbers, missed = self._found(slots, words)
            if len(missed):
                numbers[missed] = self._entered(
                    cells[missed], slots[missed], [word[missed] for word in words]
                )
        return numbers

    def _found(self, slots: Array, words: list[Array]) -> tuple[Array, Array]:
        differs = np.zeros(len(slots), bool)
        for known, word in zip(self._words, words, strict=False):
            differs |= known.take(slots) != word
        return self._numbers.take(slots), np.flatnonzero(differs)

    def _entered(self, cells: Cells, slots: Array, words: list[Array]) -> Array:
        # One cell wins each slot, and answers for all that are like it.
        self._numbers[slots] = np.arange(len(slots))
        winners = np.flatnonzero(self._numbers.take(slots) == np.arange(len(slots)))
        self._numbers[slots[winners]] = self._asked(cells[winners])
        for index, known in enumerate(self._words):
            known[slots[winners]] = words[index][winners] if index < len(words) else 0
        numbers, losers = self._found(slots, words)
        numbers[losers] = self._asked(cells[losers])
        return numbers

    def _asked(self, cells: Cells) -> Array:
        return np.fromiter(map(self._number_of, cells.texts()), np.int32, len(cells.starts))
