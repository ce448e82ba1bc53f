"""The names of a society's types. One that repeats, looks like another or names a total would count twice."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from dirichlet_cli.core.errors import InputError, RepeatedNameError
from dirichlet_cli.core.labels import lookalike_fault, names_a_total, plainly, totals_fault
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.read.records import Heading

if TYPE_CHECKING:
    from dirichlet_cli.society.screen.fingerprints import NameColumn

Part = tuple[Heading, str | None]
"""The types of one question under one heading."""


@dataclass
class Names:
    """Those of one file."""

    singles: list[tuple[Part, int, str]] = field(default_factory=list)
    columns: list["NameColumn"] = field(default_factory=list)
    parts: dict[int, Part] = field(default_factory=dict)
    """What the numbers in the columns stand for."""


class Clash(NamedTuple):
    part: Part
    position: int
    fault: InputError


def clashes(
    files: Sequence[Names], society_of: Mapping[Part, Hashable], alone: set[Part], exact_labels: bool
) -> Iterator[Clash]:
    """A name with no other type beside it is no total."""
    if any(names.columns for names in files):
        from dirichlet_cli.society.screen.fingerprints import suspects

        named: Iterable[tuple[Part, int, str]] = suspects(files, society_of)
    else:
        named = (each for names in files for each in names.singles if each[0] in society_of)
    rank = {part: number for number, part in enumerate(society_of)}
    first: defaultdict[Hashable, dict[str, tuple[Part, int, str]]] = defaultdict(dict)
    for this in sorted(named, key=lambda each: (rank[each[0]], each[1])):
        part, position, name = this
        earlier = first[society_of[part]].setdefault(name if exact_labels else plainly(name), this)
        if earlier is not this:
            earlier_place = f"{earlier[0][0].place}, {earlier[0][0].where(earlier[1])}"
            fault = (
                _repeat(earlier_place)
                if earlier[2] == name
                else lookalike_fault("name", name, earlier[2], earlier_place)
            )
        elif names_a_total(name) and part not in alone and not exact_labels:
            fault = totals_fault()
        else:
            continue
        heading, question = part
        asked = "" if question is None else f"question {quoted(question)}"
        yield Clash(
            part, position, fault.at(heading.place, heading.where(position), asked, f"type {quoted(name)}")
        )


def _repeat(earlier_place: str) -> InputError:
    return RepeatedNameError(
        "the name is repeated, so the type would count twice",
        "keep one report; if they are different agents, rename them or pass --ignore name",
        (f"it is also at {earlier_place}",),
    )
