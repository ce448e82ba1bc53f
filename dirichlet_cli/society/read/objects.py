"""Societies and counts that a Python caller gives as models. They reach the engine as they are."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.society.heading import ListPlaces, Overrides
from dirichlet_cli.society.models import CountedType, Counts, SentType, Society, validated
from dirichlet_cli.society.read.records import Record, Remarks
from dirichlet_cli.tables.source import FilePath, Source

GivenSociety: TypeAlias = Society | Mapping[str, object] | FilePath
"""A model, a dictionary of the same shape, or a path."""

Input: TypeAlias = Society | Counts | FilePath | Source


def as_input(given: GivenSociety) -> Input:
    return given if isinstance(given, str | os.PathLike | Source) else validated(Society, given)


def as_inputs(given: GivenSociety | Iterable[GivenSociety]) -> list[Input]:
    if isinstance(given, Society | Mapping | str) or not isinstance(given, Iterable):
        return [as_input(given)]
    if not (inputs := list(map(as_input, given))):
        raise InputError("no society was given", "give at least one")
    return inputs


class ModelReader:
    """The whole model is one batch."""

    size = 1

    def __init__(
        self, model: Society | Counts, name: str, overrides: Overrides, ignore: Collection[str]
    ) -> None:
        self.remarks = Remarks()
        self._types: Sequence[SentType | CountedType] = model.types
        self._vector = "p" if isinstance(model, Society) else "counts"
        self._dropped = dict.fromkeys(
            field for field in ("name", "question", "round", "mass", "agents") if field in ignore
        )
        unset = dict.fromkeys(
            field for field in ("question", "round", "outcomes", "prior", "scale") if field in ignore
        )
        setting = model.model_copy(update=unset)
        outcomes = setting.outcomes_for(getattr(model.types[0], self._vector) or (), overrides.prior)
        self._heading = overrides.heading(0, name, ListPlaces(), outcomes, setting)

    def batches(self) -> Iterator["ModelReader"]:
        yield self

    def records(self) -> Iterator[Record]:
        for position, member in enumerate(self._types):
            changes: dict[str, object] = {**self._dropped}
            try:
                if (vector := getattr(member, self._vector)) is not None:
                    in_order = self._heading.outcomes.arrange(vector)
                    changes |= {} if in_order is vector else {self._vector: in_order}
            except InputError as error:
                yield Record(self._heading, position, dict(member), error.at(self._vector))
            else:
                yield Record(
                    self._heading, position, member.model_copy(update=changes) if changes else member
                )
