"""A prior or a scale as text: in an option, or in a comment line above a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import folded, quoted
from dirichlet_cli.society.engine.prior import GivenPrior
from dirichlet_cli.society.models import Setting, faults_of
from dirichlet_cli.society.outcomes import Outcomes
from dirichlet_cli.society.read.records import FileOptions
from dirichlet_cli.tables.header import field_of, refuse_head_count, refuse_near_miss
from dirichlet_cli.tables.table import Table, loose_cells

# A label may hold commas and equals signs (">=5=1"), and a value a decimal comma.
_NAMED = re.compile(r"\s*+([^\n]{1,1000}?)(?<!\s)\s*+=\s*+([^,;=\t]++(?:,[0-9]++%?)?)\s*(?:[,;\t]|$)")
# No pattern gives back what it has taken, so a line costs no more than its length.
_ASSIGNMENT = re.compile(r"(#*+)\s*+([^\s:=,;|]{1,40}+)(?:\s*+[:=][,;\t|]?|\s*+[,;|]|[^\S\t]*+\t)(.*)")
_NUMBER_WITH_KEY = re.compile(r"#++\s*+([^:=,;|]{1,40}?)\s*+[:=][\s,;|]*+[0-9][0-9./]*+[\s,;|]*+$")
_SPACED_ASSIGNMENT = re.compile(r"(#++)\s*+(\w{1,40}+)\s++([0-9.].*)")


def per_outcome(text: str, number: Callable[[str], str] = str) -> str | list[str] | dict[str, str]:
    """Split `1`, `2,1` or `rain=2,sun=1` into the texts of its numbers."""
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "()") and "=" not in text:
        text = text[1:-1]
    if "=" not in text:
        separator = next((mark for mark in (";", "\t", "|", ", ") if mark in text), ",")
        if separator == "," and re.search(r"[0-9],0[0-9][0-9](,|$)", text):
            raise InputError(f"{quoted(text)} seems to separate thousands", "write 1,000 as 1000")
        values = [number(value.strip()) for value in text.split(separator)]
        return values if len(values) > 1 else values[0]
    named: dict[str, str] = {}
    position = 0
    while position < len(text):
        found = _NAMED.match(text, position)
        if not found:
            raise InputError(f"{quoted(text[position:])} is not outcome=number", "write it like rain=2,sun=1")
        if found[1] in named:
            raise InputError(f"{quoted(found[1])} is given twice", "give each outcome once")
        named[found[1]], position = number(found[2].strip()), found.end()
    return named


def given_outcomes(prior: GivenPrior, default: int) -> Outcomes:
    """The outcomes that a prior implies, where there is no file to name them."""
    if isinstance(prior, Mapping):
        return Outcomes(tuple(prior), ordered=True)
    return Outcomes.numbered(len(prior) if isinstance(prior, Sequence) else default)


def validated_setting(fields: dict[str, Any]) -> Setting:
    try:
        return Setting.model_validate(fields)
    except ValidationError as error:
        raise faults_of(error)[0] from None


def assignment(cells: list[str], separator: str) -> tuple[str, str, bool] | None:
    """The key and value of a line like `# scale: 2`, and whether it is a comment.

    It takes the line as cells because a spreadsheet quotes such a line and pads it with separators.
    """
    line = separator.join(cells).strip().rstrip(separator + " ")
    found = _ASSIGNMENT.fullmatch(line) or _SPACED_ASSIGNMENT.fullmatch(line)
    return (found[2], found[3].strip(), bool(found[1])) if found else None


def settings_above(
    table: Table, outcome_count: int, options: FileOptions
) -> tuple[dict[str, Any], list[int]]:
    """The settings in the lines above the header, and the numbers of the lines that are titles."""
    settings: dict[str, Any] = {}
    others: list[tuple[int, str]] = []
    titles = []
    for number, line in enumerate(table.above, 1):
        cells = loose_cells(line, table.separator)
        key, value, is_comment = assignment(cells, table.separator) or (
            "",
            "",
            line.lstrip('" ').startswith("#"),
        )
        field = "" if folded(key) in options.ignore else field_of(key)
        try:
            if field in ("prior", "scale") or (field == "question" and is_comment):
                if field in settings:
                    raise InputError(f"the {field} is given twice", "keep one of the lines")
                settings[field] = _value(field, value, table, outcome_count)
                validated_setting({field: settings[field]})
            elif found := _NUMBER_WITH_KEY.match(table.separator.join(cells)):
                others.append((number, found[1]))
            elif field:
                others.append((number, key))
        except InputError as error:
            raise error.at(f"line {number}") from None
        if field not in settings and not is_comment and any(cell.strip() for cell in cells):
            titles.append(number)
    absent = [field for field in ("prior", "scale") if field not in (*settings, *options.given)]
    for number, key in others:
        try:
            if folded(key) not in options.ignore:
                refuse_near_miss(key, absent)
                refuse_head_count(key, absent)
        except InputError as error:
            raise error.at(f"line {number}") from None
    return settings, titles


def _value(field: str, text: str, table: Table, outcome_count: int) -> object:
    if field == "question":
        return text
    if field == "scale":
        return table.number(text)
    if table.separator != "," and (pair := re.fullmatch(r"([0-9]+),([0-9]+)", text)):
        if outcome_count == 2 and pair[1].strip("0") and pair[2].strip("0"):
            raise InputError(
                f"the prior {quoted(text)} is ambiguous: it may be one decimal or two numbers",
                f"write {pair[1]}.{pair[2]} or {pair[1]}; {pair[2]}",
            )
        return table.number(text)
    return per_outcome(text, table.number)
