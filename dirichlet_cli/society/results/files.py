"""Societies and counts in the forms that the readers take, as JSON and as rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from json.encoder import encode_basestring_ascii
from typing import Any, NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.csv import csv_label, csv_labels
from dirichlet_cli.output.description import Kind, LongLine, Rows
from dirichlet_cli.society.engine.recovery import Evidence, Prior
from dirichlet_cli.society.engine.roster import Reporter, Roster
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.results.type_lines import LineForm, lines, numbers_of

_ROWS_AT_ONCE = 1000


class SocietyFile(NamedTuple):
    """One society to write."""

    topic: Topic
    outcomes: tuple[str, ...]
    prior: Prior
    rosters: Iterable[Roster]
    """Its types, some at a time."""
    reporter: Reporter | None = None
    """With one, each type has its report in place of its counts."""

    def json(self, scale: str | None = None, after: Mapping[str, object] | None = None) -> LongLine:
        """The weights are masses if there is a scale, and else head counts."""
        before = self.topic.json() | {"outcomes": self.outcomes, "prior": self.prior.texts}
        if scale is not None:
            before["scale"] = scale
        weighting = "agents" if scale is None else "mass"
        unnamed = f'{{"{weighting}":"'

        def starts(names: Sequence[str | None]) -> list[str]:
            return [
                unnamed if name is None else f'{{"name":{encode_basestring_ascii(name)},"{weighting}":"'
                for name in names
            ]

        gaps = ['","p":["', '"],"b":"', '"}'] if self.reporter else ['","counts":["', '"]}']
        return LongLine(
            before, "types", self._lines(LineForm(starts, gaps, '","', '","counts":null}')), after or {}
        )

    def csv_text(self) -> Iterator[str]:
        before = "".join(f"{cell}," for label in self.topic if (cell := csv_label(label)))
        gaps = [",", ",", "\n"] if self.reporter else [",", "\n"]
        unpinned = "," * len(self.outcomes) + "\n"
        form = LineForm(lambda names: [f"{before}{name}," for name in csv_labels(names)], gaps, ",", unpinned)
        return map("".join, self._lines(form))

    def cells(self) -> Iterator[list[str | None]]:
        start = [label for label in self.topic if label]
        for entry in (entry for roster in self.rosters for entry in roster):
            numbers = numbers_of(entry, self.reporter)
            values = (
                [None] * len(self.outcomes)
                if numbers is None
                else [each for some in numbers for each in some]
            )
            yield [*start, entry.name, str(entry.weight), *values]

    def _lines(self, form: LineForm) -> Iterator[list[str]]:
        return (some for roster in self.rosters for some in lines(roster, form, self.reporter))


def rows_of(societies: Sequence[SocietyFile]) -> Rows:
    first = societies[0]
    outcomes = [printable(label).strip() for label in first.outcomes]
    topics = {tuple(map(csv_label, society.topic)) for society in societies}
    labels = [*first.topic.json(), "name"]
    if (
        len(topics) < len(societies)
        or len({tuple(map(bool, topic)) for topic in topics}) > 1
        or any(
            len({printable(label).strip() for label in each} - {""}) < len(each)
            for each in {society.outcomes for society in societies}
        )
    ):
        raise InputError(
            "the societies of one table need distinct outcomes, and a question each", "use --format json"
        )
    if any((each.outcomes, each.prior.values) != (first.outcomes, first.prior.values) for each in societies):
        return _long_rows(societies, labels)
    numbers = (
        [*(f"p_{each}" for each in outcomes), "b"] if first.reporter else [f"c_{each}" for each in outcomes]
    )
    columns: list[tuple[str, Kind]] = [(name, "text") for name in labels]
    columns += ((name, "exact") for name in ("agents", *numbers))
    prior = ", ".join(f"{label}={value}" for label, value in zip(outcomes, first.prior.values, strict=True))
    text = (piece for society in societies for piece in society.csv_text())
    return Rows(
        columns, _batches(row for society in societies for row in society.cells()), f"prior: {prior}", text
    )


def _long_rows(societies: Sequence[SocietyFile], labels: Sequence[str]) -> Rows:
    """A row for each type and outcome, where the questions have outcomes or priors of their own."""
    numbers = ("p", "b") if societies[0].reporter else ("count",)
    columns: list[tuple[str, Kind]] = [(name, "text") for name in (*labels, "outcome")]
    columns += ((name, "exact") for name in (*numbers, "agents", "prior"))

    def rows() -> Iterator[list[str | None]]:
        for society in societies:
            for number, cells in enumerate(society.cells(), 1):
                *topic, name, agents = cells[: len(labels) + 1]
                values = cells[len(labels) + 1 :]
                b = values[len(society.outcomes) :]
                for outcome, value, prior in zip(society.outcomes, values, society.prior.texts, strict=False):
                    # Only its name holds a type's rows together.
                    yield [*topic, name or f"type {number}", outcome, value, *b, agents, prior]

    return Rows(columns, _batches(rows()))


def _batches(rows: Iterator[list[str | None]]) -> Iterator[list[tuple[str | None, ...]]]:
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        yield list(zip(*some, strict=True))


def types_of(society: SocietyFile) -> Iterator[dict[str, Any]]:
    """The fields of each type's `Type`, for a society that has a reporter."""
    for roster in society.rosters:
        for _, name, agents, seen in roster:
            assert society.reporter
            assert isinstance(seen, Evidence)
            p, b = society.reporter.report(seen.numerators)
            yield {"name": name, "agents": agents, "p": p, "b": b}
