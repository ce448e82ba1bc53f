"""The `dagg` command: it turns each job's options into flags, and starts the process."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from inspect import Parameter, Signature, signature
from numbers import Rational
from typing import Annotated

import typer
from pydantic.fields import FieldInfo

from dirichlet_cli.cli.shell import exits_on_faults, handle_signals, stand_in_for_closed_streams
from dirichlet_cli.core.job import Flag, Options
from dirichlet_cli.core.version import VERSION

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
        print(f"dagg {VERSION}")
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
        app.command(command)(_with_flags(getattr(import_module(f"dirichlet_cli.cli.{name}"), name)))
    return app


def _with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it: a parameter that is a model of options becomes a flag for each.

    A parameter `Annotated[dict, A, B]` gets the options of both models as they were given, unchecked.
    """
    own = signature(command).parameters
    models = {name: found for name, parameter in own.items() if (found := _models_in(parameter.annotation))}
    parameters: dict[str, tuple[bool, Parameter]] = {}
    for name, parameter in own.items():
        if name not in models:
            parameters[name] = False, parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for model in models.get(name, ()):
            for keyword, flag in model.flags().items():
                parameters.setdefault(
                    keyword, (flag.is_minor, _parameter(keyword, flag, model.model_fields[keyword]))
                )

    def run(**values: object) -> None:
        arguments = {name: values[name] for name in own if name not in models}
        for name, kinds in models.items():
            given = {key: values[key] for kind in kinds for key in kind.flags() if values[key] is not None}
            arguments[name] = kinds[0].of(**given) if len(kinds) == 1 else given
        command(**arguments)

    in_order = [parameter for _, parameter in sorted(parameters.values(), key=lambda each: each[0])]
    run.__doc__, run.__annotations__ = command.__doc__, {each.name: each.annotation for each in in_order}
    run.__signature__ = Signature(in_order)  # type: ignore[attr-defined]
    return run


def _models_in(annotation: object) -> list[type[Options]]:
    candidates = getattr(annotation, "__metadata__", [annotation])
    return [each for each in candidates if isinstance(each, type) and issubclass(each, Options)]


def _parameter(keyword: str, flag: Flag, field: FieldInfo) -> Parameter:
    """Typer gets no default but None, so that the model can tell what was given."""
    default: object
    kind, default = flag.kind | None, None
    if field.annotation is bool:
        kind, default = bool, False
    elif field.is_required():
        kind, default = flag.kind, Parameter.empty
    text = flag.help + (f" By default {shown}." if (shown := _shown(field)) else "")
    option = typer.Option(*flag.names, metavar=flag.metavar, help=text, readable=False, case_sensitive=False)
    return Parameter(keyword, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


def _shown(field: FieldInfo) -> str:
    """An option's default, as it would be typed."""
    default = field.default
    if field.is_required() or default is None or isinstance(default, bool | frozenset | dict):
        return ""
    if type(default) is tuple:
        return ("-" if field.annotation == tuple[int, int] else ",").join(map(str, default))
    is_fraction = isinstance(default, Rational) and default.denominator != 1
    return f"{float(default):g}" if is_fraction else str(default)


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
