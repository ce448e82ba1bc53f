"""A file, standard input or bytes, as text that can be read from its start as often as needed."""

import errno
import io
import os
import stat
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import listed, printable, quoted

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
LARGE = 1 << 17
"""From this many bytes on, reading in bulk repays the import of numpy."""

_PIECE = 1 << 19
_EXPORT = "export it as CSV (UTF-8)"
_GZIP = b"\x1f\x8b"
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WIDE_TEXT = ("it is UTF-16 or UTF-32 text", "pass --encoding utf-16 (or utf-32), or save it as UTF-8")
_NOT_UTF8 = {
    _ZIP: ("it is a spreadsheet workbook or a zip archive", _EXPORT),
    _OLD_OFFICE: ("it is an Excel workbook", _EXPORT),
    _GZIP: ("it is compressed twice", "pipe it through zcat"),
    b"PAR1": ("it is a Parquet file", _EXPORT),
    b"\xff\xfe": _WIDE_TEXT,
    b"\xfe\xff": _WIDE_TEXT,
}


class Places:
    """Where a line of the text, or one of its cells, stands in the user's own file."""

    def of(self, line: int, column: int | None = None) -> str:
        """Lines count from 1, and columns from 0. A message names the column in words anyway."""
        return f"line {line}"

    def of_lines(self, lines: Iterable[int]) -> str:
        return f"line {listed(map(str, lines))}"


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open_bytes: Callable[[], IO[bytes]]
    encoding: str | None = None
    places: Places = field(default_factory=Places)
    decimals: frozenset[str] = frozenset()
    """Texts such as 1.125 that came from number cells, so that their point cannot separate thousands."""

    @classmethod
    def of_bytes(cls, name: str, data: bytes, encoding: str | None = None) -> "Source":
        return cls(name, len(data), lambda: io.BytesIO(data), encoding)

    @classmethod
    def rewritten(cls, name: str, data: bytes, places: Places, decimals: Iterable[str] = ()) -> "Source":
        """CSV text that dagg has made of a table."""
        return cls(name, len(data), partial(io.BytesIO, data), "utf-8", places, frozenset(decimals))

    @property
    def is_large(self) -> bool:
        return self.size >= LARGE

    @property
    def is_typed(self) -> bool:
        """Whether it is Parquet or Arrow."""
        return self._start.startswith((b"PAR1", b"ARROW1\0\0"))

    @property
    def is_workbook(self) -> bool:
        return self._start.startswith((_ZIP, _OLD_OFFICE))

    @property
    def _start(self) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(8)

    @contextmanager
    def text(self) -> Iterator["Decoded"]:
        if self.encoding is None:
            _require_utf8(self._start)
        with self.open_bytes() as stream:
            try:
                decoded = io.TextIOWrapper(stream, self.encoding or "utf-8-sig", "surrogateescape")
            except LookupError:
                raise InputError(
                    f"{quoted(str(self.encoding))} is not an encoding", "try cp1252 or utf-16"
                ) from None
            with decoded:
                yield Decoded(decoded, self.encoding or "UTF-8")

    def starts_like_json(self) -> bool:
        if self.is_workbook or self.is_typed or type(self.places) is not Places:
            return False
        with self.text() as text:
            while chunk := text.start(4096):
                if chunk := chunk.lstrip():
                    # A table's title may start with a bracket too, but hardly with one of these after it.
                    return chunk[0] == "{" or (chunk[0] == "[" and chunk[1:].lstrip()[:1] in '{["]')
        raise InputError("it is empty", "give a society as JSON or CSV")


def _require_utf8(start: bytes) -> None:
    for signature, (problem, remedy) in _NOT_UTF8.items():
        if start.startswith(signature):
            raise InputError(problem, remedy)
    if b"\0" in start[:4]:
        raise InputError("it is binary, or UTF-16 or UTF-32 text", _WIDE_TEXT[1])


@contextmanager
def open_source(path: FilePath | Source, encoding: str | None = None) -> Iterator[Source]:
    if isinstance(path, Source):
        yield path
        return
    with ExitStack() as stack:
        try:
            if os.fspath(path) != STANDARD_INPUT:
                stream: IO[bytes] = stack.enter_context(Path(path).open("rb"))
            elif sys.stdin is None:
                raise OSError(errno.EBADF, "it is closed")
            else:
                stream = sys.stdin.buffer
            source = _rereadable(name_of(path), stream, encoding, stack)
            yield _decompressed(source, stack) if source._start.startswith(_GZIP) else source
        except OSError as error:
            raise InputError(
                f"cannot be read: {error.strerror}", "check the path and its permissions"
            ) from None


def name_of(path: FilePath | Source) -> str:
    if isinstance(path, Source):
        return path.name
    return "standard input" if os.fspath(path) == STANDARD_INPUT else printable(os.fspath(path))


def _rereadable(name: str, stream: IO[bytes], encoding: str | None, stack: ExitStack) -> Source:
    start = stream.read(LARGE)
    if len(start) < LARGE:
        return Source.of_bytes(name, start, encoding)
    if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode) or stream.tell() != len(start):
        stream = stack.enter_context(_temporary_copy(chain([start], iter(partial(stream.read, _PIECE), b""))))
    return _on_disk(name, stream, encoding)


def _on_disk(name: str, stream: IO[bytes], encoding: str | None) -> Source:
    lock = threading.Lock()
    return Source(
        name,
        os.fstat(stream.fileno()).st_size,
        lambda: io.BufferedReader(_Cursor(stream, lock), 1 << 20),
        encoding,
    )


def _decompressed(source: Source, stack: ExitStack) -> Source:
    pieces = _gunzipped(source)
    start = next(pieces, b"")
    if len(start) < LARGE:
        return Source.of_bytes(source.name, b"".join([start, *pieces]), source.encoding)
    return _on_disk(
        source.name, stack.enter_context(_temporary_copy(chain([start], pieces))), source.encoding
    )


def _gunzipped(source: Source) -> Iterator[bytes]:
    import gzip
    import zlib

    size = 0
    try:
        with source.open_bytes() as packed, gzip.open(packed) as stream:
            while piece := stream.read(_PIECE):
                check_expansion(source.size, size := size + len(piece))
                yield piece
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("it is a damaged or incomplete gzip file", "copy or compress it again") from None


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(limits.EXPANSION_FROM, limits.EXPANSION * packed):
        raise InputError(
            f"it unpacks to more than the limit of {limits.EXPANSION} times its size",
            "if that is right, give the table as plain CSV",
        )


def _temporary_copy(pieces: Iterable[bytes]) -> IO[bytes]:
    import tempfile

    copy = None
    try:
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        copy.writelines(pieces)
        copy.flush()
    except (OSError, InputError) as error:
        if copy is not None:
            with suppress(OSError):  # closing tries the same write again
                copy.close()
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"the temporary folder cannot hold a copy of it: {error.strerror}",
            "free some space there, set TMPDIR to another folder, or give a file in place of the pipe",
        ) from None
    return copy


class _Cursor(io.RawIOBase):
    """A position of its own in a shared stream, so that one reader cannot move another."""

    def __init__(self, stream: IO[bytes], lock: AbstractContextManager[object]) -> None:
        self._stream, self._lock, self._position = stream, lock, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._lock:
            self._stream.seek(self._position)
            count: int = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        self._position += count
        return count


class Decoded:
    """Whole lines that end in "\\n", whatever ended them in the file."""

    def __init__(self, stream: IO[str], encoding: str) -> None:
        self._stream, self._encoding = stream, encoding
        self._ahead, self._used = b"", 0

    def start(self, size: int) -> str:
        return self._read(lambda: self._stream.read(size))

    def lines(self, size: int, first_line: int) -> str:
        """At least `size` characters and on to the end of a line; all that is left if size is -1."""
        return self._checked(
            self._read(lambda: self._stream.read(size) + self._stream.readline()), first_line
        )

    def append_line(self, data: bytearray, line: int) -> bool:
        """As UTF-8, and piece by piece, so that a long line is in memory only once. False at the end."""
        while not (end := self._ahead.find(b"\n", self._used) + 1):
            if not self._append_piece(data, line):
                return bool(data)
        data += self._ahead[self._used : end]
        self._used = end
        return True

    def append_rest(self, data: bytearray, line: int) -> None:
        while self._append_piece(data, line := line + self._ahead.count(b"\n", self._used)):
            pass

    def _append_piece(self, data: bytearray, line: int) -> bool:
        data += self._ahead[self._used :]
        self._ahead, self._used = self._checked(self.start(_PIECE), line).encode(), 0
        return bool(self._ahead)

    def _checked(self, text: str, first_line: int) -> str:
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError as error:
                line = first_line + text.count("\n", 0, error.start)
                raise self._undecodable().at(f"line {line}") from None
        return text

    def _read(self, read: Callable[[], str]) -> str:
        try:
            return read()
        except UnicodeError:
            raise self._undecodable() from None

    def _undecodable(self) -> InputError:
        return InputError(
            f"the text is not in the encoding {self._encoding}",
            "save the file as UTF-8, or name its encoding, as in --encoding cp1252",
        )
