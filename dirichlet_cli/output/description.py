"""How a result describes itself: as JSON, as tidy rows, and as a page. Each writer takes one of the three."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from dirichlet_cli.core.job import Run
from dirichlet_cli.core.wording import counted

_Result = TypeVar("_Result")

MOST_ROWS = 1000
"""A page that lists types shows no more than these."""
LONGEST_LABEL = 1000
"""A report shortens only labels of more characters."""
_REPORT_WIDTH = 110


class LongLine(NamedTuple):
    """A JSON object with one list that is too long to hold, and whose items are therefore text already."""

    before: Mapping[str, object]
    key: str
    items: Iterable[list[str]]
    after: Mapping[str, object]


JsonLine = Mapping[str, object] | LongLine

Kind = Literal["text", "exact", "decimal", "number"]
"""Users' text; a number as a string, which must stay as it is written; a decimal as a string, such as a
score, which people compute with; or a Python number."""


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

    def one_by_one(self) -> Iterator[Sequence[Any]]:
        return (row for batch in self.batches for row in zip(*batch, strict=True))


Tone = Literal["good", "doubtful", "bad", "strong", "faint"]


class Marked(NamedTuple):
    text: str
    tone: Tone


class Bar(NamedTuple):
    """Solid up to `low` and faint from there to `high`, as shares of the column's width."""

    low: float
    high: float


class Strip(NamedTuple):
    """Marks along a line, for a report. Places are shares of its length, and may lie past either end."""

    point: float | None
    span: tuple[float, float] | None = None
    dots: Sequence[float] = ()
    """Single answers, above the line."""
    earlier: float | None = None
    """Where the point was before."""
    tone: Tone | None = None


class Link(NamedTuple):
    """To a section of a report."""

    text: str
    anchor: str


Ticks = Sequence[tuple[float, str]]
PERCENT_TICKS: Ticks = ((0, "0%"), (0.25, "25%"), (0.5, "50%"), (0.75, "75%"), (1, "100%"))

Cell = str | Marked | Bar | Strip | Link


class PageColumn(NamedTuple):
    header: str
    kind: Literal["text", "word", "number", "bar", "strip"] = "number"
    """Text may be folded over several lines, and a word is not."""
    width: int | None = None
    ticks: Ticks = PERCENT_TICKS
    """The scale of its strips."""


class Title(NamedTuple):
    names: Sequence[str]
    facts: Sequence[str | Marked] = ()


class Listing(NamedTuple):
    columns: Sequence[PageColumn]
    rows: Sequence[Sequence[Cell]]
    """In a report, a row of one cell is a heading for those below it."""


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


class Alert(NamedTuple):
    """What the reader of a report must not miss."""

    headline: str
    text: str


class Calibration(NamedTuple):
    """A square figure of how often things happened against the probability that they were given."""

    curves: Mapping[str, Sequence[tuple[float, float, int]]]
    """By name, the points with their numbers of cases. The last curve stands out."""
    x_title: str
    y_title: str


class Section(NamedTuple):
    heading: str
    blocks: "Report"
    anchor: str | None = None


Report = Iterable[Title | Listing | Facts | Sentence | Lines | Alert | Calibration | Section]
"""A page for a browser, which has room for figures."""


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

    @classmethod
    def rows_of(cls, results: Sequence[_Result]) -> Rows:
        """For results that a caller in Python holds, without their runs."""
        return cls([Run("", list(results))]).rows()

    def page(self, width: int) -> Page:
        """For a reader who has so many characters across. Files that dagg reads back have no page."""
        raise NotImplementedError

    def report(self) -> Report:
        """For a result that has more to say than a terminal can hold."""
        yield from self.page(_REPORT_WIDTH)
        yield from messages_of(self.runs)

    def plot(self, path: Path) -> None:
        """Only for the commands that take --plot."""
        raise NotImplementedError


def messages_of(runs: Sequence[Run[Any]]) -> Report:
    """A report is passed on to people who never saw the command's errors and notes."""
    if faults := [fault for run in runs for fault in run.faults]:
        lines = [line for fault in faults[:MOST_ROWS] for line in fault.lines()]
        yield Section(counted(len(faults), "fault") + " in the input", [Lines(lines)])
    if notes := [note for run in runs for note in run.notes]:
        yield Section("Notes", [Sentence([note]) for note in notes[:MOST_ROWS]])


def omitted(count: int, noun: str) -> list[Fact]:
    return [("not shown", f"{counted(count, noun)}; --format csv or json has them all")] if count > 0 else []
