"""The options of every job that reads a table."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from pydantic import PlainValidator

from dirichlet_cli.core.job import Flag, Options
from dirichlet_cli.core.wording import folded


def _ignored(given: str | Iterable[str]) -> frozenset[str]:
    names = [given] if isinstance(given, str) else given
    return frozenset(folded(part) for name in names for part in (name, *name.split(",")))


class TableOptions(Options):
    ignore: Annotated[
        frozenset[str],
        PlainValidator(_ignored),
        Flag("Leave out this column or key. Repeat it, or use commas.", "NAME", list[str], is_minor=True),
    ] = frozenset()
    exact_labels: Annotated[
        bool, Flag("Take labels as written, even those that look alike or name a total.", is_minor=True)
    ] = False
    encoding: Annotated[
        str | None, Flag("The input's encoding, if it is not UTF-8.", "NAME", is_minor=True)
    ] = None


class TableKeywords(TypedDict, total=False):
    """The same options, as a Python caller gives them."""

    ignore: str | Iterable[str]
    exact_labels: bool
    encoding: str
