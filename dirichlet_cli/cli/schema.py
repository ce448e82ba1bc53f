import json
from typing import Annotated, Literal

from typer import Argument

from dirichlet_cli.cli import options as shared
from dirichlet_cli.cli import schemas
from dirichlet_cli.cli.options import Format
from dirichlet_cli.output.destination import Output


def schema(
    name: Annotated[
        Literal["society", "counts", "aggregate", "model"],
        Argument(help="A society, a counts file, a line of results, or a learned model."),
    ] = "society",
    output_file: shared.OutputFile = None,
) -> None:
    """Print the JSON Schema of a file format.

    \b
    Examples:
      dagg schema
      dagg schema aggregate
    """
    with Output.of(Format.JSON, output_file).stream() as stream:
        print(json.dumps(schemas.schema(name), indent=2), file=stream)
