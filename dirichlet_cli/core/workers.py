"""Spreading one job over many files: in this process, over a pool of processes, or over a Dask cluster."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from dirichlet_cli import __version__
from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Input, Job, Progress, Run, no_progress
from dirichlet_cli.core.wording import printable
from dirichlet_cli.society.options import check_range
from dirichlet_cli.tables.source import STANDARD_INPUT, Source, name_of, open_source

if TYPE_CHECKING:
    from concurrent.futures import Executor, ProcessPoolExecutor

_Result = TypeVar("_Result")

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60
_MOST_ON_WINDOWS = 61
_BUNDLE = 1 << 16
"""Small files travel together, up to about this many bytes or a hundred files."""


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
        with self._results(partial(_run_on_each, job, encoding), list(filter(None, files))) as finished:
            for done, (each, file) in enumerate(zip(given, files, strict=True)):
                yield next(finished) if file else job(each, partial(_share_of, progress, done, len(given)))
                progress((done + 1) / len(given))

    @contextmanager
    def _results(
        self, task: Callable[[list["_File"]], list[Run[_Result]]], files: Sequence["_File"]
    ) -> Iterator[Iterator[Run[_Result]]]:
        if not files:
            yield iter(())
            return
        bundles = _bundles(files)
        pool = _cluster(self.scheduler) if self.scheduler else _processes(min(self.jobs, len(bundles)))
        with pool as executor:
            futures = deque(executor.submit(task, bundle) for bundle in bundles)
            yield (run for _ in bundles for run in futures.popleft().result())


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


def _run_on_each(job: Job[_Result], encoding: str | None, files: list[_File]) -> list[Run[_Result]]:
    return [_run_on(job, encoding, file) for file in files]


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

    if sys.platform == "win32":
        count = min(count, _MOST_ON_WINDOWS)
    executor = ProcessPoolExecutor(count, initializer=_prepare_worker)
    workers = executor._processes  # it has no public way to reach them
    try:
        try:
            yield executor
        except BaseException:
            _abandon(executor)
            raise
        finally:
            executor.shutdown(cancel_futures=True)
    except BrokenProcessPool:
        # The system kills with a signal. Code 1 is an exception, and those of a task are all caught.
        if any(worker.exitcode == 1 for worker in workers.values()):
            raise InputError(
                "a worker process could not start",
                'workers import the main script, so put the call under `if __name__ == "__main__":`',
            ) from None
        raise InputError("a worker process died, perhaps for lack of memory", "use fewer --jobs") from None
    except OSError as error:
        raise InputError(f"a worker process could not start: {error.strerror}", "use fewer --jobs") from None


def _abandon(executor: "ProcessPoolExecutor") -> None:
    """Shutting down alone would wait for the files that the workers have begun."""
    for worker in list(executor._processes.values()):
        worker.kill()
    # One may have sent half a result. With no writer left, the pool stops waiting for the other half.
    executor._result_queue._writer.close()  # type: ignore[attr-defined]


def _prepare_worker() -> None:
    # A worker catches what a handler raises and carries on, so it must not inherit one.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, so each watches it."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(0)


@contextmanager
def _cluster(address: str) -> Iterator["Executor"]:
    """Dask runs a lost task again, and hands over each task's result once."""
    from concurrent.futures import CancelledError

    try:
        from distributed import Client, KilledWorker
    except ImportError:
        remedy = 'in your clone of dagg, run: pip install ".[cluster]"'
        raise InputError("a cluster needs Dask, which is not installed", remedy) from None
    place = f"--scheduler {printable(address)}"
    with _quiet("distributed", "tornado", "asyncio"):
        try:
            client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError):
            remedy = "give the address that `dask scheduler` printed, such as tcp://HOST:8786"
            raise InputError("no scheduler answers there", remedy, place=place) from None
        with client:
            try:
                _demand = client.submit(int)  # an adaptive cluster starts a worker only for a task
                client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
                yield client.get_executor(pure=False)
            except (KilledWorker, CancelledError, OSError, ImportError, RuntimeError) as error:
                remedy = "see its logs: the scheduler and a worker must be running, with dagg installed"
                details = tuple(str(error).splitlines()[:1])
                raise InputError("the cluster could not finish", remedy, details, place) from None


@contextmanager
def _quiet(*names: str) -> Iterator[None]:
    """These loggers print a traceback for each fault that is also raised."""
    import logging

    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    try:
        for logger in levels:
            logger.setLevel(logging.CRITICAL + 1)
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
