import json
from typing import Annotated, Any, Literal

from pydantic import TypeAdapter
from typer import Argument

from dirichlet_cli.output.destination import (
    Destination,
    Format,
    OutputOptions,
)
from dirichlet_cli.society.models import Counts, Society
from dirichlet_cli.society.results.aggregate_schema import AggregateLine


class SchemaOutputOptions(OutputOptions):
    unused = ("format", "timing")


def schema(
    name: Annotated[
        Literal["society", "counts", "aggregate", "model"],
        Argument(help="A society, a counts file, a line of results, or a learned model."),
    ] = "society",
    *,
    output: SchemaOutputOptions,
) -> None:
    """Print the JSON Schema of a file format.

    \b
    Examples:
      dagg schema
      dagg schema aggregate
    """
    with Destination.fixed(Format.JSON, output.output).opened() as stream:
        print(json.dumps(schema_of(name), indent=2), file=stream)


def schema_of(name: str) -> dict[str, Any]:
    model: Any = {"society": Society, "counts": Counts, "aggregate": AggregateLine}.get(name)
    if name == "model":
        from dirichlet_cli.forecasts.read.models import any_model

        model = any_model()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TypeAdapter(model).json_schema()}
