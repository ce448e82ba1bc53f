"""`--combine`: the types of several files, or of several lines of JSON, as one society for each question."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import brief
from dirichlet_cli.society.models import Heading
from dirichlet_cli.society.names import label_faults
from dirichlet_cli.society.read.objects import Input
from dirichlet_cli.society.scan import Scan
from dirichlet_cli.society.scanned import Scanned
from dirichlet_cli.tables.source import STANDARD_INPUT, name_of

_POSITIONS = 1 << 48
"""A type's position in the whole is its shard's number times this, plus its position there."""


@dataclass(frozen=True, eq=False)
class _Joint(Heading):
    shards: list[Heading] = field(default_factory=list)

    def where(self, position: int) -> str:
        shard = self.shards[position // _POSITIONS]
        return f"{shard.place}, {shard.where(position % _POSITIONS)}"


def refuse_repeats(given: Sequence[Input]) -> None:
    """A file that is named twice, by any path or link, would count twice."""
    seen: dict[tuple[int, int], str] = {}
    for each in given:
        if not isinstance(each, str | os.PathLike):
            continue
        try:
            status = os.stat(0 if os.fspath(each) == STANDARD_INPUT else each)  # noqa: PTH116
        except OSError:
            continue  # reading it will say why
        if (identity := (status.st_dev, status.st_ino)) in seen:
            problem = f"{seen[identity]} and {name_of(each)} are the same file, which would count twice"
            raise InputError(problem, "name it once", place="--combine")
        seen[identity] = name_of(each)


def combined(shards: Iterable[Scan], run: Run[Any], exact_labels: bool) -> list[Scanned]:
    """Nothing for a question with a fault in any shard: a sum without it would pass for the whole."""
    wholes: dict[str | None, Scanned] = {}
    parts: list[Scanned] = []
    name_columns = []
    spoiled: set[str | None] = set()
    for shard in shards:
        run.absorb(shard.run)
        parts += shard.sound
        name_columns += shard.file.name_columns if shard.file else []
        spoiled |= shard.file.spoiled if shard.file else {None}
        for part in shard.sound:
            if part.question not in wholes:
                heading = _Joint(**vars(replace(part.heading, place=run.file)))
                wholes[part.question] = Scanned(heading, part.question, 0)
            try:
                _add(wholes[part.question], part)
            except InputError as error:
                run.faults.append(error.at(part.place))
                spoiled.add(part.question)
    run.lap(None)
    for part, _, fault in label_faults(parts, name_columns, exact_labels, are_combined=True):
        if part.question not in spoiled:
            run.faults.append(fault)
        spoiled.add(part.question)
    spoiled.update(part.question for part in parts if part.is_doubted)
    if None in wholes and len(wholes) > 1:
        problem, place = "it has no question, but other societies do", _shards(wholes[None])[0].place
        run.faults.append(InputError(problem, "give every society its question, or none", place=place))
        return []
    return [] if None in spoiled else [whole for question, whole in wholes.items() if question not in spoiled]


def _add(whole: Scanned, part: Scanned) -> None:
    shards = _shards(whole)
    order = _agreed_order(shards[0] if shards else part.heading, part.heading)
    if shards and (part.weighting == "mass") != (whole.weighting == "mass"):
        problem = f"only one of it and {shards[0].place} gives its types a mass"
        raise InputError(problem, 'give a "mass" in every file, or in none')
    whole.include(part, order, len(shards) * _POSITIONS)
    shards.append(part.heading)


def _shards(whole: Scanned) -> list[Heading]:
    assert isinstance(whole.heading, _Joint)
    return whole.heading.shards


def _agreed_order(first: Heading, other: Heading) -> Sequence[int]:
    """Where each of the first's outcomes stands among the other's."""
    try:
        order = first.outcomes.arrange({label: index for index, label in enumerate(other.outcomes.labels)})
    except InputError:
        problem = f"its outcomes are {other.outcomes}, but those of {first.place} are {first.outcomes}"
        raise InputError(problem, "give every file the same outcomes, by name") from None
    if tuple(other.prior.values[index] for index in order) != first.prior.values:
        own, theirs = (each.prior.written(each.outcomes.labels) for each in (other, first))
        remedy = "reports made under different priors can be joined as counts: see `dagg recover`"
        raise InputError(f"its prior is {own}, but that of {first.place} is {theirs}", remedy)
    if other.scale != first.scale:
        own, theirs = (brief(each.scale) if each.scale else "not given" for each in (other, first))
        remedy = "give the scale of the whole in every file, or pass --scale"
        raise InputError(f"its scale is {own}, but that of {first.place} is {theirs}", remedy)
    return order
