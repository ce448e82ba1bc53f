from typing import IO, Annotated

from typer import Option

from dirichlet_cli.cli import options as shared
from dirichlet_cli.forecasts.engine.sample_size import needs
from dirichlet_cli.forecasts.jobs.sample_size import problem_of
from dirichlet_cli.forecasts.results.writing import need_json, rows_csv
from dirichlet_cli.output.destination import Output
from dirichlet_cli.output.files import json_line


def sample_size(
    forecasters: Annotated[int, Option("--forecasters", "-n", metavar="N", help="How many forecasters.")],
    signals: Annotated[
        int, Option("--signals", "-m", metavar="M", help="How many signals each may get.")
    ] = 2,
    outcomes: Annotated[int, Option("--outcomes", "-k", metavar="K", help="How many outcomes.")] = 2,
    epsilon: Annotated[
        str, Option("--epsilon", metavar="E", help="The excess loss that you accept.")
    ] = "0.01",
    delta: Annotated[str, Option("--delta", metavar="D", help="The chance of missing it.")] = "0.05",
    gamma: Annotated[
        str, Option("--gamma", metavar="G", help="For weak: likelihood ratios lie within 1 + G.")
    ] = "0.1",
    evenness: Annotated[
        str,
        Option("--evenness", metavar="C", help="For empirical: no signals and truth are rarer than C/M^N."),
    ] = "0.25",
    base_rate: Annotated[
        str, Option("--base-rate", metavar="P", help="For moment: the chance of yes.")
    ] = "0.5",
    miss: Annotated[
        str | None,
        Option(
            "--miss",
            metavar="P",
            help="For moment: the mean forecast where the truth is no. At most the base rate, and by "
            "default half of it.",
        ),
    ] = None,
    output_format: shared.OutputFormat = None,
    output_file: shared.OutputFile = None,
) -> None:
    """Say how many resolved questions each learner needs.

    These are the worst-case bounds of Lin and Chen. `dagg learning-curve` measures the need, which
    is usually far smaller.

    \b
    Examples:
      dagg sample-size --forecasters 10
      dagg sample-size -n 5 -m 3 -k 4 --epsilon 0.05 --format csv
    """
    output = Output.of(output_format, output_file)
    problem = problem_of(
        forecasters,
        signals,
        outcomes,
        epsilon=epsilon,
        delta=delta,
        gamma=gamma,
        evenness=evenness,
        base_rate=base_rate,
        miss=miss,
    )
    found = needs(problem)
    rows = list(map(need_json, found))

    def table(stream: IO[str]) -> None:
        from dirichlet_cli.forecasts.results.sample_sizes import show_needs

        show_needs(problem, found, stream)

    output.write(json=map(json_line, rows), csv=rows_csv(rows), table=table)
