"""The summary of `dagg learn`."""

from typing import IO

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.results.shapes import Learned
from dirichlet_cli.output import terminal as parts


def show_learned(run: Run[Learned], stream: IO[str]) -> None:
    console, [learned] = parts.console_on(stream), run.results
    model = learned.model
    sizes = counted(model.questions, "resolved question"), counted(learned.forecasters, "forecaster")
    console.print(parts.heading(run.file, None, *sizes, model.method))
    fit = (
        f"{learned.brier:.4f} against the mean's {learned.mean_brier:.4f} on the questions it learned from; "
        "`dagg backtest` says how it does on new ones"
    )
    parts.show_facts(console, [*model.facts(), ("Brier", fit), parts.time_fact([run])])
