from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import forecast_options as common
from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.progress import progress_bar
from dirichlet_cli.cli.running import say_notes, timed
from dirichlet_cli.forecasts.engine.settings import WORLDS
from dirichlet_cli.forecasts.results.writing import curve_json, curves_csv
from dirichlet_cli.output.destination import Output, check_plot, refuse_sharing


def learning_curve(
    world: Annotated[
        list[str] | None,
        Option("--world", metavar="NAME", help=f"{', '.join(WORLDS)}; by default the first."),
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(
            "--method", metavar="NAME", help="Pools and learners; by default the learner made for the world."
        ),
    ] = None,
    forecasters: Annotated[
        list[str] | None, Option("--forecasters", metavar="N", help="The sizes of panel to compare.")
    ] = None,
    questions: Annotated[
        list[str] | None,
        Option("--questions", metavar="T", help="The lengths of history; by default 10 to 10000."),
    ] = None,
    repeats: Annotated[int, Option("--repeats", metavar="N", help="Histories to draw for each length.")] = 5,
    epsilon: Annotated[
        str | None,
        Option(
            "--epsilon",
            metavar="E",
            help="The excess loss that is enough; by default 0.01. For two outcomes, half the Brier.",
        ),
    ] = None,
    signals: common.Signals = None,
    outcomes: Annotated[int | None, Option("--outcomes", metavar="K", help="How many outcomes.")] = None,
    missing: common.Missing = None,
    gamma: common.Gamma = None,
    floor: common.Floor = None,
    seed: shared.Seed = 0,
    plot: shared.Plot = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
    timing: shared.Timing = False,
) -> None:
    """Measure excess loss against the length of a history.

    Histories are drawn from a world whose best aggregator is known. --world, --method, --forecasters
    and --questions take lists with commas.

    \b
    Examples:
      dagg learning-curve --world correlated --method empirical,independent,mean
      dagg learning-curve --world checkerboard --forecasters 2,4,6 --plot curves.png
    """
    from dirichlet_cli.forecasts.jobs import worlds as job

    output = Output.of(output_format, output_file)
    if plot:
        check_plot(plot, [])
        refuse_sharing(output, {"--plot": plot})
    with progress_bar() as progress:
        run = job.learning_curve(
            worlds=world,
            methods=method,
            forecasters=forecasters,
            questions=questions,
            repeats=repeats,
            epsilon=epsilon,
            floor=floor,
            seed=seed,
            progress=progress,
            signals=signals,
            outcomes=outcomes,
            missing=missing,
            gamma=gamma,
        )
    say_notes(run)

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.forecasts.results.curves import show_curves

        show_curves(run, stream)

    if plot:
        from dirichlet_cli.forecasts.results.curve_plot import plot_curves

        plot_curves(run.results, plot)
    lines = (timed(curve_json(curve), run, timing) for curve in run.results)
    output.write(json=lines, csv=curves_csv(run.results), table=table)
