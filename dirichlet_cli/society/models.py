"""The pydantic models that define the file formats."""

from typing import Annotated, Any, Self, TypeVar

from gmpy2 import mpq
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import by_label
from dirichlet_cli.core.numbers import Count, Mass, Positive, Probability
from dirichlet_cli.core.wording import quoted


def label(given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise InputError("a label must be text", 'write it in quotes, like "rain"')
    return str(given)


def _shape(given: object) -> str:
    if isinstance(given, dict):
        return "by outcome"
    return "in order" if hasattr(given, "__len__") and not isinstance(given, str) else "one number"


def _listed_shape(given: object) -> str:
    return "by outcome" if isinstance(given, dict) else "in order"


_SHAPES = ("by outcome", "in order", "one number")
_Value = TypeVar("_Value")

Label = Annotated[str, BeforeValidator(label), WithJsonSchema({"type": ["string", "number"]})]
PerOutcome = Annotated[
    Annotated[list[_Value], Tag("in order")] | Annotated[dict[str, _Value], Tag("by outcome")],
    Discriminator(_listed_shape),
    BeforeValidator(by_label),
]
PriorField = Annotated[
    Annotated[list[Positive], Tag("in order")]
    | Annotated[dict[str, Positive], Tag("by outcome")]
    | Annotated[Positive, Tag("one number")],
    Discriminator(_shape),
    BeforeValidator(by_label),
]


class _Model(BaseModel):
    # Files may hold other keys, which the readers name and drop before a model sees them.
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, json_schema_extra={"additionalProperties": True}
    )


class Member(_Model):
    """What a type has beside its report or its counts."""

    name: Label | None = Field(None, description="A label for messages and tables.")
    question: Label | None = Field(None, description="Each question is a society of its own.")
    mass: Mass | None = Field(None, description="The type's share of the society. Masses sum to 1.")
    agents: Positive | None = Field(None, description="The type's head count, in place of a mass.")

    @model_validator(mode="after")
    def _one_weight(self) -> Self:
        if self.mass is not None and self.agents is not None:
            raise InputError("the type has both a mass and agents", "keep one of them")
        return self

    @property
    def weighting(self) -> str | None:
        """The field that gives the type its weight, if any does."""
        return "mass" if self.mass is not None else "agents" if self.agents is not None else None

    @property
    def weight(self) -> mpq:
        return self.mass.value if self.mass is not None else self.agents or mpq(1)


class Type(Member):
    """A report, and the part of the society that sends it."""

    p: PerOutcome[Probability] = Field(description="The predictive distribution for one draw.")
    b: Probability = Field(description="The probability that two draws match.")


class CountedType(Member):
    """A type with its counts in place of its report."""

    counts: PerOutcome[Count] | None = Field(
        description="How often each outcome was seen; null if a report did not pin that."
    )


class Setting(_Model):
    """What all the types of a society share."""

    question: Label | None = Field(None, description="The question of every type that names none.")
    outcomes: list[Label] | None = Field(None, description='By default the keys of p, else "1" to "K".')
    prior: PriorField | None = Field(
        None, description="The common Dirichlet prior. One number serves for all."
    )
    scale: Positive | None = Field(None, description="H, the number of agents. Required with masses.")


class Society(Setting):
    """Types of agents, each with a report (p, b), under a common prior."""

    types: list[Type] = Field(min_length=1)


class Counts(Setting):
    """A society with each type's counts in place of its report."""

    types: list[CountedType] = Field(min_length=1)


def faults_of(error: ValidationError, outcomes: tuple[str, ...] = ()) -> list[InputError]:
    """Pydantic's complaints in dagg's words, each placed at its field."""
    return [_reworded(complaint).at(_field(complaint["loc"], outcomes)) for complaint in error.errors()]


def _reworded(complaint: Any) -> InputError:
    if isinstance(own := complaint.get("ctx", {}).get("error"), InputError):
        return own
    if complaint["type"] == "missing":
        return InputError("it is missing", "add it")
    if complaint["type"] == "list_type":
        return InputError("expected a list", "give one value for each outcome")
    return InputError(complaint["msg"], "see `dagg schema` for the format")


def _field(steps: tuple[str | int, ...], outcomes: tuple[str, ...]) -> str:
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += f" of {quoted(outcomes[step])}" if step < len(outcomes) else f"[{step}]"
        elif step not in _SHAPES:
            path += f" of {quoted(step)}" if path else step
    return path
