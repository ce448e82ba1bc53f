"""Outcomes, and putting values that are given for each of them into their order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import counted, folded, listed, quoted

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Outcomes:
    labels: tuple[str, ...]
    ordered: bool
    """Whether the file fixes their order. Keys and named columns come in any order, so they do not."""

    def __post_init__(self) -> None:
        check_outcome_count(len(self.labels))
        if len(set(self.labels)) < len(self.labels):
            [(repeated, _)] = Counter(self.labels).most_common(1)
            raise InputError(
                f"the outcome {quoted(repeated)} is listed twice", "give each outcome its own label"
            )

    @classmethod
    def numbered(cls, count: int) -> "Outcomes":
        check_outcome_count(count)
        return cls(tuple(str(number + 1) for number in range(count)), ordered=True)

    def __str__(self) -> str:
        return listed(map(quoted, self.labels))

    def arrange(self, values: Sequence[_Value] | Mapping[str, _Value]) -> Sequence[_Value]:
        """One value for each outcome, in their order."""
        if isinstance(values, Mapping):
            return self._by_label(values)
        if len(values) != len(self.labels):
            raise InputError(
                f"{counted(len(values), 'value')} for {len(self.labels):,} outcomes",
                f"give one for each of {self}",
            )
        if not self.ordered and any(value != values[0] for value in values):
            named = listed((f"{label}={value}" for label, value in zip(self.labels, values, strict=True)), 20)
            raise InputError(
                "the values are a list, but nothing fixes the order of the outcomes",
                f"name them, as in {named.replace(', ', ',')}",
            )
        return values

    def _by_label(self, values: Mapping[str, _Value]) -> list[_Value]:
        if len(values) == len(self.labels) and all(label in values for label in self.labels):
            return [values[label] for label in self.labels]
        by_index = {self.index(key): value for key, value in values.items()}
        if len(by_index) < len(values):
            raise InputError("two keys name the same outcome", f"give one value for each of {self}")
        for index, label in enumerate(self.labels):
            if index not in by_index:
                raise InputError(f"the outcome {quoted(label)} has no value", f"give one for each of {self}")
        return [by_index[index] for index in range(len(self.labels))]

    def index(self, key: str) -> int:
        """The outcome that a key names: as spelled, or else in another letter case."""
        index = self._indices.get(key, self._indices.get(folded(key)))
        if index is None:
            raise InputError(f"{quoted(key)} is not an outcome", f"use one of {self}")
        return index

    @cached_property
    def _indices(self) -> dict[str, int]:
        spellings = Counter(map(folded, self.labels))
        loose = {folded(label): i for i, label in enumerate(self.labels) if spellings[folded(label)] == 1}
        return loose | {label: index for index, label in enumerate(self.labels)}


def check_outcome_count(count: int) -> None:
    if count < 2:
        raise InputError(f"a society needs at least 2 outcomes, and this has {count}", "list every outcome")
    if count > limits.OUTCOMES:
        raise InputError(
            f"{count:,} outcomes are past the limit of {limits.OUTCOMES:,}", "merge some outcomes"
        )
