"""`--jobs` and `--scheduler`: one task for each file, run by other processes or machines."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from dirichlet_cli.core import workers
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress
from dirichlet_cli.core.version import VERSION
from dirichlet_cli.society.options import AggregateOptions
from dirichlet_cli.society.read.objects import Input
from dirichlet_cli.tables.source import STANDARD_INPUT, name_of, open_source

_Result = TypeVar("_Result")

_BUNDLE = 1 << 16
"""Small files travel together, up to about this many bytes or a hundred files."""


class _File(NamedTuple):
    """What lets a worker find a file, and notice if it sees another."""

    name: str
    path: Path
    size: int
    version: str

    @classmethod
    def at(cls, given: Input) -> "_File | None":
        if not isinstance(given, str | os.PathLike) or os.fspath(given) == STANDARD_INPUT:
            return None
        path = Path(os.path.realpath(given))
        try:
            return cls(name_of(given), path, path.stat().st_size, VERSION) if path.is_file() else None
        except OSError:
            return None  # reading it here will say why


def spread(
    task: Callable[[Input], _Result], inputs: Sequence[Input], options: AggregateOptions, progress: Progress
) -> Generator[_Result | InputError, None, None]:
    """The task's result for each input in order, or why a worker could not open it. A pipe is read here."""
    files = list(map(_File.at, inputs))
    bundles = _bundles([file for file in files if file])
    with ExitStack() as stack:
        futures: deque[Future[list[_Result | InputError]]] = deque()
        if bundles:
            pool = (
                workers.cluster(options.scheduler)
                if options.scheduler
                else workers.processes(min(options.jobs, len(bundles)))
            )
            executor = stack.enter_context(pool)
            futures.extend(executor.submit(_run_on_each, task, options.encoding, each) for each in bundles)
        finished = (result for _ in bundles for result in futures.popleft().result())
        for done, (given, file) in enumerate(zip(inputs, files, strict=True), 1):
            yield next(finished) if file else task(given)
            progress(done / len(inputs))


def _bundles(files: Sequence[_File]) -> list[list[_File]]:
    bundles: list[list[_File]] = []
    size = _BUNDLE
    for file in files:
        if size >= _BUNDLE:
            bundles.append([])
            size = 0
        bundles[-1].append(file)
        size += file.size + _BUNDLE // 100
    return bundles


def _run_on_each(
    task: Callable[[Input], _Result], encoding: str | None, files: list[_File]
) -> list[_Result | InputError]:
    return [_run_on(task, encoding, file) for file in files]


def _run_on(task: Callable[[Input], _Result], encoding: str | None, file: _File) -> _Result | InputError:
    try:
        if file.version != VERSION:
            raise InputError(f"a worker has dagg {VERSION}", f"install dagg {file.version} there")
        with open_source(file.path, encoding) as source:
            if file.path.stat().st_size != file.size:
                raise InputError("a worker sees another file at this path", "give all workers the same files")
            return task(replace(source, name=file.name))
    except InputError as error:
        return error.at(file.name)
