"""A command's dealings with its shell: its inputs, its messages, signals and the exit code."""

import errno
import os
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NoReturn, TextIO

from dirichlet_cli.core.errors import DaggError, InputError, UnreachableError
from dirichlet_cli.core.job import Progress, Run, no_progress
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.description import Description
from dirichlet_cli.output.destination import Destination
from dirichlet_cli.tables.source import STANDARD_INPUT

DONE, NEGATIVE_VERDICT, BAD_INPUT, ONLY_BOUNDS = 0, 1, 2, 3

_MOST_MESSAGES = 20
_message_was_lost = False


class _Stopped(SystemExit):
    """A signal asked the run to end."""

    code: int


def inputs(files: Iterable[Path | None], beside: Iterable[Path | None] = ()) -> list[str]:
    """The main inputs. `beside` are the files that options name."""
    paths = [str(file) for file in files if file is not None]
    if not paths and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("no input was given", "name a file, or pipe one in; -h shows examples")
    paths = paths or [STANDARD_INPUT]
    if [*paths, *map(str, beside)].count(STANDARD_INPUT) > 1:
        raise InputError("standard input can be read only once", "give - once")
    return paths


@contextmanager
def working(while_writing: bool = False) -> Iterator[Progress]:
    """Around a job. At a terminal, a long one gets a progress bar."""
    with ExitStack() as stack:
        if not while_writing:
            # A worker that dies breaks a pipe too, and that must not end the run as a closed output does.
            stack.enter_context(_surviving_closed_pipes())
        if sys.stderr.isatty():
            from dirichlet_cli.cli.progress import progress_bar

            yield stack.enter_context(progress_bar())
        else:
            yield no_progress


def deliver(
    description: Description[Any],
    destination: Destination,
    beside: Sequence[tuple[Description[Any], Destination]] = (),
    says_faults: bool = True,
) -> NoReturn:
    """Say the messages, write the results, and exit with the gravest code that was earned."""
    runs = description.runs
    say_messages(runs, says_faults)
    if description.results:
        if destination.plot:
            description.plot(destination.plot)
        # A stream's reader may leave early, which ends the run. So files come first.
        for own, where in sorted([(description, destination), *beside], key=lambda each: each[1].is_stream):
            where.write(own)
    codes = {_code_of(fault) for run in runs for fault in run.faults}
    codes |= {NEGATIVE_VERDICT for run in runs if run.has_negative_verdict}
    codes |= {ONLY_BOUNDS for run in runs if run.has_only_bounds}
    sys.exit(next((code for code in (BAD_INPUT, NEGATIVE_VERDICT, ONLY_BOUNDS) if code in codes), DONE))


def _code_of(fault: DaggError) -> int:
    return NEGATIVE_VERDICT if isinstance(fault, UnreachableError) else BAD_INPUT


def say_messages(runs: Iterable[Run[Any]], says_faults: bool = True) -> None:
    for run in runs:
        _say_some("note", [[note] for note in run.notes])
        if says_faults:
            _say_some("error", [fault.lines() for fault in run.faults])


def _say_some(kind: str, messages: Sequence[list[str]]) -> None:
    for lines in messages[:_MOST_MESSAGES]:
        say(kind, *lines)
    if len(messages) > _MOST_MESSAGES:
        say(kind, f"and {len(messages) - _MOST_MESSAGES:,} more")


def say(kind: str, *lines: str) -> None:
    """A message that cannot be written does not cost the result, but it does make the exit code 2."""
    global _message_was_lost
    try:
        with _surviving_closed_pipes():
            print(f"{kind}: " + "\n".join(map(printable, lines)), file=sys.stderr, flush=True)
    except OSError:
        _message_was_lost = True
        _discard(sys.stderr)


@contextmanager
def _surviving_closed_pipes() -> Iterator[None]:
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
        sys.exit(BAD_INPUT if _message_was_lost else _code_of(fault))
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
