"""Writing a file whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import printable

_MOST_LINKS = 40


@contextmanager
def whole_file(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """A stream that takes the file's place only once it is complete. Pipes and devices get it as it comes."""
    encoding = None if "b" in mode else "utf-8"
    with _naming_in_faults(path):
        if is_stream(path):
            # Opening /dev/stdout anew would empty a log that the shell opened for appending.
            descriptor = descriptor_of(path)
            file = path if descriptor is None else os.dup(descriptor)
            with open(file, mode, encoding=encoding) as stream:  # noqa: PTH123
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}")
        try:
            with draft.open(mode.replace("w", "x"), encoding=encoding) as stream:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Raise now what `whole_file` is sure to raise once the work is done."""
    with _naming_in_faults(path):
        if not is_stream(path):
            folder = path.resolve().parent
            folder.stat()
            if not os.access(folder, os.W_OK):
                raise OSError(errno.EACCES, "its folder is read-only")
        elif stat.S_ISDIR(path.stat().st_mode):
            raise OSError(errno.EISDIR, "it is a folder")


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, none of which may be replaced."""
    with suppress(FileNotFoundError):
        return descriptor_of(path) is not None or not stat.S_ISREG(path.stat().st_mode)
    return False


def is_terminal(path: Path) -> bool:
    if (descriptor := descriptor_of(path)) is not None:
        return os.isatty(descriptor)
    if not path.is_char_device():
        return False
    with _naming_in_faults(path), path.open("wb") as device:
        return device.isatty()


def descriptor_of(path: Path) -> int | None:
    """The open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for."""
    # One link at a time, since the last leads on to the file that the descriptor has open.
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _naming_in_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "check the folder, its permissions and the free space"
        raise InputError(f"cannot be written: {error.strerror}", remedy, place=printable(str(path))) from None
