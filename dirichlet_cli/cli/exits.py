"""Messages on standard error, and the one place that maps faults to exit codes."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dirichlet_cli.errors import DaggError, UnreachableError
from dirichlet_cli.wording import printable

DONE, NEGATIVE_VERDICT, BAD_INPUT, ONLY_BOUNDS, INTERRUPTED = 0, 1, 2, 3, 130


def code_of(fault: DaggError) -> int:
    return NEGATIVE_VERDICT if isinstance(fault, UnreachableError) else BAD_INPUT


def gravest(codes: Iterable[int]) -> int:
    earned = set(codes)
    return next((code for code in (BAD_INPUT, NEGATIVE_VERDICT, ONLY_BOUNDS) if code in earned), DONE)


def say(kind: str, *lines: str) -> None:
    print(f"{kind}: " + "\n".join(map(printable, lines)), file=sys.stderr)


@contextmanager
def exits_on_faults() -> Iterator[None]:
    try:
        yield
    except DaggError as fault:
        say("error", *fault.lines())
        sys.exit(code_of(fault))
    except MemoryError:
        say("error", "there is not enough memory", "  fix: split the input, or give it as CSV")
        sys.exit(BAD_INPUT)
    except OSError as error:
        say("error", f"the output cannot be written: {error.strerror}")
        # Python would try to flush it once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
