"""`--combine`: the types of several files, or of several lines of JSON, as one society for each question."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Progress, Run, progress_of_part
from dirichlet_cli.core.labels import names_a_total, plainly
from dirichlet_cli.core.numbers import brief
from dirichlet_cli.core.wording import counted
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.names import label_faults
from dirichlet_cli.society.options import CombineOptions
from dirichlet_cli.society.read.objects import Input
from dirichlet_cli.society.scan import Scan, scan
from dirichlet_cli.society.scanned import Goal, Scanned
from dirichlet_cli.society.scanned_file import nothing_answered
from dirichlet_cli.tables.source import STANDARD_INPUT, name_of

_POSITIONS = 1 << 48
"""A type's position in the whole is its shard's number times this, plus its position there."""


@dataclass(frozen=True, eq=False)
class _Joint(Heading):
    shards: list[Heading] = field(default_factory=list)

    def where(self, position: int) -> str:
        shard = self.shards[position // _POSITIONS]
        return f"{shard.place}, {shard.where(position % _POSITIONS)}"


def _refuse_repeats(given: Sequence[Input]) -> None:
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


def scanned_here(
    inputs: Sequence[Input],
    options: CombineOptions,
    goal: Goal,
    progress: Progress,
    every_fault: bool = False,
) -> Iterator[Scan]:
    for number, given in enumerate(inputs):
        own_progress = progress_of_part(progress, number, len(inputs))
        yield scan(given, options, goal, own_progress, every_fault=every_fault, is_shard=True)


def combined(
    inputs: Sequence[Input], shards: Iterable[Scan], options: CombineOptions
) -> tuple[Run[Any], list[Scanned]]:
    """Nothing for a question with a fault in any shard: a sum without it would pass for the whole."""
    _refuse_repeats(inputs)
    run: Run[Any] = Run(counted(len(inputs), "file") + " combined")
    wholes: dict[Topic, Scanned] = {}
    parts: list[Scanned] = []
    name_columns = []
    spoiled: set[str | None] = set()
    asked: dict[Topic, None] = {}
    for shard, sender in zip(shards, _senders(inputs), strict=True):
        if sender and "name" not in options.ignore and _is_one_unnamed_type(shard):
            for part in shard.sound:
                part.name_only_type(sender)
        asked |= dict.fromkeys(shard.file.asked() if shard.file else ())
        run.absorb(shard.run)
        parts += shard.sound
        name_columns += shard.file.name_columns if shard.file else []
        spoiled |= shard.file.spoiled if shard.file else {None}
        for part in shard.sound:
            if part.topic not in wholes:
                wholes[part.topic] = Scanned(
                    _Joint(**vars(replace(part.heading, place=run.file))), part.topic, 0
                )
            try:
                _add(wholes[part.topic], part, shard.run.file)
            except InputError as error:
                run.faults.append(error.at(part.place))
                spoiled.add(part.question)
    run.lap(None)
    for part, _, fault in label_faults(parts, name_columns, options.exact_labels, are_combined=True):
        if part.question not in spoiled:
            run.faults.append(fault)
        spoiled.add(part.question)
    spoiled.update(part.question for part in parts if part.is_doubted)
    if stray := _stray(wholes):
        run.faults.append(stray)
    if stray or None in spoiled:
        return run, []
    if not wholes and not run.faults:
        run.faults.append(nothing_answered().at(run.file))
    return run, [wholes[topic] for topic in asked if topic in wholes and topic.question not in spoiled]


def _senders(inputs: Sequence[Input]) -> list[str | None]:
    """Who may have sent each file: its name, or its whole path if the name tells nothing."""
    paths = [
        name_of(each) if isinstance(each, str | os.PathLike) and each != STANDARD_INPUT else None
        for each in inputs
    ]
    stems = [path and Path(path.removesuffix(".gz")).stem for path in paths]
    are_all_alike = len({plainly(stem) for stem in stems if stem}) == 1 < len(set(paths) - {None})
    return [
        path if are_all_alike or names_a_total(stem) else stem
        for path, stem in zip(paths, stems, strict=True)
    ]


def _is_one_unnamed_type(shard: Scan) -> bool:
    if shard.file is None or shard.file.name_columns:
        return False
    is_once_each = len({part.topic for part in shard.sound}) == len(shard.sound)
    return is_once_each and all(part.size == 1 and not part.names for part in shard.sound)


def _stray(wholes: dict[Topic, Scanned]) -> InputError | None:
    has_questions = any(topic.question is not None for topic in wholes)
    in_rounds = {topic.question for topic in wholes if topic.round is not None}
    for (question, round), whole in wholes.items():
        if (question is None and has_questions) or (round is None and question in in_rounds):
            kind = "question" if question is None and has_questions else "round"
            problem, place = f"it has no {kind}, but other societies do", _shards(whole)[0].place
            return InputError(problem, f"give every society its {kind}, or none", place=place)
    return None


def _add(whole: Scanned, part: Scanned, file: str) -> None:
    shards = _shards(whole)
    order = _agreed_order(shards[0] if shards else part.heading, part.heading)
    if shards and (part.weighting == "mass") != (whole.weighting == "mass"):
        problem = f"only one of it and {shards[0].place} gives its types a mass"
        raise InputError(problem, 'give a "mass" in every file, or in none')
    whole.include(part, file, order, len(shards) * _POSITIONS)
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
        raise InputError(
            problem, "give every file the same outcomes, by name, with 0 for one that has no chance"
        ) from None
    if tuple(other.prior.values[index] for index in order) != first.prior.values:
        own, theirs = (each.prior.written(each.outcomes.labels) for each in (other, first))
        remedy = "reports made under different priors can be joined as counts: see `dagg recover`"
        raise InputError(f"its prior is {own}, but that of {first.place} is {theirs}", remedy)
    if other.scale != first.scale:
        own, theirs = (brief(each.scale) if each.scale else "not given" for each in (other, first))
        remedy = "give the scale of the whole in every file, or pass --scale"
        raise InputError(f"its scale is {own}, but that of {first.place} is {theirs}", remedy)
    return order
