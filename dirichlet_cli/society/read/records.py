"""What every reader of societies and counts gives: batches of records, each under its heading."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.society.models import CountedType, Heading, SentType
from dirichlet_cli.tables.header import Layout

ALIASES = {"alpha0": "prior", "h": "scale", "mu": "mass", "weight": "mass", "id": "name", "type": "name"}
WEIGHTS = ("mass", "agents")

_ABOUT_A_TYPE = ("name", "question", *WEIGHTS)
REPORTS = Layout("society", ("p", "b"), _ABOUT_A_TYPE, ALIASES, numbers=("p", "b"), prefix="p")
COUNTS = Layout("counts", ("counts",), _ABOUT_A_TYPE, ALIASES, numbers=("counts",), prefix="c")
LONG_COUNTS = Layout(
    "counts", ("name", "outcome", "count"), ("question", *WEIGHTS), ALIASES, numbers=("count",)
)


class Record(NamedTuple):
    """One type as its file has it, or as a model if it came as one."""

    heading: Heading
    position: int
    fields: dict[str, Any] | SentType | CountedType
    fault: InputError | None = None


class Batch(Protocol):
    """Some consecutive types. All have the same outcomes and prior."""

    @property
    def size(self) -> int:
        """About how many bytes of the file it covers."""

    def records(self) -> Iterator[Record]: ...


@dataclass
class Remarks:
    """What a reader has to say beside its records. A second pass adds nothing new."""

    notes: dict[str, None] = field(default_factory=dict)
    broken: dict[int, DaggError] = field(default_factory=dict)
    """The fault of each JSON document whose types could not be read, by its index."""


class Reader(Protocol):
    remarks: Remarks

    def batches(self) -> Iterator[Batch]:
        """The whole file, from its start."""
