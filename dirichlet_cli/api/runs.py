"""From a finished job to what a Python caller expects."""

import os
import warnings
from typing import TypeVar

from dirichlet_cli.errors import DaggWarning
from dirichlet_cli.pipeline.jobs import Run

_Result = TypeVar("_Result")

Path = str | os.PathLike[str]


def results(run: Run[_Result]) -> list[_Result]:
    for note in run.notes:
        warnings.warn(note, DaggWarning, stacklevel=3)
    if run.faults:
        raise run.faults[0]
    return run.results
