"""Societies and counts as JSON, one society a document."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.models import Setting
from dirichlet_cli.society.outcomes import Outcomes
from dirichlet_cli.society.read.documents import Document, Repeated, check_depth, documents, parse
from dirichlet_cli.society.read.records import FileOptions, Heading, Layout, Record, Remarks
from dirichlet_cli.society.read.settings import validated_setting
from dirichlet_cli.tables import header as headers
from dirichlet_cli.tables import table
from dirichlet_cli.tables.source import Source

if TYPE_CHECKING:
    from dirichlet_cli.society.screen.columns import Columns

_SOCIETY_KEYS = ("question", "outcomes", "prior", "scale", "types")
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
    def __init__(self, source: Source, layout: Layout, options: FileOptions) -> None:
        self._source, self.layout, self._options = source, layout, options
        self.remarks = Remarks()
        self._resolved: dict[tuple[Any, ...], _Keys] = {}

    def batches(self) -> Iterator["JsonBatch"]:
        batch = JsonBatch(self, is_raw=False)
        for heading, document, types in self._societies():
            is_raw = bool(document.raw_types)
            each = document.size // len(types) + 1
            step = table.BLOCK // each + 1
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
            except InputError as error:
                self.remarks.broken[index] = error.at(place)
            else:
                yield heading, document, types

    def _heading(self, index: int, place: str, document: Document) -> tuple[Heading, Sequence[Any]]:
        if not isinstance(document.value, dict):
            raise InputError(
                "a society is a JSON object", 'write it as {"prior": ..., "types": [...]}, one a line'
            )
        fields = self._known(document.value, _SOCIETY_KEYS, depth=1)
        types = fields.pop("types", None)
        types = document.raw_types if types == [] else types
        if not isinstance(types, list) or not types:
            raise InputError("the society has no types", 'give "types": a list of objects, one for each type')
        setting = validated_setting(fields)
        outcomes = self._outcomes(
            setting, parse(bytes(types[0]).decode()) if document.raw_types else types[0]
        )
        return Heading.of(index, place, "types[{}]", outcomes, setting, self._options), types

    def _outcomes(self, setting: Setting, first_type: Any) -> Outcomes:
        if setting.outcomes is not None:
            return Outcomes(tuple(setting.outcomes), ordered=True)
        try:
            vector = self.type_fields(first_type).get(self.layout.vector)
        except InputError as error:
            raise error.at("types[0]") from None
        if isinstance(vector, dict):
            return Outcomes(tuple(vector), ordered=False)
        if not isinstance(vector, list):
            remedy = f'give "{self.layout.vector}" as a list, or as an object keyed by outcome'
            remedy = (vector is None and headers.other_command(first_type)) or remedy
            raise InputError(f'the type has no list "{self.layout.vector}"', remedy, place="types[0]")
        numbered = Outcomes.numbered(len(vector))
        for prior in (setting.prior, self._options.prior):
            if isinstance(prior, dict) and set(prior) != set(numbered.labels):
                return Outcomes(tuple(prior), ordered=True)
        return numbered

    def type_fields(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise InputError("a type is a JSON object", f'write it as {{"{self.layout.vector}": [...], ...}}')
        return self._known(value, (*self.layout.fields, self.layout.vector), _TYPE_DEPTH)

    def possible_weights(self, members: dict[str, Any]) -> dict[str, str]:
        """The unknown members of a type whose fields were read, which must not be numbers."""
        keys = self._resolved[_TYPE_DEPTH, *members].possible_weights
        return {key: members[key] for key in keys if isinstance(members[key], str)}

    def _known(self, members: dict[str, Any], fields: tuple[str, ...], depth: int) -> dict[str, Any]:
        """The members that are fields, under their proper names."""
        values = list(members.values())
        for value in (members, *values):
            if isinstance(value, Repeated):
                raise InputError(f"the key {quoted(value.key)} is repeated", "keep one of them")
        keys = (depth, *members)
        header = self._resolved.get(keys)
        if header is None:
            header = self._resolved[keys] = self._resolve(members, fields, depth)
        if len(header.fields) < len(values):
            for index in set(range(len(values))).difference(header.fields.values()):
                check_depth(values[index], depth)
        return {name: values[index] for name, index in header.fields.items()}

    def _resolve(self, members: dict[str, Any], fields: tuple[str, ...], depth: int) -> _Keys:
        is_type = depth > 1
        header = headers.resolve(
            list(members), fields, self._options.ignore | (frozenset() if is_type else _RESULT_KEYS)
        )
        watched = [*fields, "prior", "scale"] if is_type else fields
        absent = headers.absent_fields(watched, [*header.fields, *self._options.given])
        for key in header.unknown.values():
            headers.refuse_near_miss(key, absent)
            if not is_type:
                headers.refuse_head_count(key, absent)
            self.remarks.note(f"ignored the key {quoted(key)}")
        return _Keys(
            header.fields, [key for key in header.unknown.values() if headers.may_be_weight(key, absent)]
        )

    def arranged(self, heading: Heading, fields: dict[str, Any]) -> dict[str, Any]:
        name = self.layout.vector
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
                headers.refuse_numbers(key, [text])
            return Record(heading, position, self.arranged(heading, fields))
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
        return alike and self.size < table.BLOCK

    def records(self) -> Iterator[Record]:
        for heading, first, types in self.sections:
            for position, value in enumerate(types, first):
                yield self.reader.record(heading, position, value, self.is_raw)

    def columns(self) -> "Columns | None":
        if self.is_raw:
            from dirichlet_cli.society.screen.json_columns import json_columns

            with suppress(InputError):
                return json_columns(self.sections, self.reader)
        return None
