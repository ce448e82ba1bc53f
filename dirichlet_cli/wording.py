"""Users' text and long values, made safe and short enough for a message or a table."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from unicodedata import normalize

# Control codes, line separators, text-direction overrides, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with anything that a terminal would obey written as an escape."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quoted(text: str, width: int = 60) -> str:
    if len(text) > width:
        return f'"{printable(text[: width // 2])}…" ({len(text):,} characters)'
    return f'"{printable(text)}"'


def listed(items: Iterable[str], most: int = 8) -> str:
    shown = list(islice(items, most + 1))
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "…"])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def folded(key: str) -> str:
    return key.strip().casefold()


def plainly(label: str) -> str:
    """The spelling that its lookalikes share."""
    return " ".join(normalize("NFKC", label).casefold().rstrip(". ").split())


def lookalikes(labels: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs of labels that differ only in letter case, spacing, letter width or a full stop at the end."""
    labels = list(labels)
    # One look at them all nearly always shows that there are none.
    squeezed = "".join(normalize("NFKC", "\0".join(labels)).casefold().replace(".", "").split()).split("\0")
    if len(set(squeezed)) == len(squeezed) == len(labels):
        return
    first: dict[str, str] = {}
    for label in labels:
        earlier = first.setdefault(plainly(label), label)
        if earlier != label:
            yield earlier, label


def kept_apart(kind: str, labels: Iterable[str]) -> Iterator[str]:
    for one, other in lookalikes(labels):
        pair = f"{quoted(one)} and {quoted(other)}"
        yield f"the {kind} {pair} are kept apart; if they are one, spell them alike"
