"""The options of the jobs on forecasts, checked before any file is read."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import log
from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import by_label
from dirichlet_cli.core.numbers import brief, stated
from dirichlet_cli.core.wording import folded, listed, quoted
from dirichlet_cli.forecasts.engine.settings import Settings
from dirichlet_cli.society.options import option
from dirichlet_cli.society.read.settings import per_outcome

_SMALLEST, _NEAREST = Fraction(1, 10**300), Fraction(1, 10**15)
"""As a double, a number must still differ from both ends of its range."""


def share(flag: str, given: object, *, most: Fraction = Fraction(1), ends: str = "()") -> Fraction | None:
    """A number from 0 to `most`. `ends` says in brackets which of them it may equal."""

    def checked(number: object) -> Fraction:
        written = stated(number)
        value = Fraction(int(written.numerator), int(written.denominator))
        if not (
            _SMALLEST < value < most * (1 - _NEAREST)
            or (value == 0 and ends[0] == "[")
            or (value == most and ends[1] == "]")
        ):
            low, high = "of at least" if ends[0] == "[" else "above", "at most" if ends[1] == "]" else "below"
            raise InputError(f"{brief(written)} is out of range", f"give a number {low} 0 and {high} {most}")
        return value

    return option(flag, checked, given)


def settings_of(
    methods: Sequence[str],
    *,
    floor: object = None,
    trim: object = None,
    epsilon: object = None,
    gamma: object = None,
) -> Settings:
    for flag, given, user in (
        ("--trim", trim, "trimmed"),
        ("--epsilon", epsilon, "strong"),
        ("--gamma", gamma, "weak"),
    ):
        require_method(flag, given is not None, methods, [user])
    exact = {
        "trim": share("--trim", trim, most=Fraction(1, 2), ends="[)"),
        "gamma": share("--gamma", gamma, ends="(]"),
    }
    floats = {
        "floor": share("--floor", floor, most=Fraction(1, 2), ends="[)"),
        "epsilon": share("--epsilon", epsilon),
    }
    chosen: dict[str, Any] = {name: value for name, value in exact.items() if value is not None}
    chosen |= {name: float(value) for name, value in floats.items() if value is not None}
    return Settings(**chosen)


def require_method(flag: str, is_given: bool, methods: Sequence[str], users: Sequence[str]) -> None:
    if is_given and not set(methods).intersection(users):
        raise InputError(
            f"it does not apply to {listed(methods)}",
            f"leave it out, or use --method {' or '.join(users)}",
            place=flag,
        )


def check_base_rate(given: object, methods: Sequence[str], is_optional: bool = False) -> None:
    require_method("--base-rate", given is not None, methods, ["bayes"])
    if given is None and "bayes" in methods and not is_optional:
        raise InputError(
            "bayes needs the base rate", "pass --base-rate, or learn it with the method independent"
        )


def one_of(flag: str, given: str, known: Sequence[str]) -> str:
    if folded(given) not in known:
        raise InputError(f"{quoted(given)} is unknown here", f"use one of {', '.join(known)}", place=flag)
    return folded(given)


def several(given: Any) -> list[str]:
    """An option that may be repeated, or hold a list with commas."""
    items = (
        given
        if isinstance(given, Iterable) and not isinstance(given, str)
        else []
        if given is None
        else [given]
    )
    return list(dict.fromkeys(part.strip() for item in items for part in str(item).split(",")))


def log_base_rate(given: Any, outcomes: Sequence[str]) -> list[float]:
    """From `rain=0.3,sun=0.7`, or the same without one outcome, or the chance of yes."""
    from dirichlet_cli.forecasts.read.assembly import SUM_TOLERANCE
    from dirichlet_cli.forecasts.read.truths import outcome_finder

    find = outcome_finder(outcomes)
    try:
        named = _by_label(per_outcome(given) if isinstance(given, str) else by_label(given), outcomes)
        rates = {find(str(label)): share("", value) or Fraction() for label, value in named.items()}
        absent = [index for index in range(len(outcomes)) if index not in rates]
        if len(absent) > 1 or len(rates) < len(named):
            raise InputError(
                "it needs one rate for each outcome", f"give {listed(f'{each}=…' for each in outcomes)}"
            )
        total = sum(rates.values(), Fraction())
        if total >= 1 if absent else abs(total - 1) > SUM_TOLERANCE:
            raise InputError(
                f"the rates sum to {float(total):.6g}", "make those of all the outcomes sum to 1"
            )
    except InputError as error:
        raise error.at("--base-rate") from None
    return [log(rates.get(index, 1 - total)) for index in range(len(outcomes))]


def _by_label(given: Any, outcomes: Sequence[str]) -> Mapping[str, Any]:
    from dirichlet_cli.forecasts.read.truths import sense_of

    if isinstance(given, Mapping):
        return given
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    numbers = [str(number + 1) for number in range(len(values))]
    if len(values) > 1 and set(numbers) == set(outcomes):
        return dict(zip(numbers, values, strict=True))
    if len(values) == len(outcomes) and all(value == values[0] for value in values):
        return dict.fromkeys(outcomes, values[0])
    if len(values) == 1 and len(outcomes) == 2:
        if share("", values[0]) == Fraction(1, 2):
            return {outcomes[0]: values[0]}
        if sense_of(outcomes[1]):
            return {outcomes[1]: values[0]}
    example = listed(f"{outcome}=…" for outcome in outcomes).replace(", ", ",")
    raise InputError("nothing says which outcome each rate is for", f"name them, as in {example}")
