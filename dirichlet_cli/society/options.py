"""How to read a society: the options that the commands and the Python API share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from inspect import signature
from numbers import Integral
from typing import Any, TypeVar

from gmpy2 import mpq

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import positive
from dirichlet_cli.core.wording import folded
from dirichlet_cli.society.engine.precision import Precision, Shown
from dirichlet_cli.society.engine.prior import GivenPrior
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.read.records import FileOptions
from dirichlet_cli.society.read.settings import per_outcome, validated_setting
from dirichlet_cli.tables.header import ALIASES

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Options:
    file: FileOptions
    encoding: str | None
    reading: Reading
    """How the first pass takes reports."""
    infers_rounding: bool
    cap: mpq | None
    skip_unreachable: bool
    normalize: bool

    @classmethod
    def of(
        cls,
        *,
        prior: object = None,
        scale: object = None,
        ignore: Iterable[str] | None = None,
        encoding: str | None = None,
        exact: bool = False,
        rounded_to: int | None = None,
        relaxed: bool = False,
        cap: object = None,
        skip_unreachable: bool = False,
        normalize: bool = False,
        exact_labels: bool = False,
    ) -> "Options":
        readings = {"--exact": exact, "--rounded-to": rounded_to is not None, "--relaxed": relaxed}
        chosen = [flag for flag, is_chosen in readings.items() if is_chosen]
        if len(chosen) > 1:
            raise InputError(f"{' and '.join(chosen)} are different readings of the reports", "choose one")
        check_range("--rounded-to", rounded_to, 0, limits.ROUNDED_TO)
        precision = None if chosen else Precision.inferred(Shown(), Shown())
        if rounded_to is not None:
            precision = Precision.declared(rounded_to)
        return cls(
            FileOptions(
                option("--prior", _prior, prior),
                option("--scale", positive, scale),
                ignored(ignore),
                exact_labels=exact_labels,
            ),
            encoding,
            Reading(precision, relaxed),
            infers_rounding=not chosen,
            cap=option("--cap", positive, cap),
            skip_unreachable=skip_unreachable,
            normalize=normalize,
        )

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Options":
        """From those of a command's arguments that are options of this kind."""
        return cls.of(**{name: arguments[name] for name in signature(cls.of).parameters if name in arguments})

    def without_needing_prior(self) -> "Options":
        return replace(self, file=replace(self.file, needs_prior=False))


def ignored(given: Iterable[str] | None) -> frozenset[str]:
    names = [given] if isinstance(given, str) else given or ()
    parts = {folded(part) for name in names for part in (name, *name.split(","))}
    # Their other spellings go with them, so that a message can say "--ignore name" of any file.
    others = {alias for alias, field in ALIASES.items() if field in parts and field in ("name", "prior")}
    return frozenset(parts | others)


def option(flag: str, convert: Callable[[Any], _Value], given: object) -> _Value | None:
    try:
        return None if given is None else convert(given)
    except InputError as error:
        raise InputError(
            error.problem, error.remedy, place=flag + error.place.removeprefix(flag[2:])
        ) from None


def check_range(flag: str, given: int | None, least: int, most: int) -> None:
    if not isinstance(given, Integral | None):
        raise InputError(f"{given!r} is not an integer", f"give one from {least:,} to {most:,}", place=flag)
    if given is not None and not least <= given <= most:
        broken = f"past the limit of {most:,}" if given > most else f"below {least:,}"
        raise InputError(f"{given:,} is {broken}", f"give a number from {least:,} to {most:,}", place=flag)


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"{seed!r} is not a seed", "give an integer, 0 or more", place="--seed")


def _prior(given: object) -> GivenPrior | None:
    return validated_setting({"prior": per_outcome(given) if isinstance(given, str) else given}).prior
