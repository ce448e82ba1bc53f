"""What all the code on numpy shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
"""Unsigned, so that sums and products wrap round modulo 2⁶⁴. The screen's proofs rest on that."""
Integers = NDArray[np.int64]
"""Signed, and never let near an overflow."""
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Array = NDArray[Any]
"""Where the kind varies or does not matter."""

_MOST_DISTINCT_FOR_A_TABLE = 4


def times(left: Array, right: Array | int) -> Array:
    """The product: in signed words where it surely fits, and else in Python's integers."""
    kind = np.int64 if magnitude(left) * magnitude(right) < 2**63 else object
    return np.asarray(np.asarray(left, kind) * np.asarray(right, kind))


def magnitude(values: Array | int) -> int:
    """No less than any of the values, whatever its sign, nor than 1."""
    if isinstance(values, int):
        return max(abs(values), 1)
    return max(int(values.max(initial=1)), -int(values.min(initial=0)))


def compact(keys: Array, size: int) -> tuple[Array, Array]:
    """The distinct keys in order, and each key's index among them. Keys lie from 0 up to `size`."""
    if size > _MOST_DISTINCT_FOR_A_TABLE * len(keys):
        return np.unique(keys, return_inverse=True)
    is_present = np.zeros(size, bool)
    is_present[keys] = True
    distinct = np.flatnonzero(is_present)
    return distinct, keys if len(distinct) == size else (np.cumsum(is_present) - 1).take(keys)


def first_rows(codes: Array, count: int) -> Array:
    """Where each code first appears; past the end if it never does."""
    first = np.full(count, len(codes))
    # A few codes nearly always appear at the very start, and many come in runs.
    for some in (codes[:1000], codes):
        changes = np.flatnonzero(np.append(True, some[1:] != some[:-1]))[: len(some)]
        np.minimum.at(first, some[changes], changes)
        if (first < len(codes)).all():
            break
    return first
