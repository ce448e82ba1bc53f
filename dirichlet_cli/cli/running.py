"""What every command does around its job: finding its input, reporting and exiting."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import typer

from dirichlet_cli.cli.progress import progress_bar
from dirichlet_cli.cli.shell import ONLY_BOUNDS, code_of, gravest, say, surviving_closed_pipes
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Input, Job, Progress, Run
from dirichlet_cli.core.wording import counted
from dirichlet_cli.core.workers import Workers
from dirichlet_cli.output.files import json_line
from dirichlet_cli.society.results.summary import Summary
from dirichlet_cli.tables.source import STANDARD_INPUT

_Result = TypeVar("_Result")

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


def run_each(given: Sequence[Input], job: Job[_Result], *, says_faults: bool = True) -> list[Run[_Result]]:
    """Run the job on each input. A bad one does not stop the others."""
    return run_all(lambda progress: Workers().run(job, given, None, progress), says_faults=says_faults)


def run_all(
    job: Callable[[Progress], Iterable[Run[_Result]]], *, says_faults: bool = True
) -> list[Run[_Result]]:
    # A worker that dies breaks a pipe too, and that must not end the run as a closed output does.
    with progress_bar() as progress, surviving_closed_pipes():
        runs = list(job(progress))
    for run in runs:
        say_notes(run)
        if says_faults:
            _say_some("error", [fault.lines() for fault in run.faults])
    return runs


def say_notes(run: Run[Any]) -> None:
    _say_some("note", [[note] for note in run.notes])


def _say_some(kind: str, messages: list[list[str]]) -> None:
    for lines in messages[:_MOST_MESSAGES]:
        say(kind, *lines)
    if len(messages) > _MOST_MESSAGES:
        say(kind, f"and {len(messages) - _MOST_MESSAGES:,} more")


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
    skipped, capped = sum(each.skipped for each in summaries), sum(each.capped for each in summaries)
    unpinned = sum(len(each.unpinned) for each in summaries)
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
            "  fix: send more digits or fractions; if the decimals are exact, pass --exact; "
            "if they are good to more places, --rounded-to N",
        )
    faults = (code_of(fault) for run in runs for fault in run.faults)
    raise typer.Exit(gravest([*faults, *codes, *[ONLY_BOUNDS] * bool(unpinned)]))
