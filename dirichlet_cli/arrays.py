"""What all the code on numpy shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_MOST_DISTINCT_FOR_A_TABLE = 4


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
