"""Where a command's result goes, in which format, and what it must not replace."""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dirichlet_cli.cli.options import Format
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Input
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.files import check_writable, descriptor_of, is_stream, whole_file
from dirichlet_cli.tables.source import STANDARD_INPUT

_STANDARD_OUTPUT = Path("-")
_EXTENSIONS = {
    ".json": Format.JSON,
    ".jsonl": Format.JSON,
    ".ndjson": Format.JSON,
    ".csv": Format.CSV,
    ".txt": Format.TABLE,
}


@dataclass(frozen=True)
class Output:
    format: Format
    path: Path | None

    @classmethod
    def of(
        cls,
        chosen: Format | None,
        path: Path | None,
        read: Iterable[Input | None] = (),
        default: Format = Format.TABLE,
    ) -> "Output":
        if path is None or path == _STANDARD_OUTPUT:
            return cls(chosen or default, None)
        _check_destination(path, read)
        chosen = chosen or (_EXTENSIONS.get(path.suffix.lower()) if path.suffix else default)
        if chosen is None:
            raise InputError(
                f"the extension of {printable(path.name)} names no format",
                "use .json, .csv or .txt, or pass --format",
            )
        return cls(chosen, path)

    @property
    def is_stream(self) -> bool:
        """A stream's reader may leave early, which ends the run. So commands write their files first."""
        return self.path is None or is_stream(self.path)

    @property
    def is_standard(self) -> bool:
        return self.path is None or descriptor_of(self.path) == 1

    @contextmanager
    def stream(self) -> Iterator[IO[str]]:
        if self.path is not None:
            with whole_file(self.path) as stream:
                yield stream
            return
        if self.format is not Format.TABLE and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout
        sys.stdout.flush()

    def write(
        self, *, json: Iterable[str], csv: Iterable[str], table: Callable[[IO[str]], None] | None = None
    ) -> None:
        """Write one of the three. They are lazy, so the other two cost nothing."""
        with self.stream() as stream:
            if self.format is Format.TABLE and table:
                table(stream)
            else:
                stream.writelines(csv if self.format is Format.CSV else json)


def _check_destination(path: Path, read: Iterable[Input | None]) -> None:
    """Refuse before the work is done, not after."""
    check_writable(path)
    if path.is_file() and any(_is_read_from(each, path) for each in read if isinstance(each, str | Path)):
        raise InputError(
            f"{printable(str(path))} is also an input, and would be lost", "write to another file"
        )


def _is_read_from(given: str | Path, path: Path) -> bool:
    try:
        if str(given) == STANDARD_INPUT:
            return os.path.samestat(os.fstat(0), path.stat())
        # Of a hub, the files two or three levels down are read.
        return path.samefile(given) or any(
            folder.name in ("model-output", "target-data") and folder.is_relative_to(Path(given).resolve())
            for folder in path.resolve().parents
        )
    except OSError:
        return False


def refuse_sharing(output: Output, others: Mapping[str, Path | None]) -> None:
    """Two results in one file would replace each other, and in one stream they would be mixed."""
    first = {_identity(output.path or _STANDARD_OUTPUT): "-o" if output.path else "standard output"}
    for flag, path in others.items():
        if path is None or path == Path(os.devnull):
            continue
        earlier = first.setdefault(_identity(path), flag)
        if earlier != flag:
            raise InputError(f"{earlier} and {flag} name the same file", "give each its own")


def _identity(path: Path) -> object:
    """What all the names of one file, or of one stream, have in common."""
    descriptor = None
    with suppress(OSError):  # it is new, or its own check will say what is wrong
        descriptor = 1 if path == _STANDARD_OUTPUT else descriptor_of(path)
        status = path.stat() if descriptor is None else os.fstat(descriptor)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path)) if descriptor is None else descriptor


def check_plot(path: Path, read: Iterable[Input | None]) -> None:
    from dirichlet_cli.output.figures import format_of

    format_of(path)
    _check_destination(path, read)
