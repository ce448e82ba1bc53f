"""From a finished job to what a Python caller expects."""

import os
import warnings
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import gmpy2

from dirichlet_cli.core.errors import DaggWarning
from dirichlet_cli.core.job import Run

_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")

Path = str | os.PathLike[str]


def results(run: Run[_Result]) -> list[_Result]:
    for note in run.notes:
        warnings.warn(note, DaggWarning, stacklevel=4)
    if run.faults:
        raise run.faults[0]
    return run.results


def in_own_context(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """So that the precision and the rounding that a caller has set for gmpy2 have no effect."""

    @wraps(function)
    def wrapped(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        with gmpy2.context():
            return function(*arguments, **keywords)

    return wrapped
