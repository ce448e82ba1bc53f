"""The `dagg` command."""

import gc
import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from dirichlet_cli import __version__
from dirichlet_cli.cli.shell import exits_on_faults, handle_signals, stand_in_for_closed_streams

COMMANDS = (
    "aggregate",
    "check",
    "recover",
    "report",
    "verify-truthful",
    "score",
    "pool",
    "learn",
    "backtest",
    "sample-size",
    "learning-curve",
    "simulate",
    "schema",
)
"""Each is the function of that name in the module of that name."""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dagg {__version__}")
        raise typer.Exit


def _dagg(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Turn many people's probability reports into one exact forecast.

    Each agent reports a distribution p and the chance b that two draws match. dagg recovers the
    counts behind each report, and pools them as if it had seen everyone's data. Where only p
    is known, it pools forecasts and learns an aggregator from history.

    \b
    Examples:
      dagg report --counts rain=7,sun=1 --prior 1 > radar.json
      dagg aggregate examples/weather.json
      dagg pool examples/panel.csv
    """


def build(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="dagg",
        callback=_dagg,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for command in commands:
        name = command.replace("-", "_")
        app.command(command)(getattr(import_module(f"dirichlet_cli.cli.{name}"), name))
    return app


def main() -> None:
    stand_in_for_closed_streams()
    handle_signals()
    # Idle BLAS threads spin on the cores that the screen needs, and a run makes few reference cycles.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000, 100, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Help and tables are in the terminal's encoding, which may lack a symbol.
        sys.stdout.reconfigure(errors="replace", write_through=False)
    with exits_on_faults():
        try:
            # Setting up a command takes time, so a run sets up only its own.
            build([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)(prog_name="dagg")
        finally:
            _leave_memory_to_the_system()


def _leave_memory_to_the_system() -> None:
    """Freeing a large result takes time. The exit in flight holds it, and a frozen cycle keeps that."""
    cycle: list[object] = [sys.exception()]
    cycle.append(cycle)
    gc.freeze()
