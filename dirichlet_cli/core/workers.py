"""Where tasks run if not in this process: on a pool of processes, or on a Dask cluster."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import printable

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60
_MOST_ON_WINDOWS = 61


@contextmanager
def processes(count: int) -> Iterator[Executor]:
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


def _abandon(executor: ProcessPoolExecutor) -> None:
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
def cluster(address: str) -> Iterator[Executor]:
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
