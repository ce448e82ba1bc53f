"""JSON and JSON Lines as documents, with every number kept as its text."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.tables.source import Source

_SPACE = re.compile(r"\s*")


class Repeated(dict[str, Any]):
    """An object that has some key twice. It is refused where it is used, and its place is known."""

    key: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeated = Repeated(members)
    [(repeated.key, _)] = Counter(key for key, _ in pairs).most_common(1)
    return repeated


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=str, parse_int=str, parse_constant=str)


class Document(NamedTuple):
    value: Any
    line: int
    size: int
    raw_types: Sequence[Any] = ()
    """In a large file, the text of each type, cut out of `value` and not yet parsed."""


def documents(source: Source) -> Iterator[Document]:
    with source.text() as text:
        if not source.is_large:
            yield from _parsed(text.lines(-1, 1), 1)
            return
        from dirichlet_cli.society.read.large_json import cut_types

        # Line by line for as long as each line is a document, and then all the rest as one.
        line, data = 1, bytearray()
        while text.append_line(data, line):
            if not data.isspace():
                if (cut := cut_types(data)) is None:
                    text.append_rest(data, line + 1)
                    if (cut := cut_types(data)) is None:
                        yield from _parsed(data.decode(), line)
                        return
                yield Document(parse(cut[0]), line, len(data), cut[1])
            line, data = line + 1, bytearray()


def _parsed(text: str, first_line: int) -> Iterator[Document]:
    line, start, end = first_line, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            remedy = (
                'put fractions in quotes, like "1/3"'
                if text[error.pos : error.pos + 1] == "/"
                else "mend the JSON there"
            )
            place = f"line {first_line + error.lineno - 1}, column {error.colno}"
            raise InputError(
                f"this is not valid JSON: {error.msg.removesuffix(' at')}", remedy, place=place
            ) from None
        except RecursionError:
            raise _too_deep().at(f"line {line}") from None
        yield Document(value, line, end - start)


def parse(text: str) -> Any:
    """A part of a document that is known to be valid JSON."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise _too_deep() from None


def check_depth(value: Any, depth: int) -> None:
    """Refuse a value, itself inside `depth` lists and objects, that goes past the limit."""
    level = [value]
    while level := [item for item in level if isinstance(item, list | dict)]:
        depth += 1
        if depth > limits.JSON_DEPTH:
            raise _too_deep()
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]


def _too_deep() -> InputError:
    return InputError(f"the JSON is nested deeper than the limit of {limits.JSON_DEPTH}", "flatten it")
