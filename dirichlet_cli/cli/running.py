"""What every command does around its job: finding its input, reporting, writing and exiting."""

import io
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NoReturn, TypeVar

import typer

from dirichlet_cli.cli.exits import ONLY_BOUNDS, code_of, gravest, say
from dirichlet_cli.cli.options import Format
from dirichlet_cli.display.progress import progress_bar
from dirichlet_cli.errors import InputError
from dirichlet_cli.files.output import json_line, whole_file
from dirichlet_cli.files.source import STANDARD_INPUT
from dirichlet_cli.pipeline.jobs import Input, Job, Progress, Run
from dirichlet_cli.pipeline.workers import Workers
from dirichlet_cli.society.results import Summary
from dirichlet_cli.wording import counted, printable

_Result = TypeVar("_Result")

_EXTENSIONS = {
    ".json": Format.JSON,
    ".jsonl": Format.JSON,
    ".ndjson": Format.JSON,
    ".csv": Format.CSV,
    ".txt": Format.TABLE,
}
_MOST_MESSAGES = 20


def inputs(files: Iterable[Path | None] | None, beside: Iterable[Path | None] = ()) -> list[str]:
    """The main inputs. `beside` are the files that options name."""
    paths = [str(file) for file in files or () if file is not None]
    if not paths and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("no input was given", "name a file, or pipe one in; -h shows examples")
    paths = paths or [STANDARD_INPUT]
    if [*paths, *map(str, beside)].count(STANDARD_INPUT) > 1:
        raise InputError("standard input can be read only once", "give - once")
    return paths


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
        if path is None or str(path) == "-":
            return cls(chosen or default, None)
        refuse_overwriting(path, read)
        chosen = chosen or (_EXTENSIONS.get(path.suffix.lower()) if path.suffix else default)
        if chosen is None:
            raise InputError(
                f"the extension of {printable(path.name)} names no format",
                "use .json, .csv or .txt, or pass --format",
            )
        return cls(chosen, path)

    @contextmanager
    def stream(self) -> Iterator[IO[str]]:
        if self.path is not None:
            with whole_file(self.path) as stream:
                yield stream
            return
        if self.format is not Format.TABLE and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout

    def write(
        self, *, json: Iterable[str], csv: Iterable[str], table: Callable[[IO[str]], None] | None = None
    ) -> None:
        """Write one of the three. They are lazy, so the other two cost nothing."""
        with self.stream() as stream:
            if self.format is Format.TABLE and table:
                table(stream)
            else:
                stream.writelines(csv if self.format is Format.CSV else json)


def refuse_overwriting(path: Path, read: Iterable[Input | None]) -> None:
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


def refuse_sharing(outputs: Mapping[str, Path | None]) -> None:
    first: dict[Path, str] = {}
    for flag, path in outputs.items():
        if path and first.setdefault(path.resolve(), flag) != flag:
            raise InputError(f"{first[path.resolve()]} and {flag} name the same file", "give each its own")


def check_plot(path: Path, read: Iterable[Input | None]) -> None:
    """Refuse before the work is done, not after."""
    from dirichlet_cli.display.figures import format_of

    format_of(path)
    refuse_overwriting(path, read)


def run_each(given: Sequence[Input], job: Job[_Result], *, says_faults: bool = True) -> list[Run[_Result]]:
    """Run the job on each input. A bad one does not stop the others."""
    return run_all(lambda progress: Workers().run(job, given, None, progress), says_faults=says_faults)


def run_all(
    job: Callable[[Progress], Iterable[Run[_Result]]], *, says_faults: bool = True
) -> list[Run[_Result]]:
    with progress_bar() as progress, _surviving_lost_peers():
        runs = list(job(progress))
    for run in runs:
        say_notes(run)
        if says_faults:
            _say_some("error", [fault.lines() for fault in run.faults])
    return runs


@contextmanager
def _surviving_lost_peers() -> Iterator[None]:
    """A worker that dies breaks a pipe too, and that must not end the run as a closed output does."""
    earlier = signal.signal(signal.SIGPIPE, signal.SIG_IGN) if hasattr(signal, "SIGPIPE") else None
    try:
        yield
    finally:
        if earlier is not None:
            signal.signal(signal.SIGPIPE, earlier)


def say_notes(run: Run[Any]) -> None:
    _say_some("note", [[note] for note in run.notes])


def _say_some(kind: str, messages: list[list[str]]) -> None:
    for lines in messages[:_MOST_MESSAGES]:
        say(kind, *lines)
    if len(messages) > _MOST_MESSAGES:
        say(
            kind,
            f"and {len(messages) - _MOST_MESSAGES:,} more"
            + "; `dagg check` lists every fault" * (kind == "error"),
        )


def timing_keys(run: Run[Any], wanted: bool) -> dict[str, Any]:
    return (
        {"timing": {phase: round(time, 6) for phase, time in run.stopwatch.seconds.items()}} if wanted else {}
    )


def timed(line: dict[str, Any], run: Run[Any], with_timing: bool) -> str:
    """One line of JSON."""
    return json_line(line | timing_keys(run, with_timing) if with_timing else line)


def finish(
    runs: Iterable[Run[Any]], summaries: Sequence[Summary] = (), codes: Iterable[int] = ()
) -> NoReturn:
    """Say what was done to the input, and exit with the gravest code that was earned."""
    skipped, capped, unpinned = (
        sum(getattr(each, name) for each in summaries) for name in ("skipped", "capped", "unpinned")
    )
    if skipped:
        say("note", f"left out {counted(skipped, 'unreachable type')}; `dagg check` lists them")
    if any(each.skipped == each.types for each in summaries):
        say("note", "every type of a society was left out, so its q is only the prior's")
    if capped:
        say("note", f"capped the counts of {counted(capped, 'type')}")
    if unpinned:
        say(
            "note",
            f"only bounds can be given: the digits of {counted(unpinned, 'report')} do not pin the counts",
            "  fix: send more digits or fractions; if these are good to more places, pass --rounded-to N",
        )
    faults = (code_of(fault) for run in runs for fault in run.faults)
    raise typer.Exit(gravest([*faults, *codes, *[ONLY_BOUNDS] * bool(unpinned)]))
