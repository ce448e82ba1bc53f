"""The options of the jobs on forecasts. Each command's flags and each function's keywords come from here."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import PlainValidator, model_validator

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Flag, Options, Seed, between, whole_number
from dirichlet_cli.core.numbers import brief, stated
from dirichlet_cli.core.wording import folded, listed, quoted
from dirichlet_cli.forecasts.engine.settings import LEARNERS, POOLS, WEIGHTED, WORLDS, Settings
from dirichlet_cli.tables.options import TableOptions

_SMALLEST, _NEAREST = Fraction(1, 10**300), Fraction(1, 10**15)
"""As a double, a number must still differ from both ends of its range."""
_HALF = Fraction(1, 2)


def share(
    given: object, most: Fraction = Fraction(1), may_equal: Literal["0", "most", None] = None
) -> Fraction:
    """A number between 0 and `most`, which may equal one of those ends if that is named."""
    written = stated(given)
    value = Fraction(int(written.numerator), int(written.denominator))
    if _SMALLEST < value < most * (1 - _NEAREST) or value == {"0": 0, "most": most, None: None}[may_equal]:
        return value
    low, high = "of at least" if may_equal == "0" else "above", "at most" if may_equal == "most" else "below"
    raise InputError(f"{brief(written)} is out of range", f"give a number {low} 0 and {high} {most}")


def _a_share(most: Fraction = Fraction(1), may_equal: Literal["0", "most", None] = None) -> PlainValidator:
    return PlainValidator(lambda given: share(given, most, may_equal))


def _name(given: object, known: Sequence[str]) -> str:
    if folded(str(given)) not in known:
        raise InputError(f"{quoted(str(given))} is unknown here", f"use one of {', '.join(known)}")
    return folded(str(given))


def _one_of(known: Sequence[str]) -> PlainValidator:
    return PlainValidator(lambda given: _name(given, known))


def _several(given: object) -> list[str]:
    """An option that may be repeated, or hold a list with commas."""
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return list(dict.fromkeys(part.strip() for item in items for part in str(item).split(",")))


def _some_of(known: Sequence[str]) -> PlainValidator:
    return PlainValidator(lambda given: tuple(_name(each, known) for each in _several(given)))


def _count(given: object, least: int, most: int) -> int:
    if not re.fullmatch("[1-9][0-9]{0,17}", str(given)):
        raise InputError(f"{quoted(str(given))} is not a whole number above 0", "write it like 1000")
    return whole_number(int(str(given)), least, most)


def _counts(most: int) -> PlainValidator:
    return PlainValidator(lambda given: tuple(_count(each, 1, most) for each in _several(given)))


def _pool(given: object) -> str:
    if given in LEARNERS:
        raise InputError(f"{given} must be learned first", "run `dagg learn`, then pass its file as --model")
    return _name(given, POOLS)


def _conditions(given: Mapping[str, object] | str | Iterable[str]) -> dict[str, frozenset[str]]:
    if isinstance(given, Mapping):
        pairs = [(str(name), _values(name, values)) for name, values in given.items()]
    else:
        pairs = list(map(_condition, [given] if isinstance(given, str) else given))
    wanted: dict[str, frozenset[str]] = {}
    for name, values in pairs:
        wanted[folded(name)] = wanted.get(folded(name), frozenset()).union(map(str.strip, values))
    return wanted


def _values(name: str, given: object) -> list[str]:
    values = (
        list(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]
    )
    if not values:
        raise InputError(
            f"no value is given for {quoted(str(name))}, so no row would be kept", "give at least one"
        )
    return values


def _condition(text: str) -> tuple[str, list[str]]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{quoted(text)} is not column=value", "write it like horizon=1")
    return name, [value]


_Truth = Annotated[
    Any, Flag("The columns question, outcome and, if known, date. A hub needs none.", "FILE", Path)
]
_BaseRate = Annotated[Any, Flag("For bayes: rain=0.3,sun=0.7, or the chance of yes.", "RATES")]
_Gamma = Annotated[
    Fraction, _a_share(may_equal="most"), Flag("For weak: likelihood ratios lie within 1 + G.", "G")
]


class Tuning(Options):
    """The settings of the methods."""

    floor: Annotated[
        Fraction, _a_share(_HALF, "0"), Flag("Raise probabilities to this under a logarithm.", "P")
    ] = Fraction(Settings.floor)
    trim: Annotated[Fraction, _a_share(_HALF, "0"), Flag("What trimmed drops at each end.", "SHARE")] = (
        Settings.trim
    )
    epsilon: Annotated[Fraction, _a_share(), Flag("The excess loss that strong aims for.", "E")] = Fraction(
        Settings.epsilon
    )
    gamma: _Gamma = Settings.gamma

    @property
    def settings(self) -> Settings:
        return Settings(float(self.floor), self.trim, float(self.epsilon), self.gamma)

    def _refuse_unused(self, methods: Sequence[str]) -> None:
        """An option that no chosen method uses would be passed over in silence."""
        users = {"trim": ["trimmed"], "epsilon": ["strong"], "gamma": ["weak"], "base_rate": ["bayes"]}
        for keyword, own in (users | {"weights": list(WEIGHTED), "recency": list(WEIGHTED)}).items():
            if self.is_given(keyword) and not set(methods).intersection(own):
                remedy = f"leave it out, or use the method {' or '.join(own)}"
                raise InputError(
                    f"it does not apply to {listed(methods)}", remedy, place=self.flag_of(keyword)
                )
        if "bayes" in methods and not self.is_given("base_rate"):
            raise InputError(
                "bayes needs the base rate", "pass --base-rate, or learn it with the method independent"
            )


class ReadOptions(TableOptions):
    """How to read forecasts."""

    where: Annotated[
        Mapping[str, frozenset[str]],
        PlainValidator(_conditions),
        Flag(
            "Keep only such rows. Repeat it for more values or columns.",
            "COLUMN=VALUE",
            list[str],
            is_minor=True,
        ),
    ] = {}
    percent: Annotated[bool, Flag("Read 25 as 25%.", is_minor=True)] = False


class PoolOptions(Tuning, ReadOptions):
    unused = ("epsilon", "gamma")

    method: Annotated[str, PlainValidator(_pool), Flag(f"One of {', '.join(POOLS)}.", "NAME")] = "mean"
    model: Annotated[Any, Flag("Apply a model from `dagg learn`.", "FILE", Path)] = None
    weights: Annotated[Any, Flag("The columns forecaster and weight.", "FILE", Path)] = None
    recency: Annotated[bool, Flag("Weigh later forecasts more, by the column time.")] = False
    base_rate: _BaseRate = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.model is None:
            self._refuse_unused([self.method])
        elif extra := next(
            filter(self.is_given, ("method", "weights", "recency", "base_rate", "floor", "trim")), None
        ):
            raise InputError(
                "a model has its own method and settings",
                "leave out one of the two",
                place=self.flag_of(extra),
            )
        return self


class LearnOptions(Tuning, ReadOptions):
    unused = ("trim",)

    truth: _Truth = None
    method: Annotated[str, _one_of(LEARNERS), Flag(f"One of {', '.join(LEARNERS)}.", "NAME")] = "auto"

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        self._refuse_unused([self.method])
        return self


class BacktestOptions(Tuning, ReadOptions):
    truth: _Truth = None
    methods: Annotated[
        tuple[str, ...],
        _some_of((*POOLS, *LEARNERS)),
        Flag("Only these pools and learners, beside the mean. Use commas.", "NAME", list[str], ("--method",)),
    ] = ()
    gap: Annotated[int, between(0, limits.GAP), Flag("How long a truth takes to be known.", "DAYS", int)] = 1
    seed: Seed = 0
    forecasters: Annotated[bool, Flag("Rank the forecasters too.")] = False
    base_rate: _BaseRate = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.methods:
            self._refuse_unused(self.methods)
        return self


class WorldOptions(Options):
    """What may be asked of a world. None leaves it to the world."""

    signals: Annotated[
        int | None, between(2, limits.WORLD_CELLS), Flag("How many signals a forecaster may get.", "M", int)
    ] = None
    outcomes: Annotated[
        int | None,
        PlainValidator(lambda given: _count(given, 2, limits.OUTCOMES)),
        Flag("How many outcomes.", "K", int),
    ] = None
    missing: Annotated[
        Fraction | None,
        _a_share(may_equal="0"),
        Flag("The chance that a forecaster skips a question.", "SHARE"),
    ] = None
    gamma: _Gamma = Settings.gamma
    seed: Seed = 0


class HistoryOptions(WorldOptions):
    world: Annotated[
        str | None, _one_of(WORLDS), Flag(f"Write a forecast history: {', '.join(WORLDS)}.", "NAME")
    ] = None
    questions: Annotated[int, between(1, limits.SIMULATED_OBSERVATIONS), Flag("Its length.", "T", int)] = 1000
    forecasters: Annotated[
        int | None, between(1, limits.FORECASTERS), Flag("The size of its panel.", "N", int)
    ] = None


class CurveOptions(Tuning, WorldOptions):
    unused = ("trim",)

    world: Annotated[
        tuple[str, ...], _some_of(WORLDS), Flag(f"Among {', '.join(WORLDS)}.", "NAME", list[str])
    ] = WORLDS[:1]
    method: Annotated[
        tuple[str, ...],
        _some_of([name for name in (*POOLS, *LEARNERS) if name != "bayes"]),
        Flag("Pools and learners; by default the learner made for the world.", "NAME", list[str]),
    ] = ()
    forecasters: Annotated[
        tuple[int, ...], _counts(limits.FORECASTERS), Flag("The sizes of panel to compare.", "N", list[str])
    ] = ()
    questions: Annotated[
        tuple[int, ...],
        _counts(limits.SIMULATED_OBSERVATIONS),
        Flag("The lengths of history.", "T", list[str]),
    ] = (10, 30, 100, 300, 1000, 3000, 10_000)
    repeats: Annotated[
        int, between(1, limits.REPEATS), Flag("Histories to draw for each length.", "N", int)
    ] = 5
    epsilon: Annotated[
        Fraction, _a_share(), Flag("The excess loss that is enough. For two outcomes, half the Brier.", "E")
    ] = Fraction(Settings.epsilon)


class SampleSizeOptions(Options):
    forecasters: Annotated[
        int, between(1, limits.FORECASTERS), Flag("How many forecasters.", "N", int, ("--forecasters", "-n"))
    ]
    signals: Annotated[
        int,
        between(2, limits.WORLD_CELLS),
        Flag("How many signals each may get.", "M", int, ("--signals", "-m")),
    ] = 2
    outcomes: Annotated[
        int, between(2, limits.OUTCOMES), Flag("How many outcomes.", "K", int, ("--outcomes", "-k"))
    ] = 2
    epsilon: Annotated[Fraction, _a_share(), Flag("The excess loss that you accept.", "E")] = Fraction(
        Settings.epsilon
    )
    delta: Annotated[Fraction, _a_share(), Flag("The chance of missing it.", "D")] = Fraction(1, 20)
    gamma: _Gamma = Settings.gamma
    # The 2mⁿ chances sum to 1, so the rarest cannot be above a half of 1/mⁿ.
    evenness: Annotated[
        Fraction,
        _a_share(_HALF, "most"),
        Flag("For empirical: no signals and truth are rarer than C/M^N.", "C"),
    ] = Fraction(1, 4)
    base_rate: Annotated[Fraction, _a_share(), Flag("For moment: the chance of yes.", "P")] = _HALF
    miss: Annotated[
        Fraction | None,
        _a_share(),
        Flag(
            "For moment: the mean forecast where the truth is no; by default half the base rate.",
            "P",
        ),
    ] = None

    @model_validator(mode="after")
    def _is_a_possible_world(self) -> Self:
        """A Bayesian's forecasts r average to p, so (1 − p)μ₀ = E[r(1 − r)] ≤ p(1 − p), and μ₀ ≤ p."""
        if self.miss is not None and self.miss > self.base_rate:
            raise InputError(
                f"{float(self.miss):.15g} is above the base rate of {float(self.base_rate):.15g}, and a "
                "Bayesian's mean forecast where the truth is no cannot be",
                "give at most --base-rate, or leave it out for half of that",
                place="--miss",
            )
        return self
