"""The options as a Python caller gives them, for type checkers. A test holds them to `options.py`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias, TypedDict

from dirichlet_cli.core.numbers import Number
from dirichlet_cli.society.engine.rules import Rule
from dirichlet_cli.tables.finding import DataFrame
from dirichlet_cli.tables.options import TableKeywords
from dirichlet_cli.tables.source import FilePath

PerOutcome: TypeAlias = Number | Iterable[Number] | Mapping[str, Number]
"""One number for all, a list, or a dictionary or pandas Series by outcome."""


class FileKeywords(TableKeywords, total=False):
    prior: PerOutcome | None
    scale: Number | None
    normalize: bool
    percent: bool


class ReadingKeywords(FileKeywords, total=False):
    exact: bool
    rounded_to: int | None
    relaxed: bool
    range_level: Number


class CheckKeywords(ReadingKeywords, total=False):
    combine: bool


class CombineKeywords(CheckKeywords, total=False):
    cap: Number | None
    skip_unreachable: bool


class AggregateKeywords(CombineKeywords, total=False):
    interval: Number | None
    jobs: int | None
    scheduler: str | None


class VerifyKeywords(ReadingKeywords, total=False):
    skip_unreachable: bool
    rule: str | Rule
    up_to: int
    deviations: int
    seed: int
    p: PerOutcome | None
    b: Number | None
    type_name: str | None
    counts: FilePath | DataFrame | Mapping[str, object] | None


class ScoreKeywords(FileKeywords, total=False):
    rule: str | Rule
    stake: Number | None
    base: Number | None
    precision: int


class SimulateKeywords(TypedDict, total=False):
    outcomes: int | Sequence[str] | None
    types: int
    observations: int | tuple[int, int]
    prior: PerOutcome | None
    rounded_to: int | None
    seed: int
