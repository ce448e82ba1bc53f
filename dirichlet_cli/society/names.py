"""Checks on the names and questions of societies: repeats, lookalikes and totals."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, TypeVar

from dirichlet_cli.core.errors import InputError, RepeatedNameError
from dirichlet_cli.core.labels import lookalike_fault, lookalikes, names_a_total, plainly, totals_fault
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.models import labels_of

if TYPE_CHECKING:
    from dirichlet_cli.tables.tokeniser.fingerprints import NameColumn


class Labelled:
    """The types of one question and round under one heading, as far as their labels go."""

    __slots__ = ("first", "heading", "is_doubted", "names", "question", "round", "size")

    def __init__(self, heading: Heading, topic: Topic, first: int) -> None:
        self.heading, self.first = heading, first
        self.question, self.round = topic
        self.size = 0
        self.names: list[tuple[int, str]] = []
        """Positions and names, but for those that the screen holds in columns."""
        self.is_doubted = False
        """Whether another question or round looks like this one, and may hold some of its types."""

    @property
    def topic(self) -> Topic:
        return Topic(self.question, self.round)

    @property
    def first_place(self) -> str:
        return self.place_of(self.first)

    def place_of(self, position: int) -> str:
        return f"{self.heading.place}, {self.heading.where(position)}"


_Part = TypeVar("_Part", bound=Labelled)


def label_faults(
    parts: Sequence[_Part],
    columns: Sequence[tuple["NameColumn", Mapping[int, _Part]]],
    exact_labels: bool,
    *,
    are_combined: bool = False,
) -> Iterator[tuple[_Part, int, InputError]]:
    """Each fault with its part and position. Combined parts that share a topic are one society."""
    society_of: dict[_Part, Hashable] = {part: part.topic if are_combined else part for part in parts}
    names = _suspects(columns, society_of) if columns else {part: part.names for part in parts if part.names}
    yield from _name_faults(names, society_of, exact_labels)
    if exact_labels:
        return
    # Separate lines of JSON are separate societies, whatever their questions.
    for _, group in groupby(parts, lambda part: are_combined or part.heading.index):
        together = list(group)
        yield from _lookalike_faults("question", together)
        rounds_of: defaultdict[str | None, list[_Part]] = defaultdict(list)
        for part in together:
            if part.round is not None:
                rounds_of[part.question].append(part)
        for rounds in rounds_of.values():
            yield from _lookalike_faults("round", rounds)


def _lookalike_faults(kind: str, parts: Sequence[_Part]) -> Iterator[tuple[_Part, int, InputError]]:
    first: dict[str, _Part] = {}
    for part in parts:
        if (label := getattr(part, kind)) is not None:
            first.setdefault(label, part)
    pairs = list(lookalikes(first)) if len(first) > 1 else []
    doubted = {label for pair in pairs for label in pair}
    for part in parts if doubted else ():
        part.is_doubted |= getattr(part, kind) in doubted
    for one, other in pairs:
        fault = lookalike_fault(kind, other, one, first[one].first_place)
        yield first[other], first[other].first, fault.at(first[other].first_place)


def _name_faults(
    names: Mapping[_Part, Sequence[tuple[int, str]]], society_of: Mapping[_Part, Hashable], exact_labels: bool
) -> Iterator[tuple[_Part, int, InputError]]:
    if not names:
        return
    sizes: Counter[Hashable] = Counter()
    for part, society in society_of.items():
        sizes[society] += part.size
    seen: dict[tuple[Hashable, str], tuple[_Part, int, str]] = {}
    for part, society in society_of.items():
        for position, name in sorted(names.get(part, ())):
            this = part, position, name
            earlier = seen.setdefault((society, name if exact_labels else plainly(name)), this)
            if earlier is not this:
                fault = _clash(name, earlier[2], earlier[0].place_of(earlier[1]))
            elif names_a_total(name) and sizes[society] > 1 and not exact_labels:
                fault = totals_fault()
            else:
                continue
            yield part, position, fault.at(part.place_of(position), *labels_of(part.question, name))


def _clash(name: str, earlier: str, earlier_place: str) -> InputError:
    if name != earlier:
        return lookalike_fault("name", name, earlier, earlier_place)
    return RepeatedNameError(
        "the name is repeated, so the type would count twice",
        "keep one report, or give each its own round; "
        "if they are different agents, rename them or pass --ignore name",
        (f"it is also at {earlier_place}",),
    )


def _suspects(
    columns: Sequence[tuple["NameColumn", Mapping[int, _Part]]], society_of: Mapping[_Part, Hashable]
) -> dict[_Part, list[tuple[int, str]]]:
    """Of all the names, in columns or not, the few that need a closer look."""
    from dirichlet_cli.tables.tokeniser.fingerprints import NameColumn, owner_table, suspects

    parts = dict(enumerate(society_of))
    singles = [(number, *named) for number, part in parts.items() for named in part.names]
    columns = [*columns, (NameColumn.of_rows(singles), parts)] if singles else columns
    numbers = {society: number for number, society in enumerate(society_of.values())}
    # The columns of one file share their mapping, so each mapping is turned into a table only once.
    mappings = {id(mapping): mapping for _, mapping in columns}
    tables = {
        key: owner_table(
            {own: numbers[society_of[part]] for own, part in mapping.items() if part in society_of}
        )
        for key, mapping in mappings.items()
    }
    found: defaultdict[_Part, list[tuple[int, str]]] = defaultdict(list)
    for index, rows in suspects([each for each, _ in columns], [tables[id(each)] for _, each in columns]):
        column, mapping = columns[index]
        for own, position, name in column.rows(rows):
            if name is not None:
                found[mapping[own]].append((position, name))
    return found
