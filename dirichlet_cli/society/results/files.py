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
from dirichlet_cli.society.results.type_lines import LineForm, lines, numbers_of

_ROWS_AT_ONCE = 1000


class SocietyFile(NamedTuple):
    """One society to write."""

    question: str | None
    outcomes: tuple[str, ...]
    prior: Prior
    rosters: Iterable[Roster]
    """Its types, some at a time."""
    reporter: Reporter | None = None
    """With one, each type has its report in place of its counts."""

    def json(self, scale: str | None = None, after: Mapping[str, object] | None = None) -> LongLine:
        """The weights are masses if there is a scale, and else head counts."""
        before: dict[str, object] = {} if self.question is None else {"question": self.question}
        before |= {"outcomes": self.outcomes, "prior": list(map(str, self.prior.values))}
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
        before = f"{cell}," if (cell := csv_label(self.question)) else ""
        gaps = [",", ",", "\n"] if self.reporter else [",", "\n"]
        unpinned = "," * len(self.outcomes) + "\n"
        form = LineForm(lambda names: [f"{before}{name}," for name in csv_labels(names)], gaps, ",", unpinned)
        return map("".join, self._lines(form))

    def cells(self) -> Iterator[list[str | None]]:
        start: list[str | None] = [self.question] if self.question else []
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
    questions = {csv_label(society.question) for society in societies} - {""}
    alike = all(
        (each.outcomes, each.prior.values) == (first.outcomes, first.prior.values) for each in societies
    )
    if not alike or 1 < len(societies) != len(questions) or len(set(outcomes) - {""}) < len(outcomes):
        raise InputError(
            "the societies of one table need the same distinct outcomes and prior, and a question each",
            "use --format json",
        )
    labels = ["question", "name"] if questions else ["name"]
    numbers = (
        [*(f"p_{each}" for each in outcomes), "b"] if first.reporter else [f"c_{each}" for each in outcomes]
    )
    columns: list[tuple[str, Kind]] = [(name, "text") for name in labels]
    columns += ((name, "exact") for name in ("agents", *numbers))
    prior = ", ".join(f"{label}={value}" for label, value in zip(outcomes, first.prior.values, strict=True))
    text = (piece for society in societies for piece in society.csv_text())
    return Rows(columns, _batches(societies), f"prior: {prior}", text)


def _batches(societies: Iterable[SocietyFile]) -> Iterator[list[tuple[str | None, ...]]]:
    rows = (row for society in societies for row in society.cells())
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
