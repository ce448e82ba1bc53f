"""What all jobs share: opening their input, timing their phases, and the shape of what they return."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Generic, Self, TypeVar

from dirichlet_cli.core.errors import DaggError
from dirichlet_cli.tables.source import Source, name_of, open_source

_Result = TypeVar("_Result")

Input = str | os.PathLike[str] | Source
Progress = Callable[[float], None]
"""Told from time to time what share of the work is done."""


def no_progress(share: float) -> None:
    pass


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._last = perf_counter()

    def restart(self) -> None:
        """Charge the time since the last lap to nothing."""
        self._last = perf_counter()

    def lap(self, phase: str) -> None:
        """Charge the time since the last lap to a phase."""
        now = perf_counter()
        self.seconds[phase] = self.seconds.get(phase, 0) + now - self._last
        self._last = now


@dataclass
class Run(Generic[_Result]):
    """What came of one file: a result for each sound society, and the faults of the others."""

    file: str
    results: list[_Result] = field(default_factory=list)
    faults: list[DaggError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    names: list[Any] = field(default_factory=list)
    """Those of a shard, which are checked once all the shards are in."""
    spoiled: set[str | None] = field(default_factory=set)
    """The questions that have a fault. None stands for a fault that may be any question's."""
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    def absorb(self, part: "Run[Any]") -> None:
        """Take over all but its results."""
        self.faults += part.faults
        self.notes += part.notes
        self.names += part.names
        self.spoiled |= part.spoiled
        for phase, seconds in part.stopwatch.seconds.items():
            self.stopwatch.seconds[phase] = self.stopwatch.seconds.get(phase, 0) + seconds

    def fail(self, error: DaggError) -> Self:
        """For a fault that spoils the whole file."""
        self.results.clear()
        self.faults.append(error.at(self.file))
        self.spoiled.add(None)
        return self

    def note(self, notes: Iterable[str]) -> None:
        self.notes += (f"{self.file}: {note}" for note in notes)

    @contextmanager
    def catching(self, place: str) -> Iterator[None]:
        """A fault in one society does not stop the others."""
        try:
            yield
        except DaggError as error:
            self.faults.append(error.at(place))


Job = Callable[[Input, Progress], Run[_Result]]


def run_job(given: Input, encoding: str | None, job: Callable[[Source, Run[_Result]], None]) -> Run[_Result]:
    """Let a job fill in its run. A fault that spoils the whole file ends up there too."""
    run: Run[_Result] = Run(given.name if isinstance(given, Source) else name_of(given))
    try:
        with nullcontext(given) if isinstance(given, Source) else open_source(given, encoding) as source:
            job(source, run)
    except DaggError as error:
        run.fail(error)
    return run
