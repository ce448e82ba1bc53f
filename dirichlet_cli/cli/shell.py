"""Messages on standard error, and the one place that maps faults and signals to exit codes."""

import errno
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn, TextIO

from dirichlet_cli.core.errors import DaggError, UnreachableError
from dirichlet_cli.core.wording import printable

DONE, NEGATIVE_VERDICT, BAD_INPUT, ONLY_BOUNDS = 0, 1, 2, 3

_message_was_lost = False


class _Stopped(SystemExit):
    """A signal asked the run to end."""

    code: int


def code_of(fault: DaggError) -> int:
    return NEGATIVE_VERDICT if isinstance(fault, UnreachableError) else BAD_INPUT


def gravest(codes: Iterable[int]) -> int:
    earned = set(codes)
    return next((code for code in (BAD_INPUT, NEGATIVE_VERDICT, ONLY_BOUNDS) if code in earned), DONE)


def say(kind: str, *lines: str) -> None:
    """A message that cannot be written does not cost the result, but it does make the exit code 2."""
    global _message_was_lost
    try:
        with surviving_closed_pipes():
            print(f"{kind}: " + "\n".join(map(printable, lines)), file=sys.stderr, flush=True)
    except OSError:
        _message_was_lost = True
        _discard(sys.stderr)


@contextmanager
def surviving_closed_pipes() -> Iterator[None]:
    earlier = signal.signal(signal.SIGPIPE, signal.SIG_IGN) if hasattr(signal, "SIGPIPE") else None
    try:
        yield
    finally:
        if earlier is not None:
            signal.signal(signal.SIGPIPE, earlier)


def handle_signals() -> None:
    # A closed pipe ends the run quietly; Typer would exit 1, which reads as a verdict.
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)


def _stop(number: int, _: object) -> NoReturn:
    """Unwind, which removes drafts and gives the terminal its cursor back."""
    if hasattr(signal, "SIGHUP"):  # a closing terminal sends it twice, and the second must not cut that short
        signal.signal(signal.SIGHUP, lambda *_: None)
    raise _Stopped(128 + number)


def stand_in_for_closed_streams() -> None:
    """Python leaves None for a closed stream, and would give its descriptor to the next file it opens."""
    if sys.stdout is None:
        sys.stdout = _unwritable(1)
    if sys.stderr is None:
        sys.stderr = _unwritable(2)


def _unwritable(descriptor: int) -> TextIO:
    _point_at_nothing(descriptor, os.O_RDONLY)
    return open(descriptor, "w", encoding="utf-8", errors="backslashreplace", closefd=False)


def _discard(stream: TextIO) -> None:
    """Python would try to flush it once more as it exits, and then exit 120."""
    _point_at_nothing(stream.fileno(), os.O_WRONLY)


def _point_at_nothing(descriptor: int, access: int) -> None:
    opened = os.open(os.devnull, access)
    if opened != descriptor:
        os.dup2(opened, descriptor)
        os.close(opened)


@contextmanager
def exits_on_faults() -> Iterator[None]:
    try:
        with _flushed():
            yield
    except _Stopped as stop:
        # An orderly exit would wait for threads and workers. Workers end when this process does.
        os._exit(stop.code)
    except DaggError as fault:
        say("error", *fault.lines())
        sys.exit(BAD_INPUT if _message_was_lost else code_of(fault))
    except MemoryError:
        say("error", "there is not enough memory", "  fix: split the input, or give it as CSV")
        sys.exit(BAD_INPUT)
    except OSError as error:
        reason = "it is not open for writing" if error.errno == errno.EBADF else error.strerror
        say("error", f"the output cannot be written: {reason}", "  fix: send it elsewhere, or pass -o FILE")
        _discard(sys.stdout)
        sys.exit(BAD_INPUT)
    except SystemExit:
        if _message_was_lost:
            sys.exit(BAD_INPUT)
        raise


@contextmanager
def _flushed() -> Iterator[None]:
    """Bring out a failed write while it can still be reported."""
    try:
        yield
    finally:
        if not isinstance(sys.exception(), _Stopped):  # a stalled reader must not hold up a signal
            sys.stdout.flush()
            sys.stderr.flush()
