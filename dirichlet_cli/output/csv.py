"""Results as CSV, in which users' text stays text."""

import re
from collections.abc import Sequence
from functools import cache
from typing import IO, Any

from pydantic_core import to_json

from dirichlet_cli.core.labels import FORMULA
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.description import Kind, Rows

_PLAIN_NUMBER = re.compile(r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[,;|"]')
_MARKS = [*',;|"', " \0", *(f"\0{start}" for start in " '=+-@#")]


def write_csv(rows: Rows, stream: IO[str]) -> None:
    names, kinds = zip(*rows.columns, strict=True)
    if rows.setting is not None:
        line = f"# {printable(rows.setting)}"
        # The commas between its values need no quotes, but those within a label do.
        stream.write((_quoted(line) if any(map(_NEEDS_QUOTES.search, names)) else line) + "\n")
    stream.write(",".join(map(csv_label, names)) + "\n")
    if rows.csv_text is not None:
        stream.writelines(rows.csv_text)
        return
    for batch in rows.batches:
        if len(batch[0]):
            columns = map(_cells, batch, kinds)
            stream.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _cells(values: Sequence[Any], kind: Kind) -> Sequence[str]:
    if kind == "text":
        return csv_labels(values)
    if kind != "number":
        return [value or "" for value in values]
    # Much faster than repr.
    return to_json(values).decode()[1:-1].replace("null", "").split(",")


def csv_label(label: str | None) -> str:
    """A user's text as a cell that no spreadsheet will run and no terminal will obey."""
    text = printable(label or "").strip()
    if FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        text = "'" + text
    return _quoted(text)


def csv_labels(labels: Sequence[str | None]) -> Sequence[str]:
    """The same for many. One look at them all nearly always shows that none needs any change."""
    texts = [label or "" for label in labels]
    joined = "\0".join(["", *texts, ""])
    is_printable = joined.replace("\0", "", len(texts) + 1).isprintable()
    if is_printable and not any(mark in joined for mark in _MARKS):
        return texts
    return list(map(cache(csv_label), texts))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
