"""The pydantic models that define the formats, with every rule that needs no counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
from dirichlet_cli.core.labels import Outcomes, by_label, cleaned, names_a_total, totals_fault
from dirichlet_cli.core.numbers import Stated, brief, positive, stated, stated_positive, whole
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.recovery import GivenPrior, Prior

_Value = TypeVar("_Value")
_Error = TypeVar("_Error", bound=DaggError)

_FLOAT_NOISE = mpq(1, 10**13)


def _schema(**bounds: Any) -> WithJsonSchema:
    pattern = r"^\s*[+-]?([0-9]+ */ *[0-9]+|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*%?)\s*$"
    return WithJsonSchema({"type": ["string", "number"], "pattern": pattern, **bounds})


_AS_TEXT = PlainSerializer(str, return_type=str, when_used="json")

Probability = Annotated[Stated, PlainValidator(stated), _AS_TEXT, _schema()]
Positive = Annotated[mpq, PlainValidator(positive), _AS_TEXT, _schema(exclusiveMinimum=0)]
Mass = Annotated[Stated, PlainValidator(stated_positive), _AS_TEXT, _schema(exclusiveMinimum=0)]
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

    p: PerOutcome[Probability] = Field(description="The predictive distribution for one draw.")
    b: Probability = Field(description="The probability that two draws match.")


class Type(SentType):
    """A report, and the part of the society that sends it."""

    @model_validator(mode="after")
    def _has_probabilities(self) -> Self:
        for number in (*(self.p.values() if isinstance(self.p, dict) else self.p), self.b):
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


@dataclass(frozen=True, eq=False)
class Heading:
    """What the types of one table, JSON document or model share, once the options have had their say."""

    index: int
    place: str
    position_format: str
    """A type's position is its line in a table, or its index in a list of types."""
    outcomes: Outcomes
    question: str | None
    scale: mpq | None
    known_prior: Prior | None

    @property
    def prior(self) -> Prior:
        assert self.known_prior is not None, "the file was opened without needing a prior"
        return self.known_prior

    def where(self, position: int) -> str:
        return self.position_format.format(position)

    def placed(self, error: _Error, position: int, question: str | None, name: object) -> _Error:
        """The fault of one type, with all that helps to find it."""
        if names_a_total(name) or names_a_total(question):
            total = totals_fault(error.problem)
            error = type(error)(total.problem, total.remedy, (), error.place)
        return error.at(self.place, self.where(position), *labels_of(question, name))


def labels_of(question: str | None, name: object = None) -> list[str]:
    labels = {"question": question, "type": name}
    return [f"{kind} {quoted(label)}" for kind, label in labels.items() if isinstance(label, str)]


@dataclass(frozen=True)
class Overrides:
    """The prior and the scale that were given beside a file."""

    prior: GivenPrior | None
    scale: mpq | None
    needs_prior: bool
    may_replace_prior: bool
    """Reports depend on the prior that they were made under. Counts do not."""

    def heading(
        self, index: int, place: str, position_format: str, outcomes: Outcomes, setting: Setting
    ) -> Heading:
        if self.prior is None and setting.prior is None and self.needs_prior:
            raise InputError(
                "no prior is given, and there is no default, since a wrong prior gives a wrong q",
                "pass the one that the agents used, as in --prior 1, or put it in the file",
            )
        given = _prior_over(outcomes, self.prior, "--prior")
        own = None if given and self.may_replace_prior else _prior_over(outcomes, setting.prior, "prior")
        if given and own and given.values != own.values:
            theirs, ours = own.written(outcomes.labels), given.written(outcomes.labels)
            raise InputError(
                f"the two priors differ: the society has {theirs}, and --prior gives {ours}",
                "leave out --prior; or, if the agents used it, pass --ignore prior too",
            )
        scale = self.scale or setting.scale
        return Heading(index, place, position_format, outcomes, setting.question, scale, given or own)


def _prior_over(outcomes: Outcomes, given: GivenPrior | None, place: str) -> Prior | None:
    try:
        return None if given is None else Prior.over(outcomes, given)
    except InputError as error:
        raise error.at(place) from None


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
            path += f" of {quoted(step)}" if path else step
    return path
