"""The pydantic models that define the formats, with every rule that needs no counts."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self, TypeVar

from gmpy2 import mpq, mpz
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainSerializer,
    PlainValidator,
    Tag,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from dirichlet_cli.core.errors import DaggError, InputError, UnreachableError
from dirichlet_cli.core.labels import Outcomes, by_label, cleaned
from dirichlet_cli.core.numbers import Stated, brief, positive, stated, stated_positive, whole
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.recovery import GivenPrior

_Value = TypeVar("_Value")

_FLOAT_NOISE = mpq(1, 10**13)


def _schema(**bounds: Any) -> WithJsonSchema:
    pattern = r"^\s*[+-]?([0-9]+ */ *[0-9]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*%?)\s*$"
    return WithJsonSchema({"type": ["string", "number"], "pattern": pattern, **bounds})


def _sample_size(given: object) -> Stated:
    size = stated(given)
    if size.numerator < 0 or (isinstance(given, str) and "%" in given):
        raise InputError(f"{quoted(str(given))} is not a number of cases", "give 0 or more, such as 10")
    return size


_AS_TEXT = PlainSerializer(str, return_type=str, when_used="json")

Probability = Annotated[Stated, PlainValidator(stated), _AS_TEXT, _schema()]
Positive = Annotated[mpq, PlainValidator(positive), _AS_TEXT, _schema(exclusiveMinimum=0)]
Mass = Annotated[Stated, PlainValidator(stated_positive), _AS_TEXT, _schema(exclusiveMinimum=0)]
SampleSize = Annotated[Stated, PlainValidator(_sample_size), _AS_TEXT, _schema(minimum=0)]
Count = Annotated[mpz, PlainValidator(whole), _AS_TEXT, _schema(minimum=0)]


def _label(given: object) -> str | None:
    if given is None:
        return None
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise InputError("a label must be text", 'write it in quotes, like "rain"')
    return cleaned(str(given))


def _shape(given: object) -> str:
    if isinstance(given, dict):
        return "by outcome"
    return "in order" if hasattr(given, "__len__") and not isinstance(given, str) else "one number"


def _listed_shape(given: object) -> str:
    return "by outcome" if isinstance(given, dict) else "in order"


_SHAPES = ("by outcome", "in order", "one number")

_Text = Annotated[str, WithJsonSchema({"type": ["string", "number"]})]
Label = Annotated[_Text | None, BeforeValidator(_label)]
OutcomeLabel = Annotated[_Text, BeforeValidator(lambda given: _label(given) or "")]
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

    name: Label = Field(None, description="A label for messages and tables.")
    question: Label = Field(None, description="Each question is a society of its own.")
    round: Label = Field(None, description="So is each round of a question.")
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


class SentType(Member):
    """A type as a file has it. Its numbers may be anything, so that the engine can say all that is wrong."""

    model_config = ConfigDict(
        json_schema_extra={
            "additionalProperties": True,
            "anyOf": [{"required": ["b"]}, {"required": ["n"]}, {"required": ["low", "high"]}],
        }
    )

    p: PerOutcome[Probability] = Field(description="The predictive distribution for one draw.")
    b: Probability | None = Field(None, description="The probability that two draws match.")
    n: SampleSize | None = Field(None, description="In place of b: as if n cases had been seen.")
    low: Probability | None = Field(None, description="In place of b: a range for the first of two outcomes.")
    high: Probability | None = Field(None, description="The other end of that range.")

    @model_validator(mode="after")
    def _one_confidence(self) -> Self:
        if (self.low is None) != (self.high is None):
            end = "low" if self.low is None else "high"
            raise InputError("it is missing, but the other end of the range is given", "give both", place=end)
        given = [name for name in ("b", "n", "low") if getattr(self, name) is not None]
        if not given:
            raise InputError("the confidence is missing", "give b, or n, or low and high")
        if len(given) > 1:
            spare = "low,high" if given[-1] == "low" else given[-1]
            raise InputError(
                f"the confidence is given twice, as {given[0]} and as {given[-1]}",
                f"keep one, or pass --ignore {spare}",
            )
        return self


class Type(SentType):
    """A report, and the part of the society that sends it."""

    @model_validator(mode="after")
    def _has_probabilities(self) -> Self:
        for number in (
            *(self.p.values() if isinstance(self.p, dict) else self.p),
            self.b,
            self.low,
            self.high,
        ):
            if number is None:
                continue
            is_inside = 0 <= number.numerator <= number.denominator
            if not is_inside and not -_FLOAT_NOISE < number.value < 1 + _FLOAT_NOISE:
                raise UnreachableError(f"{brief(number)} is not a probability", "keep p and b from 0 to 1")
        return self


class CountedType(Member):
    """A type with its counts in place of its report."""

    counts: PerOutcome[Count] | None = Field(
        description="How often each outcome was seen; null if a report did not pin that."
    )


class Setting(_Model):
    """What all the types of a society share."""

    question: Label = Field(None, description="The question of every type that names none.")
    round: Label = Field(None, description="The round of every type that names none.")
    outcomes: list[OutcomeLabel] | None = Field(
        None, description='By default the keys of p, else "1" to "K".'
    )
    prior: PriorField | None = Field(
        None, description="The common Dirichlet prior. One number serves for all."
    )
    scale: Positive | None = Field(None, description="H, the number of agents. Required with masses.")

    def outcomes_for(
        self, first: Sequence[object] | Mapping[str, object], prior: GivenPrior | None = None
    ) -> Outcomes:
        """From the first type's p or counts, and any prior that is given beside the society."""
        if self.outcomes is not None:
            return Outcomes(tuple(self.outcomes), ordered=True)
        if isinstance(first, Mapping):
            return Outcomes(tuple(cleaned(key) or "" for key in first), ordered=False)
        numbered = Outcomes.numbered(len(first))
        for each in (self.prior, prior):
            if isinstance(each, Mapping) and set(each) != set(numbered.labels):
                return Outcomes(tuple(cleaned(key) or "" for key in each), ordered=True)
        return numbered

    def _require_one_for_each_outcome(self, field: str, vectors: Sequence[Any]) -> None:
        known = [(number, vector) for number, vector in enumerate(vectors) if vector is not None]
        outcomes = self.outcomes_for(known[0][1]) if known else None
        for place, values in [
            ("prior", self.prior),
            *((f"types[{number}], {field}", each) for number, each in known),
        ]:
            try:
                if outcomes and isinstance(values, list | dict):
                    outcomes.arrange(values)
            except InputError as error:
                raise error.at(place) from None


class Society(Setting):
    """Types of agents, each with a report (p, b), under a common prior."""

    types: list[Type] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_its_outcomes(self) -> Self:
        self._require_one_for_each_outcome("p", [member.p for member in self.types])
        return self


class Counts(Setting):
    """A society with each type's counts in place of its report."""

    types: list[CountedType] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_its_outcomes(self) -> Self:
        self._require_one_for_each_outcome("counts", [member.counts for member in self.types])
        return self


def labels_of(question: str | None, name: object = None, round: str | None = None) -> list[str]:
    labels = {"question": question, "round": round, "type": name}
    return [f"{kind} {quoted(label)}" for kind, label in labels.items() if isinstance(label, str)]


_Built = TypeVar("_Built", bound=BaseModel)


def validated(model: type[_Built], fields: object) -> _Built:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise faults_of(error)[0] from None


def faults_of(error: ValidationError, outcomes: tuple[str, ...] = ()) -> list[DaggError]:
    """Pydantic's complaints in dagg's words, each placed at its field."""
    return [_reworded(complaint).at(_field(complaint["loc"], outcomes)) for complaint in error.errors()]


def _reworded(complaint: Any) -> DaggError:
    if isinstance(own := complaint.get("ctx", {}).get("error"), DaggError):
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
            # After the index of a type comes its field, and after a field an outcome.
            path += f", {step}" if path.endswith("]") else f" of {quoted(step)}" if path else step
    return path
