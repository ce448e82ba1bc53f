"""The options as a Python caller gives them, for type checkers. A test holds them to `options.py`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from dirichlet_cli.core.numbers import Number
from dirichlet_cli.tables.options import TableKeywords

BaseRate = Number | Iterable[Number] | Mapping[str, Number]


class ReadKeywords(TableKeywords, total=False):
    where: Mapping[str, object]
    percent: bool
    floor: Number | None


class PoolKeywords(ReadKeywords, total=False):
    recency: bool
    base_rate: BaseRate | None
    trim: Number | None


class LearnKeywords(ReadKeywords, total=False):
    epsilon: Number | None
    gamma: Number | None


class BacktestKeywords(LearnKeywords, total=False):
    gap: int | None
    seed: int
    forecasters: bool
    base_rate: BaseRate | None
    trim: Number | None


class WorldKeywords(TypedDict, total=False):
    signals: int | None
    outcomes: int | None
    missing: Number | None
    gamma: Number | None
    seed: int


class CurveKeywords(WorldKeywords, total=False):
    forecasters: int | Sequence[int] | None
    questions: Sequence[int] | None
    repeats: int
    epsilon: Number | None
    floor: Number | None


class SampleSizeKeywords(TypedDict, total=False):
    epsilon: Number
    delta: Number
    gamma: Number
    evenness: Number
    base_rate: Number
    miss: Number | None
