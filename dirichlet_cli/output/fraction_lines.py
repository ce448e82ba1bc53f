"""Whole arrays of fractions as lines of text.

Each number gets equally many words of four bytes. Zero bytes pad them, and are squeezed out at the end.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from dirichlet_cli.core.arrays import Array

_GROUP = 10_000
_DIGITS = (np.arange(_GROUP)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")).astype(np.uint8)
_UNPADDED = _DIGITS * (np.arange(_GROUP)[:, None] >= [1000, 100, 10, 1])
_WORDS = np.concatenate((_UNPADDED, _DIGITS)).view("<u4").ravel()
"""Four digits that lead a number, then four that follow others."""


def lines_of(gaps: Sequence[str], comma: str, fields: Sequence[tuple[Array, Array]]) -> list[str]:
    """One line for each type: the fields between the gaps, and each field's fractions between commas.

    A field is its tops and its bottoms, with one array row for each fraction.
    """
    parts, between, count = [], _words(comma), fields[0][0].shape[-1]
    for gap, (tops, bottoms) in zip(gaps, fields, strict=False):
        cells = _fractions(tops.reshape(-1, count), bottoms, between)
        parts += [_words(gap), cells.reshape(count, -1)[:, len(between) :]]
    parts.append(_words(gaps[-1] + "\f"))
    words, end = np.empty((count, sum(part.shape[-1] for part in parts)), "<u4"), 0
    for part in parts:
        words[:, end : (end := end + part.shape[-1])] = part
    text = words.view(np.uint8).ravel()
    return text.compress(text.view(bool)).tobytes().decode().split("\f")[:-1]


@cache
def _words(text: str) -> Array:
    return np.frombuffer(text.encode() + bytes(-len(text) % 4), "<u4")


def _fractions(tops: Array, bottoms: Array, before: Array) -> Array:
    """In lowest terms, as types by fractions by words."""
    words: list[Array] = list(before)
    least, most, largest_bottom = int(tops.min()), int(tops.max()), int(bottoms.max())
    if least < 0:
        words.append((tops < 0) * ord("-"))
        tops = np.abs(tops)
    # Narrow words divide faster.
    kind = np.uint32 if max(-least, most, largest_bottom) < 2**32 else np.uint64
    tops, bottoms = tops.astype(kind), bottoms.astype(kind)
    if largest_bottom == 1:
        words += _digits(tops)
    else:
        common = np.gcd(tops, bottoms)
        bottoms = bottoms // common
        is_fraction = bottoms > 1
        words += [*_digits(tops // common), is_fraction * ord("/")]
        words += [word * is_fraction for word in _digits(bottoms)]
    cells = np.empty((*tops.shape[::-1], len(words)), "<u4")
    for index, word in enumerate(words):
        cells[..., index] = word.T
    return cells


def _digits(numbers: Array) -> list[Array]:
    is_zero, words = numbers == 0, []
    while int(numbers.max()) >= _GROUP:
        rest = numbers // _GROUP
        words.append(_WORDS.take((numbers - rest * _GROUP).astype(np.intp) + (rest > 0) * _GROUP))
        numbers = rest
    words.append(_WORDS.take(numbers.astype(np.intp)))
    words[0][is_zero] = ord("0")
    return words[::-1]
