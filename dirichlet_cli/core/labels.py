"""The rules for labels, which every reader shares: cleaning, lookalikes, totals, and values by outcome."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar
from unicodedata import normalize

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import counted, folded, listed, quoted

_Value = TypeVar("_Value")

FORMULA = re.compile(r"'*[=+\-@#]")
"""What starts a formula or a comment. In a table, such a label is written with an apostrophe before it."""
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
_PASSED_OVER = b" \t\n\v\f\r\x1c\x1d\x1e\x1f\"'?!"
_STRAIGHTENED = str.maketrans("‘’“”", "''\"\"")
# A label may hold commas and equals signs (">=5=1"), and a value a decimal comma.
_NAMED = re.compile(r"\s*+([^\n]{1,1000}?)(?<!\s)\s*+=\s*+([^,;=\t]++(?:,[0-9]++%?)?)\s*(?:[,;\t]|$)")


def cleaned(text: str) -> str | None:
    """Without the spaces round it, and with one spelling of each accent. None if it is blank."""
    return normalize("NFC", text.strip()) or None


def label_in(cell: str) -> str | None:
    """A table cell's label, without the apostrophe that keeps a spreadsheet from running it."""
    text = cleaned(cell)
    return text[1:] if text and text[0] == "'" and FORMULA.match(text) else text


def plainly(label: str) -> str:
    """The spelling that its lookalikes share. Spaces count only where they keep two numbers apart."""
    words = _BETWEEN_DIGITS.split(normalize("NFKC", label).casefold().translate(_STRAIGHTENED))
    text = " ".join("".join(word.split()) for word in words).rstrip(".?!")
    return found[1] if (found := _WHOLE_NUMBER.fullmatch(text)) else text


def squeezed(joined: bytes) -> bytes:
    """Many labels at once, each reduced further than `plainly` would. Lookalikes always come out equal."""
    if not joined.isascii():
        text = normalize("NFKC", joined.decode(errors="replace")).casefold()
        joined = "".join(text.split()).encode()
        for curly in _STRAIGHTENED:
            joined = joined.replace(chr(curly).encode(), b"")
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
    """Pairs that differ only in letter case or width, spacing, quotes, last marks or a number's zeros."""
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
        raise InputError(f"there must be at least 2 outcomes, and there are {count}", "list every outcome")
    if count > limits.OUTCOMES:
        raise InputError(
            f"{count:,} outcomes are past the limit of {limits.OUTCOMES:,}", "merge some outcomes"
        )


def per_outcome(text: str) -> str | list[str] | dict[str, str]:
    """Split `1`, `2,1` or `rain=2,sun=1` into the texts of its numbers."""
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "()") and "=" not in text:
        text = text[1:-1]
    if "=" not in text:
        separator = next((mark for mark in (";", "\t", "|", ", ") if mark in text), ",")
        if separator == "," and re.search(r"[0-9],0[0-9][0-9](,|$)", text):
            raise InputError(f"{quoted(text)} seems to separate thousands", "write 1,000 as 1000")
        values = [value.strip() for value in text.split(separator)]
        return values if len(values) > 1 else values[0]
    named: dict[str, str] = {}
    position = 0
    while position < len(text):
        found = _NAMED.match(text, position)
        if not found:
            raise InputError(f"{quoted(text[position:])} is not outcome=number", "write it like rain=2,sun=1")
        if found[1] in named:
            raise InputError(f"{quoted(found[1])} is given twice", "give each outcome once")
        named[found[1]], position = found[2].strip(), found.end()
    return named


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
