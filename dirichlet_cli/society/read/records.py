"""What every reader of societies and counts gives: headings, and batches of records under them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar
from unicodedata import normalize

from gmpy2 import mpq
from pydantic import ValidationError

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.labels import names_a_total, totals_fault
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.prior import GivenPrior, Prior
from dirichlet_cli.society.models import Member, Setting, faults_of
from dirichlet_cli.society.outcomes import Outcomes

if TYPE_CHECKING:
    from dirichlet_cli.society.screen.columns import Columns

_Member = TypeVar("_Member", bound=Member)
_Error = TypeVar("_Error", bound=DaggError)


class Layout(NamedTuple):
    """What a type holds beside its name, question and weight."""

    vector: str
    """The field with a value for each outcome. Its columns start with its first letter."""
    scalars: tuple[str, ...]

    @property
    def fields(self) -> tuple[str, ...]:
        return ("name", "question", "mass", "agents", *self.scalars)


REPORTS = Layout("p", ("b",))
COUNTS = Layout("counts", ())


@dataclass(frozen=True)
class FileOptions:
    prior: GivenPrior | None = None
    scale: mpq | None = None
    """The scale overrides the file's."""
    ignore: frozenset[str] = frozenset()
    needs_prior: bool = True
    exact_labels: bool = False
    prior_must_agree: bool = True
    """Reports depend on the prior that they were made under. Counts do not."""

    @property
    def given(self) -> list[str]:
        return [name for name in ("prior", "scale") if getattr(self, name) is not None]


@dataclass(frozen=True, eq=False)
class Heading:
    """What the types of one table or JSON document share."""

    index: int
    place: str
    position_format: str
    outcomes: Outcomes
    question: str | None
    scale: mpq | None
    known_prior: Prior | None

    @classmethod
    def of(
        cls,
        index: int,
        place: str,
        position_format: str,
        outcomes: Outcomes,
        setting: Setting,
        options: FileOptions,
    ) -> "Heading":
        given = setting.prior if options.prior is None else options.prior
        if given is None and options.needs_prior:
            raise InputError(
                "no prior is given, and there is no default, since a wrong prior gives a wrong q",
                "pass the one that the agents used, as in --prior 1, or put it in the file",
            )
        try:
            prior = None if given is None else Prior.over(outcomes, given)
        except InputError as error:
            raise error.at("prior" if options.prior is None else "--prior") from None
        if prior and options.prior is not None and setting.prior is not None and options.prior_must_agree:
            _require_same_prior(prior, setting.prior, outcomes)
        return cls(
            index, place, position_format, outcomes, setting.question, options.scale or setting.scale, prior
        )

    @property
    def prior(self) -> Prior:
        assert self.known_prior is not None, "the file was opened without needing a prior"
        return self.known_prior

    def question_of(self, own: object) -> str | None:
        """A type's own question, or else the heading's."""
        return normalize("NFC", own) if isinstance(own, str) and own.strip() else self.question

    def where(self, position: int) -> str:
        return self.position_format.format(position)


def _require_same_prior(given: Prior, in_file: GivenPrior, outcomes: Outcomes) -> None:
    remedy = "leave out --prior; or, if the agents used it, pass --ignore prior too"
    try:
        own = Prior.over(outcomes, in_file)
    except InputError as error:
        raise InputError(error.problem, f"{error.remedy}; or pass --ignore prior", place="prior") from None
    if own.values != given.values:
        theirs, ours = own.written(outcomes.labels), given.written(outcomes.labels)
        raise InputError(f"the two priors differ: the file has {theirs}, and --prior is {ours}", remedy)


class Record(NamedTuple):
    """One type as the file has it. Its position is its line in a table, or its index in JSON."""

    heading: Heading
    position: int
    fields: dict[str, Any]
    fault: InputError | None = None

    @property
    def question(self) -> str | None:
        return self.heading.question_of(self.fields.get("question"))

    def validated(self, model: type[_Member]) -> _Member | list[InputError]:
        try:
            return [self.placed(self.fault)] if self.fault else model.model_validate(self.fields)
        except ValidationError as error:
            return [self.placed(fault) for fault in faults_of(error, self.heading.outcomes.labels)]

    def placed(self, error: _Error) -> _Error:
        name, question = self.fields.get("name"), self.question
        if any(map(names_a_total, (name, question))):
            total = totals_fault(error.problem)
            error = type(error)(total.problem, total.remedy, (), error.place)
        return error.at(
            self.heading.place,
            self.heading.where(self.position),
            "" if question is None else f"question {quoted(question)}",
            f"type {quoted(name)}" if isinstance(name, str) else "",
        )


class Batch(Protocol):
    """Some consecutive types. All have the same outcomes and prior."""

    @property
    def size(self) -> int:
        """About how many bytes of the file it covers."""

    def records(self) -> Iterator[Record]: ...

    def columns(self) -> "Columns | None":
        """The same types for the screen, if they can be had in bulk."""


@dataclass
class Remarks:
    """What a reader has to say beside its records. A second pass adds nothing new."""

    notes: dict[str, None] = field(default_factory=dict)
    broken: dict[int, InputError] = field(default_factory=dict)
    """The fault of each JSON document whose types could not be read, by its index."""

    def note(self, text: str) -> None:
        self.notes[text] = None


class Reader(Protocol):
    remarks: Remarks

    def batches(self) -> Iterator[Batch]:
        """The whole file, from its start."""
