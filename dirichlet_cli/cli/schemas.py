"""The JSON Schemas, generated from the models."""

from typing import Any

from pydantic import TypeAdapter

from dirichlet_cli.society.models import Counts, Society
from dirichlet_cli.society.results.aggregate_lines import AggregateLine

_MODELS: dict[str, Any] = {"society": Society, "counts": Counts, "aggregate": AggregateLine}


def schema(name: str) -> dict[str, Any]:
    if name == "model":
        from dirichlet_cli.forecasts.read.models import any_model

    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **TypeAdapter(any_model() if name == "model" else _MODELS[name]).json_schema(),
    }
