"""Where a command's result goes, in which format, and what it must not replace."""

import io
import os
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO, Annotated, Any, Literal

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Flag, Options
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.description import Description
from dirichlet_cli.output.files import check_writable, descriptor_of, is_stream, is_terminal, whole_file

_STANDARD_OUTPUT = Path("-")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    HTML = "html"


_EXTENSIONS = {
    ".json": Format.JSON,
    ".jsonl": Format.JSON,
    ".ndjson": Format.JSON,
    ".csv": Format.CSV,
    ".xlsx": Format.XLSX,
    ".html": Format.HTML,
    ".htm": Format.HTML,
}
"""Beside .txt, which stands for the command's own default."""


class OutputOptions(Options):
    format: Annotated[
        Format | None,
        Flag("By default a table, or what the extension of -o says.", kind=Format, is_minor=True),
    ] = None
    output: Annotated[
        Path | None,
        Flag("Write to this file, whole or not at all.", "FILE", Path, ("--output", "-o"), is_minor=True),
    ] = None
    timing: Annotated[bool, Flag("Add the seconds of each phase to JSON output.", is_minor=True)] = False


class PlotOptions(OutputOptions):
    plot: Annotated[
        Path | None, Flag("Draw the result, as .png or .svg. Needs the plot extra.", "FILE", Path)
    ] = None


class PanelOptions(PlotOptions):
    anonymous: Annotated[bool, Flag("Hide the names in an HTML report, for feedback to the panel.")] = False


class DataOptions(OutputOptions):
    """For results that dagg reads back, and that have no page."""

    unused = ("timing",)
    format: Annotated[
        Format | None,
        Flag(
            "By default JSON, or what the extension of -o says.",
            kind=Literal["json", "csv", "xlsx"],
            is_minor=True,
        ),
    ] = None


@dataclass(frozen=True)
class Destination:
    format: Format
    path: Path | None
    with_timing: bool = False
    plot: Path | None = None

    @classmethod
    def of(
        cls, options: OutputOptions, inputs: Sequence[object] = (), default: Format = Format.TABLE
    ) -> "Destination":
        """It refuses now what would fail, or replace one of the inputs, once the work is done."""
        path = None if options.output == _STANDARD_OUTPUT else options.output
        if path is not None:
            _check_destination(path, inputs)
        plot = options.plot if isinstance(options, PlotOptions) else None
        destination = cls(options.format or _format_of(path, default), path, options.timing, plot)
        if destination.format is Format.HTML and isinstance(options, DataOptions):
            raise InputError("this command writes data, which has no HTML page", "use .json, .csv or .xlsx")
        if destination.format is Format.XLSX and destination.is_terminal:
            raise InputError("a workbook cannot be shown on a terminal", "pass -o FILE.xlsx")
        if plot is not None:
            from dirichlet_cli.output.figures import format_of

            format_of(plot)
            _check_destination(plot, inputs)
            refuse_sharing(destination, {"--plot": plot})
        return destination

    @classmethod
    def fixed(cls, form: Format, path: Path | None, inputs: Sequence[object] = ()) -> "Destination":
        """For a result that has only one format."""
        return cls.of(OutputOptions.of(format=form, output=path), inputs)

    @classmethod
    def of_table(cls, path: Path | None, inputs: Sequence[object] = ()) -> "Destination":
        """For a table beside the result: a workbook if its name says so, and else CSV."""
        is_workbook = path is not None and _EXTENSIONS.get(path.suffix.lower()) is Format.XLSX
        return cls.fixed(Format.XLSX if is_workbook else Format.CSV, path, inputs)

    @property
    def is_stream(self) -> bool:
        return self.path is None or is_stream(self.path)

    @property
    def is_standard(self) -> bool:
        return self.path is None or descriptor_of(self.path) == 1

    @property
    def is_terminal(self) -> bool:
        return sys.stdout.isatty() if self.path is None else is_terminal(self.path)

    @property
    def shows_page(self) -> bool:
        return self.format in (Format.TABLE, Format.HTML)

    def write(self, description: Description[Any]) -> None:
        with self.opened() as stream:
            write(description, self.format, stream, self.with_timing)

    @contextmanager
    def opened(self) -> Iterator[IO[Any]]:
        """For bytes if the format is a workbook, and else for text."""
        is_binary = self.format is Format.XLSX
        if self.path is not None:
            with whole_file(self.path, "wb" if is_binary else "w") as stream:
                yield stream
            return
        if self.format is not Format.TABLE and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout.buffer if is_binary else sys.stdout
        sys.stdout.flush()


def write(description: Description[Any], form: Format, stream: IO[Any], with_timing: bool = False) -> None:
    """Each writer is loaded by the run that needs it."""
    match form:
        case Format.TABLE:
            from dirichlet_cli.output.terminal import write_page

            write_page(description, stream)
        case Format.JSON:
            from dirichlet_cli.output.json import write_json

            write_json(description, stream, with_timing)
        case Format.CSV:
            from dirichlet_cli.output.csv import write_csv

            write_csv(description.rows(), stream)
        case Format.XLSX:
            from dirichlet_cli.output.workbook import write_workbook

            write_workbook(description.rows(), stream)
        case Format.HTML:
            from dirichlet_cli.output.html import write_html

            write_html(description.report(), stream)


def _format_of(path: Path | None, default: Format) -> Format:
    if path is None or path.suffix.lower() in ("", ".txt"):
        return default
    if path.suffix.lower() not in _EXTENSIONS:
        raise InputError(
            f"the extension of {printable(path.name)} names no format",
            "use .json, .csv, .xlsx, .html or .txt, or pass --format",
        )
    return _EXTENSIONS[path.suffix.lower()]


def _check_destination(path: Path, inputs: Sequence[object]) -> None:
    check_writable(path)
    if path.is_file() and any(_is_read_from(each, path) for each in inputs if isinstance(each, str | Path)):
        raise InputError(
            f"{printable(str(path))} is also an input, and would be lost", "write to another file"
        )


def _is_read_from(given: str | Path, path: Path) -> bool:
    try:
        if str(given) == "-":
            return os.path.samestat(os.fstat(0), path.stat())
        # Of a hub, the files two or three levels down are read.
        return path.samefile(given) or any(
            folder.name in ("model-output", "target-data") and folder.is_relative_to(Path(given).resolve())
            for folder in path.resolve().parents
        )
    except OSError:
        return False


def refuse_sharing(output: Destination, others: Mapping[str, Path | None]) -> None:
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
