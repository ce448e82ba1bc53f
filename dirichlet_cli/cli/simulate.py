from typing import Annotated

from typer import Option

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli.options import Format
from dirichlet_cli.cli.running import Output
from dirichlet_cli.display.progress import progress_bar
from dirichlet_cli.files.societies import societies_csv, societies_json
from dirichlet_cli.pipeline import simulate as job


def simulate(
    outcomes: Annotated[
        str | None,
        Option("--outcomes", metavar="K", help="How many outcomes, or their labels; by default 3."),
    ] = None,
    types: Annotated[int, Option("--types", metavar="N", help="How many types, of one agent each.")] = 10,
    observations: Annotated[
        str,
        Option("--observations", metavar="N", help="What each agent sees: a number of draws, or a range."),
    ] = "1-100",
    prior: Annotated[
        str | None, Option("--prior", metavar="PRIOR", help="The prior that θ is drawn from; by default 1.")
    ] = None,
    rounded_to: Annotated[
        int | None, Option("--rounded-to", metavar="N", help="Write p and b rounded to N places.")
    ] = None,
    seed: shared.Seed = 0,
    output_format: shared.DataFormat = None,
    output_file: shared.OutputFile = None,
) -> None:
    """Write a society of honest agents, drawn from the model.

    \b
    Examples:
      dagg simulate --outcomes rain,sun --types 3 --observations 20 --format csv
      dagg simulate --types 500 --rounded-to 6 --seed 7 | dagg aggregate
    """
    output = Output.of(output_format and Format(output_format), output_file, default=Format.JSON)
    with progress_bar() as progress:
        society = job.simulate(
            outcomes=outcomes,
            types=types,
            observations=observations,
            prior=prior,
            rounded_to=rounded_to,
            seed=seed,
            progress=progress,
        )
        output.write(json=societies_json([society]), csv=societies_csv([society]))
