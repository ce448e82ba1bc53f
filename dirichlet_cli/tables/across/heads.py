"""What each column stands for in a table that has one for each question, forecaster or outcome."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import names_a_total
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.tables.across.keys import PEOPLE, TIME_STAMPS, person_field
from dirichlet_cli.tables.across.labels import fields_among, is_in_a_series, require_confidence
from dirichlet_cli.tables.csv_text import CsvText
from dirichlet_cli.tables.header import REPLACED, ROW_NUMBERS, Layout
from dirichlet_cli.tables.options import Across, TableOptions

_WITH_LABEL = re.compile(r"(?s)(.*\S)\s*\[([^\[\]]+)\]")
_KEYS = ("question", "forecaster", "name", "outcome", "time", "round")


class Heads(NamedTuple):
    """The columns, by their index."""

    carried: dict[str, int]
    """The fields that hold for a whole row."""
    remaining: dict[int, str]
    spare: list[int]
    """Those that are known to be no answers, such as a form's e-mail addresses."""


class Subject(NamedTuple):
    """The columns of one question or forecaster."""

    name: str
    outcomes: dict[str, int]
    """The label is blank for the chance of yes, and where the rows give the outcomes."""
    fields: dict[str, int]


def answer_fields(layout: Layout) -> list[str]:
    return [field for field in layout.fields if field not in _KEYS]


def sorted_heads(text: CsvText, layout: Layout, options: TableOptions) -> Heads:
    heads = Heads({}, {}, [])
    names = {
        index: name
        for index, name in enumerate(text.names[: text.width])
        if not layout.ignores(name.removeprefix(REPLACED), options.ignore)
    }
    # What --column has named is certain. Any other header may only look like a field.
    named = {index for index, name in names.items() if name in (field for field, _ in options.column)}
    labels = {index: text.written[index] for index in names if index not in named}
    if options.across is Across.QUESTION:
        _take_form_columns(names, named, layout, heads)
    keys = [index for index in labels if layout.field_of(labels[index]) in _KEYS]
    others = [label for index, label in labels.items() if index not in keys and label]
    fields = fields_among(others, layout, answer_fields(layout))
    for index, name in names.items():
        if (name.startswith(REPLACED) and not is_in_a_series(labels[index], others)) or (
            index == 0 and ROW_NUMBERS.fullmatch(folded(name))
        ):
            heads.spare.append(index)
        elif (
            (index in named and name == text.names[index] and _is_plain(name, layout))
            or index in keys
            or name in fields
        ):
            if (first := heads.carried.setdefault(layout.field_of(name), index)) != index:
                raise InputError(f"{quoted(names[first])} and {quoted(name)} are the same field", "keep one")
        else:
            heads.remaining[index] = name.removeprefix(REPLACED)
    _check(heads, layout, options)
    return heads


def _is_plain(name: str, layout: Layout) -> bool:
    """Whether it names a field, and not one outcome's share of it."""
    return layout.aliases.get(folded(name), folded(name)) in layout.fields


def _take_form_columns(names: dict[int, str], named: set[int], layout: Layout, heads: Heads) -> None:
    """Moves who answered, and when, from the names to the heads."""
    for field, spellings in ((person_field(layout), PEOPLE), ("time", ("time", *TIME_STAMPS))):
        found = [index for index in named if layout.field_of(text := names.get(index, "")) == field and text]
        found += [index for each in spellings for index in names if folded(names[index]) == each]
        for index in dict.fromkeys(found):
            del names[index]
            if field not in layout.fields or heads.carried.setdefault(field, index) != index:
                heads.spare.append(index)


def _check(heads: Heads, layout: Layout, options: TableOptions) -> None:
    own = person_field(layout) if options.across is Across.FORECASTER else str(options.across)
    for field in (own, layout.numbers[0]):
        if field in heads.carried:
            raise InputError(
                f"there is a column {field}, so the columns do not stand for {options.across}s",
                "leave out --across, or rename that column",
            )
    if not any(heads.remaining.values()):
        raise InputError(f"no column is left to stand for a {options.across}", "leave out --across")
    seen: set[str] = set()
    for name in filter(None, heads.remaining.values()):
        if name in seen:
            raise InputError(f"several columns are called {quoted(name)}", "give each its own header")
        if names_a_total(name) and not options.exact_labels and options.across is not Across.OUTCOME:
            raise InputError(
                f"the column {quoted(name)} looks like a total of the others",
                f"pass --ignore {quoted(name)}; if it is no total, pass --exact-labels",
            )
        seen.add(name)


def subjects_of(heads: Heads, layout: Layout) -> list[Subject]:
    """A header such as `Rain? [yes]` gives a subject, and one of its outcomes or fields."""
    labelled: dict[str, dict[str, int]] = {}
    fields = answer_fields(layout)
    for index, header in heads.remaining.items():
        found = _WITH_LABEL.fullmatch(header)
        name, label = (found[1], found[2].strip()) if found else (header, "")
        if "outcome" in heads.carried and folded(label) not in fields:
            name, label = header, ""
        if header and labelled.setdefault(name, {}).setdefault(label, index) != index:
            raise InputError(f"several columns are called {quoted(header)}", "give each its own header")
    subjects = []
    for name, columns in labelled.items():
        try:
            subjects.append(_subject(name, columns, heads.carried, layout))
        except InputError as error:
            raise error.at(quoted(name)) from None
    return subjects


def _subject(name: str, columns: dict[str, int], carried: Iterable[str], layout: Layout) -> Subject:
    subject = Subject(name, {}, {})
    fields = fields_among(list(columns), layout, answer_fields(layout))
    for label, index in columns.items():
        field = fields.get(label)
        known, key = (subject.outcomes, label) if field is None else (subject.fields, field)
        if field == layout.numbers[0]:
            known, key = subject.outcomes, ""
        if known.setdefault(key, index) != index:
            raise InputError(f"two columns give its {field or 'chance'}", "keep one of them")
    for field in set(carried).intersection(subject.fields):
        raise InputError(f"it has its own {field}, beside a column {field} for all", "keep one of them")
    require_confidence(list(subject.outcomes), [*carried, *subject.fields], layout)
    return subject._replace(
        outcomes=dict(zip(_spelt(list(subject.outcomes)), subject.outcomes.values(), strict=True))
    )


def _spelt(outcomes: Sequence[str]) -> Sequence[str]:
    """With a lone yes as a blank, and a blank beside no as yes."""
    keys = sorted(map(folded, outcomes))
    if keys in ([""], ["yes"]):
        return [""]
    if keys == ["", "no"]:
        return [label or "yes" for label in outcomes]
    if not keys:
        raise InputError("no column gives its chance", "add one, or spell this header as that one is spelt")
    if len(keys) == 1:
        raise InputError(
            f"{quoted(outcomes[0])} is its only outcome",
            "add the others; for the chance of yes, take the square brackets out of the header",
        )
    if "" in keys:
        raise InputError(
            f"one column has no outcome, and another has {quoted(max(outcomes))}",
            "end each header with its outcome or field, in square brackets",
        )
    return outcomes
