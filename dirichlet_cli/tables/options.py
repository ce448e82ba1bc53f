"""The options of every job that reads a table."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Annotated, Literal, Self, TypedDict

from pydantic import PlainValidator, model_validator

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Flag, Options
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.tables.columns import NamedColumn, named_columns


class Across(StrEnum):
    QUESTION = "question"
    FORECASTER = "forecaster"
    OUTCOME = "outcome"


def _across(given: object) -> Across:
    if folded(str(given)) not in tuple(Across):
        raise InputError(f"{quoted(str(given))} is unknown here", f"use one of {', '.join(Across)}")
    return Across(folded(str(given)))


def _sheets(given: object) -> tuple[str, ...]:
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _ignored(given: str | Iterable[str]) -> frozenset[str]:
    names = [given] if isinstance(given, str) else given
    return frozenset(folded(part) for name in names for part in (name, *name.split(",")))


class TableOptions(Options):
    sheet: Annotated[
        tuple[str, ...],
        PlainValidator(_sheets),
        Flag("The workbook's sheet to read. Repeat it for a second table.", "NAME", list[str], is_minor=True),
    ] = ()
    column: Annotated[
        tuple[NamedColumn, ...],
        PlainValidator(named_columns),
        Flag("The column that holds a field. Repeat it for more.", "FIELD=HEADER", list[str], is_minor=True),
    ] = ()
    across: Annotated[
        Across | None,
        PlainValidator(_across),
        Flag("What the remaining columns stand for.", None, Across, is_minor=True),
    ] = None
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

    @model_validator(mode="after")
    def _named_columns_are_read(self) -> Self:
        for name in (name for column in self.column for name in column if folded(name) in self.ignore):
            raise InputError(
                f"--column and --ignore both name {quoted(name)}",
                "take it out of --ignore: a column that --column replaces is ignored anyway",
            )
        return self


class TableKeywords(TypedDict, total=False):
    """The same options, as a Python caller gives them."""

    sheet: str | Iterable[str]
    column: Mapping[str, str] | str | Iterable[str]
    across: Literal["question", "forecaster", "outcome"]
    ignore: str | Iterable[str]
    exact_labels: bool
    encoding: str
