"""Learned models from their JSON."""

import json
import os
from functools import reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Field, ValidationError

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.forecasts.engine.learners import learner
from dirichlet_cli.forecasts.engine.learners.model import VERSION, Model
from dirichlet_cli.forecasts.engine.settings import LEARNERS
from dirichlet_cli.tables.source import name_of, open_source

_RELEARN = "give a file that `dagg learn` wrote"


def any_model() -> Any:
    return Annotated[reduce(or_, map(learner, LEARNERS)), Field(discriminator="method")]


def read_model(path: str | os.PathLike[str]) -> Model:
    try:
        with open_source(path) as source, source.text() as text:
            return _model(text.lines(-1, 1))
    except InputError as error:
        raise error.at(name_of(path)) from None


def _model(text: str) -> Model:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}", _RELEARN) from None
    if not isinstance(document, dict) or document.get("format") != "dagg-model":
        raise InputError("it is not a model", _RELEARN)
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise InputError(f"it has version {version}, and this dagg reads up to {VERSION}", "upgrade dagg")
    if (method := document.get("method")) not in LEARNERS:
        raise InputError(f"{quoted(str(method))} is not a learner", _RELEARN, place="method")
    try:
        return learner(method).model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(first["msg"], _RELEARN, place=".".join(map(str, first["loc"]))) from None
