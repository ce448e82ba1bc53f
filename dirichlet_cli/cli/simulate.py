from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Option

from dirichlet_cli.cli.shell import say, working
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.forecasts.options import HistoryOptions
from dirichlet_cli.output.destination import (
    DataOptions,
    Destination,
    Format,
    refuse_sharing,
)
from dirichlet_cli.society.jobs.simulate import run_simulate
from dirichlet_cli.society.options import SimulateOptions
from dirichlet_cli.society.results.reports import ReportsDescription


def simulate(
    given: Annotated[dict[str, object], SimulateOptions, HistoryOptions],
    truth: Annotated[
        Path | None,
        Option("--truth", metavar="FILE", readable=False, help="Where its truths go; beside -o by default."),
    ] = None,
    best: Annotated[
        Path | None,
        Option("--best", metavar="FILE", readable=False, help="Write its best possible aggregates too."),
    ] = None,
    *,
    output: DataOptions,
) -> None:
    """Write a society of honest agents, or a forecast history.

    A society is drawn from the Dirichlet model. A history is drawn from the world that --world
    names, and is CSV or a workbook.

    \b
    Examples:
      dagg simulate --outcomes rain,sun --types 3 --observations 20 --format csv
      dagg simulate --types 500 --rounded-to 6 --seed 7 | dagg aggregate
      dagg simulate --world correlated --questions 500 -o past.csv --truth past.truth.csv
    """
    if "world" in given:
        _refuse_others(given, HistoryOptions.model_fields, "a history")
        _history(HistoryOptions.of(**given), output, truth, best)
        return
    _refuse_others(given | {"truth": truth, "best": best}, SimulateOptions.model_fields, "a society")
    options, destination = SimulateOptions.of(**given), Destination.of(output, default=Format.JSON)
    with working(while_writing=True) as progress:
        destination.write(ReportsDescription([run_simulate(options, progress)]))


def _refuse_others(given: Mapping[str, object], own: Mapping[str, object], kind: str) -> None:
    for keyword, value in given.items():
        if value is not None and keyword not in own:
            remedy = "--world chooses a history, and no --world a society"
            raise InputError(f"it does not apply to {kind}", remedy, place="--" + keyword.replace("_", "-"))


def _history(options: HistoryOptions, output: DataOptions, truth: Path | None, best: Path | None) -> None:
    from dirichlet_cli.forecasts.jobs.simulate import run_simulate as run_history
    from dirichlet_cli.forecasts.results.simulated import HistoryDescription, TableName

    destination = Destination.of(output, default=Format.CSV)
    if destination.format is Format.JSON:
        raise InputError(
            "a history is written as CSV or as a workbook", "end -o in .csv or .xlsx, or leave --format out"
        )
    truth = truth or _beside(destination)
    refuse_sharing(destination, {"--truth": truth, "--best": best})
    tables: dict[TableName, Destination] = {"forecasts": destination}
    if truth:
        tables["truth"] = Destination.of_table(truth)
    if best:
        tables["best"] = Destination.of_table(best)
    # A history may not fit in memory, so each table draws it again from the seed. Files come first.
    for table, own in sorted(tables.items(), key=lambda item: item[1].is_stream):
        with working(while_writing=True) as progress:
            own.write(HistoryDescription([run_history(options, progress)], table))


def _beside(output: Destination) -> Path | None:
    if output.path is None or output.is_stream:
        say("note", "the truths are not written: pass --truth FILE for them")
        return None
    truth = output.path.with_suffix(".truth.csv")
    if truth.exists():
        raise InputError(f"{truth} exists, and the truths would replace it", "name their file with --truth")
    say("note", f"the truths go to {truth}")
    return truth
