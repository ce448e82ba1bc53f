"""The rules for labels, which every reader shares: what looks alike, and what names a totals row."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted

TOTALS = frozenset(
    {
        "total",
        "totals",
        "sum",
        "grand total",
        "subtotal",
        "overall",
        "all",
        "mean",
        "average",
        "median",
        "avg",
    }
)
END = "\0"
"""What ends each label where many are joined."""

_BETWEEN_DIGITS = re.compile(r"(?<=[0-9])\s+(?=[0-9])")
_WHOLE_NUMBER = re.compile(r"0*([0-9]+?)(?:\.0*)?")
_LEADING_ZEROS = re.compile(f"{END}0+")
_ZERO_DECIMALS = re.compile(rf"\.0+\.*(?={END})")
_PASSED_OVER = b" \t\n\v\f\r\x1c\x1d\x1e\x1f\"'"


def plainly(label: str) -> str:
    """The spelling that its lookalikes share. Spaces count only where they keep two numbers apart."""
    words = _BETWEEN_DIGITS.split(normalize("NFKC", label).casefold())
    text = " ".join("".join(word.split()) for word in words).rstrip(".")
    return found[1] if (found := _WHOLE_NUMBER.fullmatch(text)) else text


def squeezed(joined: bytes) -> bytes:
    """Many labels at once, each reduced further than `plainly` would. Lookalikes always come out equal."""
    if not joined.isascii():
        text = normalize("NFKC", joined.decode(errors="replace")).casefold()
        joined = "".join(text.split()).encode()
    joined = (b"\0" + joined).translate(bytes(range(256)).lower(), _PASSED_OVER)
    if b"\x000" in joined or b".0" in joined:
        joined = _LEADING_ZEROS.sub(END, _ZERO_DECIMALS.sub("", joined.decode())).encode()
    return joined[1:].replace(b".", b"").replace(b":", b"")


def joined(labels: Iterable[str]) -> bytes:
    labels = [*labels, ""]
    text = END.join(labels)
    if text.count(END) >= len(labels):
        text = END.join(label.replace(END, "?") for label in labels)
    return text.encode(errors="replace")


def lookalikes(labels: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs that differ only in letter case or width, spacing, a last full stop, or the zeros of a number."""
    labels = list(labels)
    # One look at them all nearly always shows that there are none.
    if len(set(squeezed(joined(labels)).split(b"\0")[:-1])) == len(labels):
        return
    first: dict[str, str] = {}
    for label in labels:
        earlier = first.setdefault(plainly(label), label)
        if earlier != label:
            yield earlier, label


def lookalike_fault(kind: str, label: str, earlier: str, earlier_place: str) -> InputError:
    return InputError(
        f"the {kind} {quoted(label)} looks like {quoted(earlier)}",
        "if they are one, spell them alike; if not, pass --exact-labels",
        (f"{quoted(earlier)} is at {earlier_place}",),
    )


def names_a_total(label: object) -> bool:
    return isinstance(label, str) and label.strip(" :.").casefold() in TOTALS


def totals_fault(problem: str = "it would count beside the others") -> InputError:
    return InputError(
        f"this looks like a totals row: {problem}",
        "delete the row; if it is no total, rename it or pass --exact-labels",
    )


def by_label(given: object) -> object:
    """Any mapping, or a pandas Series with labels of its own, as a dictionary. Anything else as it is."""
    if not hasattr(given, "items"):
        return given
    index = getattr(given, "index", None)
    if (getattr(index, "start", None), getattr(index, "step", None)) == (0, 1):
        return [value for _, value in given.items()]
    values: dict[str, object] = {}
    for key, value in given.items():
        if str(key) in values:
            raise InputError(f"the label {quoted(str(key))} is repeated", "give each one value")
        values[str(key)] = value
    return values
