"""The base rate of `bayes`, as an option gives it."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import log

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import by_label, per_outcome
from dirichlet_cli.core.numbers import SUM_TOLERANCE
from dirichlet_cli.core.wording import listed
from dirichlet_cli.forecasts.options import share
from dirichlet_cli.forecasts.read.truths import outcome_finder, sense_of


def log_base_rate(given: object, outcomes: Sequence[str]) -> list[float]:
    """From `rain=0.3,sun=0.7`, or the same without one outcome, or the chance of yes."""
    find = outcome_finder(outcomes)
    try:
        named = _by_label(per_outcome(given) if isinstance(given, str) else by_label(given), outcomes)
        rates = {find(str(label)): share(value) for label, value in named.items()}
        absent = [index for index in range(len(outcomes)) if index not in rates]
        if len(absent) > 1 or len(rates) < len(named):
            raise InputError(
                "it needs one rate for each outcome", f"give {listed(f'{each}=…' for each in outcomes)}"
            )
        total = sum(rates.values(), Fraction())
        if total >= 1 if absent else abs(total - 1) > float(SUM_TOLERANCE):
            raise InputError(
                f"the rates sum to {float(total):.6g}", "make those of all the outcomes sum to 1"
            )
    except InputError as error:
        raise error.at("--base-rate") from None
    return [log(rates.get(index, 1 - total)) for index in range(len(outcomes))]


def _by_label(given: object, outcomes: Sequence[str]) -> Mapping[str, object]:
    if isinstance(given, Mapping):
        return given
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    numbers = [str(number + 1) for number in range(len(values))]
    if len(values) > 1 and set(numbers) == set(outcomes):
        return dict(zip(numbers, values, strict=True))
    if len(values) == len(outcomes) and all(value == values[0] for value in values):
        return dict.fromkeys(outcomes, values[0])
    if len(values) == 1 and len(outcomes) == 2:
        if share(values[0]) == Fraction(1, 2):
            return {outcomes[0]: values[0]}
        if sense_of(outcomes[1]):
            return {outcomes[1]: values[0]}
    example = listed(f"{outcome}=…" for outcome in outcomes).replace(", ", ",")
    raise InputError("nothing says which outcome each rate is for", f"name them, as in {example}")
