"""Losses, one for each column of forecasts."""

import numpy as np

from dirichlet_cli.core.arrays import Array


def one_hot(truth: Array, outcomes: int) -> Array:
    return np.equal(np.arange(outcomes)[:, None], truth).astype(float)


def at_truth(values: Array, truth: Array) -> Array:
    return np.asarray(values[truth, np.arange(len(truth))])


def squared_length(vectors: Array) -> Array:
    return np.asarray(np.einsum("j...,j...->...", vectors, vectors))


def brier(forecasts: Array, truth: Array) -> Array:
    """Σⱼ(fⱼ − [ω = j])², from 0 to 2."""
    return squared_length(forecasts - one_hot(truth, len(forecasts)))


def log_loss(forecasts: Array, truth: Array, floor: float) -> Array:
    """−ln f(ω), with f raised to the floor."""
    with np.errstate(divide="ignore"):
        return np.asarray(-np.log(np.maximum(at_truth(forecasts, truth), floor)))
