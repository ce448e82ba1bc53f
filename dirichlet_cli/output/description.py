"""How a result describes itself: as JSON, as tidy rows, and as a page. Each writer takes one of the three."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted

_Result = TypeVar("_Result")

MOST_ROWS = 1000
"""A page that lists types shows no more than these."""


class LongLine(NamedTuple):
    """A JSON object with one list that is too long to hold, and whose items are therefore text already."""

    before: Mapping[str, object]
    key: str
    items: Iterable[list[str]]
    after: Mapping[str, object]


JsonLine = Mapping[str, object] | LongLine

Kind = Literal["text", "exact", "number"]
"""Users' text; a fraction or a decimal as a string, which must keep every digit; or a Python number."""


class Rows(NamedTuple):
    columns: Sequence[tuple[str, Kind]]
    batches: Iterable[Sequence[Sequence[Any]]]
    """Some rows at a time, as one list of cells for each column. None is a blank cell."""
    setting: str | None = None
    """A line for above the header, such as the prior."""
    csv_text: Iterable[str] | None = None
    """The same rows as CSV, from a result that can write them faster."""

    @classmethod
    def of(cls, columns: Mapping[str, Kind], rows: Iterable[Mapping[str, object]]) -> "Rows":
        """From a mapping for each row. Keys that are not columns are left out."""
        rows = list(rows)
        return cls(list(columns.items()), [[[row.get(name) for row in rows] for name in columns]])


class Marked(NamedTuple):
    text: str
    tone: Literal["good", "doubtful", "bad", "strong"]


class Bar(NamedTuple):
    """Solid up to `low` and faint from there to `high`, as shares of the column's width."""

    low: float
    high: float


class PageColumn(NamedTuple):
    header: str
    kind: Literal["text", "word", "number", "bar"] = "number"
    """Text may be folded over several lines, and a word is not."""
    width: int | None = None


class Title(NamedTuple):
    names: Sequence[str]
    facts: Sequence[str | Marked] = ()


class Listing(NamedTuple):
    columns: Sequence[PageColumn]
    rows: Sequence[Sequence[str | Marked | Bar]]


Fact = tuple[str, str]


class Facts(NamedTuple):
    facts: Sequence[Fact]
    with_time: bool = False
    """Whether the time that the job took follows them."""


class Sentence(NamedTuple):
    parts: Sequence[str | Marked]


class Lines(NamedTuple):
    """Plain and never wrapped, since there may be millions and people search them."""

    lines: Iterable[str]


Page = Iterable[Title | Listing | Facts | Sentence | Lines]


@dataclass
class Description(ABC, Generic[_Result]):
    runs: Sequence[Run[_Result]]
    results: list[_Result] = field(init=False)

    def __post_init__(self) -> None:
        self.results = [result for run in self.runs for result in run.results]

    @abstractmethod
    def json(self, result: _Result) -> Iterable[JsonLine]:
        """The lines for one of the results."""

    @abstractmethod
    def rows(self) -> Rows: ...

    def page(self, width: int) -> Page:
        """For a reader who has so many characters across. Files that dagg reads back have no page."""
        raise NotImplementedError

    def plot(self, path: Path) -> None:
        """Only for the commands that take --plot."""
        raise NotImplementedError


def omitted(count: int, noun: str) -> list[Fact]:
    return [("not shown", f"{counted(count, noun)}; --format csv or json has them all")] if count > 0 else []
