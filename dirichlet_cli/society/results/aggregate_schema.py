"""The JSON of an aggregate, as a type from which its schema is made."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from dirichlet_cli.society.results.summary import Status

Fraction = Annotated[str, Field(pattern=r"^[0-9]+(/[0-9]+)?$")]
Signed = Annotated[str, Field(pattern=r"^-?[0-9]+(/[0-9]+)?$")]


class ConflictLine(TypedDict):
    """The test that all the types drew from one θ, and the names of those that differ most."""

    p_value: float
    dispersion: float
    most: list[str]


class LargestLine(TypedDict):
    """The type with the largest share of the evidence, and how many have that share."""

    name: str | None
    place: str
    share: float
    ties: int


class PrecisionLine(TypedDict):
    """How far the decimals of p and of b were trusted."""

    p: Fraction
    b: Fraction


class UnpinnedLine(TypedDict):
    """A report that several vectors of counts fit. A null `most` is no bound on its observations."""

    name: str | None
    place: str
    fewest: Fraction
    most: Fraction | None


class AggregateLine(TypedDict):
    """One line of `dagg aggregate --format json`."""

    file: NotRequired[str]
    question: NotRequired[str]
    round: NotRequired[str]
    outcomes: list[str]
    q: list[Fraction] | None
    q_decimal: list[float] | None
    alpha: list[Fraction] | None
    q_bounds: NotRequired[list[tuple[Fraction, Fraction]]]
    level: NotRequired[float]
    interval: NotRequired[list[tuple[float, float]] | None]
    conflict: NotRequired[ConflictLine | None]
    types: int
    status: Status
    precision: NotRequired[PrecisionLine]
    unpinned: NotRequired[list[UnpinnedLine]]
    adjusted: NotRequired[int]
    negative: NotRequired[int]
    normalized: NotRequired[bool]
    prior: list[Fraction]
    scale: Fraction
    observations: Signed | None
    largest: LargestLine | None
    cap: NotRequired[Fraction]
    range_level: NotRequired[Fraction]
    files: NotRequired[list[str]]
    skipped: NotRequired[list[str]]
    timing: NotRequired[dict[str, float]]
