"""The options of the jobs on societies. Each command's flags and each function's keywords come from here."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

from gmpy2 import mpq
from pydantic import PlainValidator, model_validator

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Flag, Options, Seed, between, whole_number
from dirichlet_cli.core.labels import Outcomes, by_label, per_outcome
from dirichlet_cli.core.numbers import Stated, brief, exact, positive, stated, stated_positive
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.budget import CENTS
from dirichlet_cli.society.engine.recovery import GivenPrior
from dirichlet_cli.society.engine.rules import RULES, Rule, rule_named
from dirichlet_cli.society.models import Setting, validated
from dirichlet_cli.tables.options import TableOptions


def _prior(given: object) -> GivenPrior | None:
    return validated(Setting, {"prior": per_outcome(given) if isinstance(given, str) else given}).prior


def _level(given: object) -> mpq:
    level = stated(given).value
    if not 0 < level < 1:
        raise InputError(f"{brief(level)} is not between 0 and 1", "write it like 0.95 or 95%")
    return level


def _budget(given: object) -> mpq:
    # Money is written as a decimal, so a float such as 99.99 means what it prints.
    budget = stated_positive(given).value
    if (budget * CENTS).denominator != 1:
        raise InputError(
            f"{brief(stated(given))} is not a whole number of cents", "give two decimals at most"
        )
    return budget


def _shares(given: object) -> Sequence[Stated] | Mapping[str, Stated]:
    values = per_outcome(given) if isinstance(given, str) else by_label(given)
    if isinstance(values, Mapping):
        return {label: stated(value) for label, value in values.items()}
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [stated(value) for value in values]
    return [stated(values)]


def _outcomes(given: int | str | Sequence[str]) -> Outcomes:
    if isinstance(given, int) or re.fullmatch("[0-9]{1,30}", str(given)):
        return Outcomes.numbered(int(str(given)))
    labels = given.split(",") if isinstance(given, str) else given
    return Outcomes(tuple(str(label).strip() for label in labels), ordered=True)


def _range(given: object) -> tuple[int, int]:
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    found = re.fullmatch(r"([0-9]{1,30})(?:-([0-9]{1,30}))?", text.strip())
    if not found:
        raise InputError(f"{quoted(text)} is not a number or a range", "write it like 20 or 5-50")
    fewest = int(found[1])
    return fewest, whole_number(int(found[2] or fewest), fewest, limits.SIMULATED_OBSERVATIONS)


_Prior = Annotated[GivenPrior | None, PlainValidator(_prior)]
_Positive = Annotated[mpq | None, PlainValidator(positive)]
_Places = Annotated[int | None, between(0, limits.ROUNDED_TO)]
_Rule = Annotated[Rule, PlainValidator(rule_named), Flag(f"The scoring rule: {', '.join(RULES)}.", "RULE")]
_USUAL_RULE = RULES["two-sample"]
_READINGS = ("exact", "rounded_to", "relaxed")
_ABOUT_COUNTS = (*_READINGS, "cap", "skip_unreachable", "range_level")

BUDGET_RULE = RULES["brier"]
"""The truthful rule whose scores are bounded, which keeps every part of a budget from being negative."""
IMPLIED_OUTCOMES = 3
"""How many there are where neither a file nor the prior says."""


class ScanOptions(TableOptions):
    """How to read a society."""

    exclusive: ClassVar[dict[tuple[str, ...], str]] = {
        _READINGS: "different readings of the reports",
        ("jobs", "scheduler"): "different ways to spread the work",
    }

    prior: Annotated[_Prior, Flag("The prior that the agents used: 1, or 2,1, or rain=2,sun=1.", "PRIOR")] = (
        None
    )
    scale: Annotated[_Positive, Flag("The number of agents in all. Overrides the file.", "H")] = None
    exact: Annotated[bool, Flag("Take every decimal as written, never as rounded.")] = False
    rounded_to: Annotated[
        _Places, Flag("Take every decimal of p and b as rounded to N places.", "N", int)
    ] = None
    relaxed: Annotated[bool, Flag("Take reports as stated beliefs, whose counts need not be whole.")] = False
    cap: Annotated[_Positive, Flag("Scale any type's counts down to N observations.", "N")] = None
    skip_unreachable: Annotated[bool, Flag("Leave out unreachable types, with their share of the scale.")] = (
        False
    )
    normalize: Annotated[bool, Flag("Divide the masses by their sum.")] = False
    range_level: Annotated[
        mpq, PlainValidator(_level), Flag("How sure people are of their range from low to high.", "LEVEL")
    ] = mpq(9, 10)
    percent: Annotated[bool, Flag("Read 25 as 25%, in p, b, low and high.", is_minor=True)] = False


class CombineOptions(ScanOptions):
    combine: Annotated[bool, Flag("Join the types of all the files into one society.")] = False


class AggregateOptions(CombineOptions):
    interval: Annotated[
        mpq | None,
        PlainValidator(_level),
        Flag("Add a credible interval for each outcome's chance, such as 0.95.", "LEVEL"),
    ] = None
    jobs: Annotated[int, between(1, limits.JOBS), Flag("Spread the files over N processes.", "N", int)] = 1
    scheduler: Annotated[
        str | None, Flag("Spread them over a Dask cluster. Needs the cluster extra.", "ADDRESS")
    ] = None


class CheckOptions(CombineOptions):
    unused = ("cap", "skip_unreachable")


class FileOptions(ScanOptions):
    """For the jobs that recover no counts."""

    unused = _ABOUT_COUNTS


class VerifyOptions(ScanOptions):
    unused = ("cap",)

    rule: _Rule = _USUAL_RULE
    up_to: Annotated[
        int,
        between(0, limits.ENUMERATED_TYPES),
        Flag("In place of a file, check every type with at most N observations.", "N", int),
    ] = 6
    deviations: Annotated[
        int,
        between(0, limits.DEVIATIONS),
        Flag("Boundary, other types' and random reports to try on each type.", "N", int),
    ] = 12
    seed: Seed = 0
    p: Annotated[
        Sequence[Stated] | Mapping[str, Stated] | None,
        PlainValidator(_shares),
        Flag("Price one misreport, with this p and the b of --b.", "P"),
    ] = None
    b: Annotated[Stated | None, PlainValidator(stated), Flag("The b of that misreport.", "B")] = None
    type_name: Annotated[str | None, Flag("Check only the type of this name.", "NAME", names=("--type",))] = (
        None
    )

    counts: Annotated[
        Any, Flag("Price each report against the counts that its sender saw, from this file.", "FILE")
    ] = None

    @model_validator(mode="after")
    def _has_one_task(self) -> Self:
        others = ("up_to", "deviations", "p", "b", "rounded_to", "skip_unreachable")
        if self.counts is not None and (other := next(filter(self.is_given, others), None)):
            raise InputError(
                f"{self.flag_of(other)} has no use beside --counts, which prices reports as they are written",
                "leave out one of them",
            )
        return self

    @model_validator(mode="after")
    def _has_a_whole_misreport(self) -> Self:
        if (self.p is None) != (self.b is None):
            raise InputError("a misreport has both a p and a b", "pass --p and --b together")
        return self


class ScoreOptions(FileOptions):
    prior: Annotated[
        _Prior, Flag("Not needed, and only checked against the file's.", "PRIOR", is_minor=True)
    ] = None
    samples: Annotated[
        Any, Flag("The two samples, or a file with x1 and x2 for each question or round.", "X1,X2")
    ]
    rule: _Rule = _USUAL_RULE
    stake: Annotated[_Positive, Flag("Pay each agent base + stake × score.", "AMOUNT")] = None
    budget: Annotated[
        mpq | None,
        PlainValidator(_budget),
        Flag("Share this among the names, over all questions and rounds, by the brier rule.", "AMOUNT"),
    ] = None
    base: Annotated[mpq, PlainValidator(exact), Flag("The fixed part of a payment.", "AMOUNT")] = mpq(0)
    precision: Annotated[
        int, between(1, limits.PRECISION), Flag("Significant digits, correctly rounded.", "N", int)
    ] = 15

    @model_validator(mode="after")
    def _pays_one_way(self) -> Self:
        if self.budget is None:
            return self
        if other := next(filter(self.is_given, ("stake", "base")), None):
            raise InputError(f"--budget and {self.flag_of(other)} are different ways to pay", "choose one")
        if self.is_given("rule") and self.rule != BUDGET_RULE:
            raise InputError(
                f"a budget is shared by the {BUDGET_RULE} rule, as no other is both truthful and bounded",
                "leave out --rule, or pay by --stake",
            )
        return self

    @model_validator(mode="after")
    def _has_a_stake_for_its_base(self) -> Self:
        if self.stake is None and self.is_given("base"):
            raise InputError("--base is part of a payment, which needs a stake", "pass --stake too")
        return self


class SimulateOptions(Options):
    outcomes: Annotated[
        Outcomes | None,
        PlainValidator(_outcomes),
        Flag(f"How many outcomes, or a society's labels; by default {IMPLIED_OUTCOMES} in a society.", "K"),
    ] = None
    types: Annotated[
        int, between(1, limits.SIMULATED_OBSERVATIONS), Flag("How many types, of one agent each.", "N", int)
    ] = 10
    observations: Annotated[
        tuple[int, int], PlainValidator(_range), Flag("The draws that each agent sees, or their range.", "N")
    ] = (1, 100)
    prior: Annotated[
        GivenPrior, PlainValidator(_prior), Flag("The prior of the agents and the draws.", "PRIOR")
    ] = mpq(1)
    rounded_to: Annotated[_Places, Flag("Write p and b rounded to N places.", "N", int)] = None
    seed: Seed = 0


def implied_outcomes(prior: GivenPrior) -> Outcomes:
    """Where there is no file to name them."""
    if isinstance(prior, Mapping):
        return Outcomes(tuple(prior), ordered=True)
    return Outcomes.numbered(len(prior) if isinstance(prior, Sequence) else IMPLIED_OUTCOMES)
