"""Societies and counts as JSON, one society a document."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.heading import Heading, ListPlaces, Overrides
from dirichlet_cli.society.models import Setting, validated
from dirichlet_cli.society.read import unknown
from dirichlet_cli.society.read.documents import Document, Repeated, check_depth, documents, parse
from dirichlet_cli.society.read.records import ALIASES, Record, Remarks, with_whole_types
from dirichlet_cli.society.read.shares import as_percentages
from dirichlet_cli.tables import csv_text
from dirichlet_cli.tables.header import Layout, other_command
from dirichlet_cli.tables.source import Source

_SOCIETY = Layout("society", ("types",), ("question", "round", "outcomes", "prior", "scale"), ALIASES)
_TYPE_DEPTH = 3
_RESULT_KEYS = frozenset(
    {"$schema", "status", "precision", "unpinned", "adjusted", "normalized", "negative", "timing"}
)
"""Keys that editors and `dagg recover` add, which need no remark."""


class Section(NamedTuple):
    """Consecutive types of one document."""

    heading: Heading
    first: int
    types: Sequence[Any]


class _Keys(NamedTuple):
    fields: dict[str, int]
    possible_weights: list[str]


class JsonReader:
    def __init__(
        self, source: Source, layout: Layout, overrides: Overrides, ignore: Collection[str], percent: bool
    ) -> None:
        self._source, self._overrides, self._ignore = source, overrides, ignore
        self._type_layout, self.vector = with_whole_types(layout)._replace(prefix=""), layout.numbers[0]
        self.percent = percent
        self.remarks = Remarks()
        self._resolved: dict[tuple[Any, ...], _Keys] = {}

    def batches(self) -> Iterator["JsonBatch"]:
        batch = JsonBatch(self, is_raw=False)
        for heading, document, types in self._societies():
            is_raw = bool(document.raw_types)
            each = document.size // len(types) + 1
            step = csv_text.BLOCK // each + 1
            for first in range(0, len(types), step):
                if batch.sections and not batch.takes(heading, is_raw):
                    yield batch
                    batch = JsonBatch(self, is_raw)
                section = Section(heading, first, types[first : first + step])
                batch.sections.append(section)
                batch.size += each * len(section.types)
                batch.is_raw = is_raw
        if batch.sections:
            yield batch

    def _societies(self) -> Iterator[tuple[Heading, Document, Sequence[Any]]]:
        stream = documents(self._source)
        first_two = list(islice(stream, 2))
        for index, document in enumerate(chain(first_two, stream)):
            place = self._source.name + (f", line {document.line}" if len(first_two) > 1 else "")
            try:
                heading, types = self._heading(index, place, document)
            except DaggError as error:
                self.remarks.broken[index] = error.at(place)
            else:
                yield heading, document, types

    def _heading(self, index: int, place: str, document: Document) -> tuple[Heading, Sequence[Any]]:
        if not isinstance(document.value, dict):
            raise InputError(
                "a society is a JSON object", 'write it as {"prior": ..., "types": [...]}, one a line'
            )
        fields = self._known(document.value, _SOCIETY, depth=1)
        types = fields.pop("types", None)
        types = document.raw_types if types == [] else types
        if not isinstance(types, list) or not types:
            raise InputError("the society has no types", 'give "types": a list of objects, one for each type')
        setting = validated(Setting, fields)
        outcomes = self._outcomes(
            setting, parse(bytes(types[0]).decode()) if document.raw_types else types[0]
        )
        return self._overrides.heading(index, place, ListPlaces(), outcomes, setting), types

    def _outcomes(self, setting: Setting, first_type: Any) -> Outcomes:
        if setting.outcomes is not None:
            return setting.outcomes_for(())
        try:
            vector = self.type_fields(first_type).get(self.vector)
        except InputError as error:
            raise error.at("types[0]") from None
        if not isinstance(vector, list | dict):
            remedy = f'give "{self.vector}" as a list, or as an object keyed by outcome'
            remedy = (vector is None and other_command(first_type)) or remedy
            raise InputError(f'the type has no list "{self.vector}"', remedy, place="types[0]")
        return setting.outcomes_for(vector, self._overrides.prior)

    def type_fields(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise InputError("a type is a JSON object", f'write it as {{"{self.vector}": [...], ...}}')
        return self._known(value, self._type_layout, _TYPE_DEPTH)

    def possible_weights(self, members: dict[str, Any]) -> dict[str, str]:
        """The unknown members of a type whose fields were read, which must not be numbers."""
        keys = self._resolved[_TYPE_DEPTH, *members].possible_weights
        return {key: members[key] for key in keys if isinstance(members[key], str)}

    def _known(self, members: dict[str, Any], layout: Layout, depth: int) -> dict[str, Any]:
        """The members that are fields, under their proper names."""
        values = list(members.values())
        for value in (members, *values):
            if isinstance(value, Repeated):
                raise InputError(f"the key {quoted(value.key)} is repeated", "keep one of them")
        keys = (depth, *members)
        header = self._resolved.get(keys)
        if header is None:
            header = self._resolved[keys] = self._resolve(members, layout)
        if len(header.fields) < len(values):
            for index in set(range(len(values))).difference(header.fields.values()):
                check_depth(values[index], depth)
        return {name: values[index] for name, index in header.fields.items()}

    def _resolve(self, members: dict[str, Any], layout: Layout) -> _Keys:
        is_type = layout is not _SOCIETY
        header = layout.resolve(list(members), self._ignore if is_type else {*self._ignore, *_RESULT_KEYS})
        if not header.unknown:
            return _Keys(header.fields, [])
        watched = [*layout.fields, *unknown.SETTINGS] if is_type else layout.fields
        absent = unknown.absent_fields(watched, header.fields, self._overrides)
        for key in header.unknown.values():
            unknown.refuse_near_miss(key, absent)
            if not is_type:
                unknown.refuse_head_count(key, absent)
            self.remarks.notes[f"ignored the key {quoted(key)}"] = None
        return _Keys(
            header.fields, [key for key in header.unknown.values() if unknown.may_be_weight(key, absent)]
        )

    def arranged(self, heading: Heading, fields: dict[str, Any]) -> dict[str, Any]:
        name = self.vector
        if isinstance(fields.get(name), list | dict):
            try:
                return fields | {name: heading.outcomes.arrange(fields[name])}
            except InputError as error:
                raise error.at(name) from None
        return fields

    def record(self, heading: Heading, position: int, value: Any, is_raw: bool) -> Record:
        fields: dict[str, Any] = {}
        try:
            value = parse(bytes(value).decode()) if is_raw else value
            fields = self.type_fields(value)
            for key, text in self.possible_weights(value).items():
                unknown.refuse_numbers(key, [text])
            fields = self.arranged(heading, fields)
            return Record(heading, position, as_percentages(fields) if self.percent else fields)
        except InputError as error:
            return Record(heading, position, fields, error)


@dataclass
class JsonBatch:
    reader: JsonReader
    is_raw: bool
    sections: list[Section] = field(default_factory=list)
    size: int = 0

    def takes(self, heading: Heading, is_raw: bool) -> bool:
        own = self.sections[0].heading
        priors = [each.known_prior and each.known_prior.values for each in (own, heading)]
        alike = own.outcomes == heading.outcomes and priors[0] == priors[1] and is_raw == self.is_raw
        return alike and self.size < csv_text.BLOCK

    def records(self) -> Iterator[Record]:
        for heading, first, types in self.sections:
            for position, value in enumerate(types, first):
                yield self.reader.record(heading, position, value, self.is_raw)
