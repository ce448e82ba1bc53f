"""What the types of one society share, once the options have had their say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.labels import Outcomes, names_a_total, totals_fault
from dirichlet_cli.society.engine.recovery import GivenPrior, Prior
from dirichlet_cli.society.models import Setting, labels_of
from dirichlet_cli.tables.source import Places

_Error = TypeVar("_Error", bound=DaggError)


class Topic(NamedTuple):
    """What tells one society of a table from the others."""

    question: str | None = None
    round: str | None = None

    def json(self) -> dict[str, object]:
        keys: dict[str, object] = {} if self.question is None else {"question": self.question}
        return keys if self.round is None else keys | {"round": self.round}


class ListPlaces(Places):
    """For a list of types, in JSON or in a model."""

    def of(self, line: int, column: int | None = None) -> str:
        return f"types[{line}]"


@dataclass(frozen=True, eq=False)
class Heading:
    """A JSON document or a model has one. A table has one for each set of outcomes and prior."""

    index: int
    place: str
    places: Places
    """A type's position is its line in a table, or its index in a list of types."""
    outcomes: Outcomes
    topic: Topic
    """Of every type that names none."""
    scale: mpq | None
    known_prior: Prior | None
    columns: Mapping[str, int] = field(default_factory=dict)
    """Where each field stands in a table, by the name that faults give it."""
    is_yes_or_no: bool = False
    """Whether only the chance of yes is written, so that the other p shows no digits of its own."""

    @property
    def prior(self) -> Prior:
        assert self.known_prior is not None, "the file was opened without needing a prior"
        return self.known_prior

    @property
    def written_outcomes(self) -> tuple[str, ...]:
        return self.outcomes.labels[: 1 if self.is_yes_or_no else None]

    def topic_of(self, question: str | None, round: str | None) -> Topic:
        return Topic(question or self.topic.question, round or self.topic.round)

    def where(self, position: int) -> str:
        return self.places.of(position)

    def placed(self, error: _Error, position: int, question: str | None, name: object) -> _Error:
        """The fault of one type, with all that helps to find it."""
        if names_a_total(name) or names_a_total(question):
            total = totals_fault(error.problem)
            error = type(error)(total.problem, total.remedy, (), error.place)
        column = self.columns.get(error.place)
        where = self.where(position) if column is None else self.places.of(position, column)
        return error.at(self.place, where, *labels_of(question, name))


@dataclass(frozen=True)
class Overrides:
    """The prior and the scale that were given beside a file."""

    prior: GivenPrior | None
    scale: mpq | None
    needs_prior: bool
    may_replace_prior: bool
    """Reports depend on the prior that they were made under. Counts do not."""

    def heading(
        self, index: int, place: str, places: Places, outcomes: Outcomes, setting: Setting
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
        topic, scale = Topic(setting.question, setting.round), self.scale or setting.scale
        return Heading(index, place, places, outcomes, topic, scale, given or own)


def _prior_over(outcomes: Outcomes, given: GivenPrior | None, place: str) -> Prior | None:
    try:
        return None if given is None else Prior.over(outcomes, given)
    except InputError as error:
        raise error.at(place) from None
