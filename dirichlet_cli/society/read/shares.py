"""Probabilities as people write them: as percentages, or as the chance of yes alone."""

from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.core.numbers import Stated, brief, is_number, parse, stated
from dirichlet_cli.core.wording import folded

YES_OR_NO = Outcomes(("yes", "no"), ordered=True)


def is_yes(label: str | None) -> bool:
    """A lone p is the chance of yes, whether or not it says so."""
    return label is None or folded(label) == "yes"


def complement(chance: Stated) -> Stated:
    return Stated(chance.denominator - chance.numerator, chance.denominator, chance.places)


def with_no(given: object) -> list[Stated]:
    """The chances of yes and of no."""
    try:
        yes = stated(given)
        if not 0 <= yes.numerator <= yes.denominator:
            remedy = "if these are percentages, add a % sign or pass --percent"
            raise InputError(
                f"{brief(yes)} is not between 0 and 1", remedy if 1 < yes.value <= 100 else "correct it"
            )
    except InputError as error:
        raise error.at("p") from None
    return [yes, complement(yes)]


def as_percentages(fields: dict[str, Any]) -> dict[str, Any]:
    """For --percent: the fields of a report, with a % sign on each decimal that has none."""
    p = fields.get("p")
    _refuse_two_scales({"b": fields.get("b")})
    if not isinstance(p, list):  # a list must sum to 1, which shows its scale
        _refuse_two_scales({name: fields.get(name) for name in ("p", "low", "high")})
    signed = {name: _signed(fields[name]) for name in ("p", "b", "low", "high") if name in fields}
    return fields | signed | ({"p": list(map(_signed, p))} if isinstance(p, list) else {})


def _is_bare(value: object) -> bool:
    return isinstance(value, str) and "%" not in value and "/" not in value and is_number(value.strip())


def _signed(value: Any) -> Any:
    return f"{value.strip()}%" if _is_bare(value) else value


def _refuse_two_scales(together: dict[str, Any]) -> None:
    """0.7 is 0.7% only beside a number that can be nothing but a percentage."""
    bare = {name: parse(text) for name, text in together.items() if _is_bare(text)}
    if all(number.value <= 1 for number in bare.values()):
        for name, number in bare.items():
            if 0 < number.value < 1:
                raise InputError(
                    f"{brief(number)} may be a probability or a percentage",
                    "under --percent, write it as a percentage with a % sign",
                    place=name,
                )
