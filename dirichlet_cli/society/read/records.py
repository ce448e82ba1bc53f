"""What every reader of societies and counts gives: batches of records, each under its heading."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.models import CountedType, SentType
from dirichlet_cli.tables.header import Layout

ALIASES = {"alpha0": "prior", "h": "scale", "mu": "mass", "weight": "mass", "id": "name", "type": "name"}
WEIGHTS = ("mass", "agents")

STATED = ("n", "low", "high")
CONFIDENCE = ("b", *STATED)
KEYS = ("question", "round", "name")
"""The labels that tell one type of a table from the others."""
LABELS = (*KEYS, "outcome")
ONLY_WHEN_LONG = ("outcome", "prior")

_ABOUT_A_TYPE = ("name", "question", "round", *WEIGHTS)
REPORTS = Layout(
    "society",
    ("p", "b"),
    (*_ABOUT_A_TYPE, *STATED, *ONLY_WHEN_LONG),
    ALIASES,
    numbers=("p", "b"),
    prefix="p",
    stand_ins=STATED,
)
COUNTS = Layout("counts", ("counts",), _ABOUT_A_TYPE, ALIASES, numbers=("counts",), prefix="c")
LONG_COUNTS = Layout(
    "counts",
    ("name", "outcome", "count"),
    ("question", "round", *WEIGHTS, "prior"),
    ALIASES,
    numbers=("count",),
)
DRAWS = Layout("samples", ("x1", "x2"))
"""The fields that only a table of samples has."""
SEEN = COUNTS._replace(optional=("count",))
"""The fields that only a table of counts has."""


def with_whole_types(layout: Layout) -> Layout:
    """For a wide table or for JSON, where one row or one object holds all of a type."""
    return layout._replace(optional=tuple(field for field in layout.optional if field not in ONLY_WHEN_LONG))


class Record(NamedTuple):
    """One type as its file has it, or as a model if it came as one."""

    heading: Heading
    position: int
    fields: dict[str, Any] | SentType | CountedType
    fault: InputError | None = None


class Batch(Protocol):
    """Some consecutive types."""

    @property
    def size(self) -> int:
        """About how many bytes of the file it covers."""

    def records(self) -> Iterator[Record]: ...


class Unanswered(NamedTuple):
    """A type that left its question blank."""

    place: str
    topic: Topic
    name: str | None
    heading: Heading | None
    """In a long table its rows still name outcomes and priors. None if they make no heading."""


@dataclass
class Remarks:
    """What a reader has to say beside its records. A second pass adds nothing new."""

    notes: dict[str, None] = field(default_factory=dict)
    broken: dict[int, DaggError] = field(default_factory=dict)
    """The fault of each JSON document whose types could not be read, by its index."""
    unanswered: dict[int, Unanswered] = field(default_factory=dict)
    """By line."""
    trusts_the_order: bool = False
    """Whether it takes adjacent rows for a whole type. What it read then stands only if it is regular."""


class ScatteredRowsError(Exception):
    """A reader that trusts the order of the rows cannot go on, and the next must start again."""


class Reader(Protocol):
    remarks: Remarks

    def batches(self) -> Iterator[Batch]:
        """The whole file, from its start."""
