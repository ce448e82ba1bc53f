"""Users' text and long values, made safe and short enough for a message or a table."""

import re
from collections.abc import Iterable
from itertools import islice
from unicodedata import east_asian_width

# Control codes, line separators, text-direction overrides, halves of surrogate pairs, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with anything that a terminal would obey written as an escape."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quoted(text: str, width: int = 60) -> str:
    if len(text) > width:
        return f'"{printable(text[: width // 2])}…" ({len(text):,} characters)'
    return f'"{printable(text)}"'


def shortened(text: str, width: int = 60) -> str:
    """A label for a page."""
    return (
        printable(text)
        if len(text) <= width
        else f"{printable(text[: width // 2])}… ({len(text):,} characters)"
    )


def columns_taken(text: str) -> int:
    """On a terminal, where many Asian letters take two."""
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def listed(items: Iterable[str], most: int = 8) -> str:
    shown = list(islice(items, most + 1))
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "…"])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def chance(share: float) -> str:
    """In whole percents, with more digits near the ends, so that only a certainty reads as one."""
    rest = min(share, 1 - share)
    if 0 < rest < 0.0001:
        return "<0.01%" if share < 0.5 else ">99.99%"
    places = 0 if rest >= 0.1 or rest <= 0 else 1 if rest >= 0.001 else 2
    return f"{round(100 * share, places):zg}%"


def chances(low: float, high: float) -> str:
    return f"{chance(low).removesuffix('%')}–{chance(high)}"


def folded(key: str) -> str:
    return key.strip().casefold()
