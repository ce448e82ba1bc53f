"""Spreading one job over many files: in this process, over a pool of processes, or over a Dask cluster."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from dirichlet_cli import __version__, limits
from dirichlet_cli.errors import InputError
from dirichlet_cli.files.source import STANDARD_INPUT, Source, name_of, open_source
from dirichlet_cli.pipeline.jobs import Input, Job, Progress, Run, no_progress
from dirichlet_cli.pipeline.options import check_range
from dirichlet_cli.wording import printable

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Result = TypeVar("_Result")

_SECONDS_TO_CONNECT = 10
_TASKS_EACH = 8
"""Small files travel in bundles, of which each process gets about this many."""


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    scheduler: str | None = None

    @classmethod
    def of(cls, jobs: int | None, scheduler: str | None) -> "Workers":
        check_range("--jobs", jobs, 1, limits.JOBS)
        if jobs is not None and scheduler is not None:
            raise InputError("--jobs and --scheduler are different ways to spread the work", "choose one")
        return cls(jobs or 1, scheduler)

    def run(
        self, job: Job[_Result], given: Sequence[Input], encoding: str | None, progress: Progress
    ) -> Iterator[Run[_Result]]:
        """One run for each input, in their order. A pipe cannot be sent away, so it is read here."""
        is_spread = self.scheduler is not None or min(self.jobs, len(given)) > 1
        files = [_File.at(each) if is_spread else None for each in given]
        with self._results(partial(_run_on, job, encoding), list(filter(None, files))) as finished:
            for done, (each, file) in enumerate(zip(given, files, strict=True)):
                yield next(finished) if file else job(each, partial(_share_of, progress, done, len(given)))
                progress((done + 1) / len(given))

    @contextmanager
    def _results(
        self, task: Callable[["_File"], Run[_Result]], files: Sequence["_File"]
    ) -> Iterator[Iterator[Run[_Result]]]:
        if not files:
            yield iter(())
            return
        with (
            _cluster(self.scheduler) if self.scheduler else _processes(min(self.jobs, len(files))) as executor
        ):
            yield executor.map(task, files, chunksize=len(files) // (_TASKS_EACH * self.jobs) + 1)


class _File(NamedTuple):
    """What lets a worker find a file, and notice if it sees another."""

    name: str
    path: Path
    size: int
    version: str

    @classmethod
    def at(cls, given: Input) -> "_File | None":
        if isinstance(given, Source) or os.fspath(given) == STANDARD_INPUT:
            return None
        path = Path(os.path.realpath(given))
        try:
            return cls(name_of(given), path, path.stat().st_size, __version__) if path.is_file() else None
        except OSError:
            return None  # reading it here will say why


def _run_on(job: Job[_Result], encoding: str | None, file: _File) -> Run[_Result]:
    try:
        if file.version != __version__:
            raise InputError(f"a worker has dagg {__version__}", f"install dagg {file.version} there")
        with open_source(file.path, encoding) as source:
            if source.size != file.size:
                raise InputError("a worker sees another file at this path", "give all workers the same files")
            return job(replace(source, name=file.name), no_progress)
    except InputError as error:
        return Run[_Result](file.name).fail(error)


def _share_of(progress: Progress, done: int, total: int, share: float) -> None:
    progress((done + share) / total)


@contextmanager
def _processes(count: int) -> Iterator["Executor"]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Ctrl-C reaches the workers too, and must end them without a traceback.
    executor = ProcessPoolExecutor(count, initializer=partial(signal.signal, signal.SIGINT, signal.SIG_DFL))
    try:
        yield executor
    except BrokenProcessPool:
        raise InputError("a worker process died, perhaps for lack of memory", "use fewer --jobs") from None
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator["Executor"]:
    """Dask runs a lost task again, and hands over each task's result once."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        remedy = 'in your clone of dagg, run: pip install ".[cluster]"'
        raise InputError("a cluster needs Dask, which is not installed", remedy) from None
    place = f"--scheduler {printable(address)}"
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError):
        remedy = "give the address that `dask scheduler` printed, such as tcp://HOST:8786"
        raise InputError("no scheduler answers there", remedy, place=place) from None
    from concurrent.futures import CancelledError

    with client:
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError, OSError, ImportError, RuntimeError) as error:
            remedy = "see its logs; the scheduler and every worker need dagg installed"
            raise InputError("the cluster could not finish", remedy, (str(error)[:300],), place) from None
