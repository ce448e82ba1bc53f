"""Decoded text, read in whole lines, with a fault placed at its line."""

from collections.abc import Callable
from typing import IO

from dirichlet_cli.core.errors import InputError

_PIECE = 1 << 19


class Text:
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
