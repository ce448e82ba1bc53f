from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dirichlet_cli.cli import forecast_options as common
from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.options import Format
from dirichlet_cli.cli.progress import progress_bar
from dirichlet_cli.cli.shell import say
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.forecasts.engine.settings import WORLDS
from dirichlet_cli.output.destination import Output, refuse_sharing
from dirichlet_cli.society.jobs import simulate as job
from dirichlet_cli.society.results.reports import societies_csv, societies_json

if TYPE_CHECKING:
    from dirichlet_cli.forecasts.engine.worlds import Sample


def simulate(
    outcomes: Annotated[
        str | None,
        Option(
            "--outcomes",
            metavar="K",
            help="How many outcomes, or a society's labels; by default 3, and 2 in a world.",
        ),
    ] = None,
    types: Annotated[
        int | None, Option("--types", metavar="N", help="How many types, of one agent each; by default 10.")
    ] = None,
    observations: Annotated[
        str | None,
        Option(
            "--observations", metavar="N", help="The draws that each agent sees; by default the range 1-100."
        ),
    ] = None,
    prior: Annotated[
        str | None,
        Option("--prior", metavar="PRIOR", help="The prior of the agents and the draws; by default 1."),
    ] = None,
    rounded_to: Annotated[
        int | None, Option("--rounded-to", metavar="N", help="Write p and b rounded to N places.")
    ] = None,
    world: Annotated[
        str | None, Option("--world", metavar="NAME", help=f"Write a forecast history: {', '.join(WORLDS)}.")
    ] = None,
    questions: Annotated[
        int | None, Option("--questions", metavar="T", help="Its length; by default 1000.")
    ] = None,
    forecasters: Annotated[
        int | None, Option("--forecasters", metavar="N", help="The size of its panel.")
    ] = None,
    signals: common.Signals = None,
    missing: common.Missing = None,
    gamma: common.Gamma = None,
    truth: Annotated[
        Path | None,
        Option("--truth", metavar="FILE", readable=False, help="Where its truths go; beside -o by default."),
    ] = None,
    best: Annotated[
        Path | None,
        Option("--best", metavar="FILE", readable=False, help="Write its best possible aggregates too."),
    ] = None,
    seed: shared.Seed = 0,
    output_format: shared.DataFormat = None,
    output_file: shared.OutputFile = None,
) -> None:
    """Write a society of honest agents, or a forecast history.

    A society is drawn from the Dirichlet model. A history is drawn from the world that --world
    names, and is always CSV.

    \b
    Examples:
      dagg simulate --outcomes rain,sun --types 3 --observations 20 --format csv
      dagg simulate --types 500 --rounded-to 6 --seed 7 | dagg aggregate
      dagg simulate --world correlated --questions 500 -o past.csv --truth past.truth.csv
    """
    shape = {"signals": signals, "missing": missing, "gamma": gamma}
    if world is None:
        _refuse(
            "a society",
            shape | {"questions": questions, "forecasters": forecasters, "truth": truth, "best": best},
        )
        output = Output.of(output_format and Format(output_format), output_file, default=Format.JSON)
        with progress_bar() as progress:
            society = job.simulate(
                outcomes=outcomes,
                types=10 if types is None else types,
                observations=observations or "1-100",
                prior=prior,
                rounded_to=rounded_to,
                seed=seed,
                progress=progress,
            )
            output.write(json=societies_json([society]), csv=societies_csv([society]))
        return
    from dirichlet_cli.forecasts.jobs import worlds

    _refuse(
        "a history", {"types": types, "observations": observations, "prior": prior, "rounded-to": rounded_to}
    )
    output = Output.of(output_format and Format(output_format), output_file, default=Format.CSV)
    if output.format is not Format.CSV:
        raise InputError("a history is written as CSV", "end -o in .csv, or leave --format out")
    length = 1000 if questions is None else questions
    truth = truth or _beside(output)
    refuse_sharing(output, {"--truth": truth, "--best": best})
    outputs = [output, *(Output.of(Format.CSV, path) if path else None for path in (truth, best))]
    files = [each if each and not each.is_stream else None for each in outputs]
    streams = [each if each and each.is_stream else None for each in outputs]
    # A history may not fit in memory. So that files come first, it is drawn again, from the same seed.
    for group in filter(any, (files, streams)):
        with progress_bar() as progress:
            samples = worlds.simulate(world, length, forecasters, seed, progress, outcomes=outcomes, **shape)
            _write_history(samples, length, group)


def _refuse(kind: str, options: Mapping[str, object]) -> None:
    if flags := [name for name, given in options.items() if given is not None]:
        raise InputError(
            f"it does not apply to {kind}",
            "--world chooses a history, and no --world a society",
            place=f"--{flags[0]}",
        )


def _beside(output: Output) -> Path | None:
    if output.path is None or output.is_stream:
        say("note", "the truths are not written: pass --truth FILE for them")
        return None
    truth = output.path.with_suffix(".truth.csv")
    if truth.exists():
        raise InputError(f"{truth} exists, and the truths would replace it", "name their file with --truth")
    say("note", f"the truths go to {truth}")
    return truth


def _write_history(samples: Iterable["Sample"], length: int, outputs: Iterable[Output | None]) -> None:
    """The outputs are those of the forecasts, the truths and the best aggregates."""
    from dirichlet_cli.forecasts.results.simulated import csv_text, tables_of

    with ExitStack() as stack:
        streams = [stack.enter_context(each.stream()) if each else None for each in outputs]
        for batch, tables in enumerate(tables_of(samples, length)):
            for stream, columns in zip(streams, tables, strict=True):
                if stream:
                    stream.write(csv_text(columns, with_header=not batch))
