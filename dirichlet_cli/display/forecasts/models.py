"""The summary of `dagg learn`."""

from typing import IO

from dirichlet_cli.display import parts
from dirichlet_cli.forecasts.results import Learned
from dirichlet_cli.pipeline.jobs import Run
from dirichlet_cli.wording import counted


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
