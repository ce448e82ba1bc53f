"""The learners, one module each."""

from importlib import import_module

from dirichlet_cli.forecasts.engine.learners.model import Model


def learner(method: str) -> type[Model]:
    found: type[Model] = getattr(import_module(f"{__name__}.{method}"), method.capitalize())
    return found
