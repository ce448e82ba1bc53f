"""Results as JSON, one object a line."""

import json
from collections.abc import Iterator, Mapping
from typing import IO, Any

from pydantic_core import PydanticSerializationError, to_json

from dirichlet_cli.output.description import Description, LongLine


def write_json(description: Description[Any], stream: IO[str], with_timing: bool) -> None:
    for run in description.runs:
        timing = {}
        if with_timing:
            timing = {"timing": {phase: round(seconds, 6) for phase, seconds in run.seconds.items()}}
        for result in run.results:
            for line in description.json(result):
                if isinstance(line, LongLine):
                    stream.writelines(_pieces(line, timing))
                else:
                    stream.write(json_line({**line, **timing} if timing else line))


def json_line(value: object) -> str:
    try:
        return to_json(value, ensure_ascii=True).decode() + "\n"
    except PydanticSerializationError:  # a label or a file's name holds half a surrogate pair
        return json.dumps(value, separators=(",", ":")) + "\n"


def _pieces(line: LongLine, last_keys: Mapping[str, object]) -> Iterator[str]:
    yield json_line({**line.before, line.key: []}).removesuffix("]}\n")
    for number, items in enumerate(line.items):
        if number:
            yield ","
        yield ",".join(items)
    after = {**line.after, **last_keys}
    yield "]," + json_line(after).removeprefix("{") if after else "]}\n"
