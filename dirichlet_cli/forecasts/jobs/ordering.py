"""From pooled panels, which are in the order of their labels, to a result in the order of the file."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, first_rows
from dirichlet_cli.forecasts.read.history import Loaded
from dirichlet_cli.forecasts.results.shapes import Pooled


class Piece(NamedTuple):
    """Some questions' numbers, forecasts each, outcomes and pooled probabilities."""

    questions: Array
    sizes: Array
    outcomes: Array
    probabilities: Array


def in_file_order(loaded: Loaded, method: str, pieces: Sequence[Piece], outcomes: Sequence[str]) -> Pooled:
    entries, known = loaded.forecasts.entries, loaded.forecasts.outcomes
    question_rank = _ranks(entries.question.codes, len(entries.question.labels))
    rank_of = dict(zip(known, _ranks(entries.outcome.codes.ravel(), len(known)).tolist(), strict=True))
    outcome_rank = np.array([rank_of.get(label, len(known)) for label in outcomes])
    keys = [
        question_rank[piece.questions] * (len(known) + 1) + outcome_rank[piece.outcomes] for piece in pieces
    ]
    cells = _flat(keys).argsort(kind="stable")
    questions = np.concatenate([piece.questions for piece in pieces])
    order = question_rank[questions].argsort()
    widths = np.concatenate([np.full(len(piece.questions), len(piece.outcomes)) for piece in pieces])
    return Pooled(
        method,
        np.array(entries.question.labels, object)[questions[order]].tolist(),
        np.concatenate([piece.sizes for piece in pieces])[order].tolist(),
        [0, *widths[order].cumsum().tolist()],
        np.array(outcomes, object)[_flat([piece.outcomes for piece in pieces])[cells]].tolist(),
        _flat([piece.probabilities for piece in pieces])[cells].tolist(),
        loaded.hub and loaded.hub.layout,
    )


def _flat(arrays: Sequence[Array]) -> Array:
    return np.concatenate([array.T.ravel() for array in arrays])


def _ranks(codes: Array, count: int) -> Array:
    """Each code's place in order of first appearance."""
    return first_rows(codes, count).argsort().argsort()
