"""Societies and counts as JSON and CSV, in the forms that the readers take."""

from collections.abc import Iterable, Iterator, Sequence
from json.encoder import encode_basestring_ascii
from typing import Any

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.files import csv_label, csv_labels, csv_line, csv_quoted, json_line
from dirichlet_cli.society.results.aggregate_lines import origin_keys, reading_keys
from dirichlet_cli.society.results.summary import Recovery, ReportedSociety, Summary
from dirichlet_cli.society.results.type_lines import Form, lines


def societies_json(societies: Iterable[ReportedSociety]) -> Iterator[str]:
    form = _json_form("agents", ['","p":["', '"],"b":"', '"}'])
    for society in societies:
        head: dict[str, Any] = {} if society.question is None else {"question": society.question}
        head |= {"outcomes": society.outcomes, "prior": list(map(str, society.prior.values))}
        yield from _json_pieces(head, _reports(society, form), {})


def recovery_json(recovery: Recovery, last_keys: dict[str, Any]) -> Iterator[str]:
    summary, roster, weighting = recovery.summary, recovery.roster, "agents"
    head = origin_keys(summary, with_file=False)
    head |= {"outcomes": summary.outcomes, "prior": list(map(str, summary.prior.values))}
    # Skipped types take their share of the scale with them, and head counts say that most plainly.
    if recovery.weighting == "mass" and not summary.skipped:
        head["scale"], roster, weighting = str(summary.scale), roster.scaled(1 / summary.scale), "mass"
    form = _json_form(weighting, ['","counts":["', '"]}'])._replace(unpinned='","counts":null}')
    return _json_pieces(head, lines(roster, form), reading_keys(summary) | last_keys)


def _json_form(weighting: str, gaps: list[str]) -> Form:
    unnamed = f'{{"{weighting}":"'

    def starts(names: Sequence[str | None]) -> list[str]:
        return [
            unnamed if name is None else f'{{"name":{encode_basestring_ascii(name)},"{weighting}":"'
            for name in names
        ]

    return Form(starts, gaps, '","')


def _json_pieces(head: dict[str, Any], types: Iterable[list[str]], tail: dict[str, Any]) -> Iterator[str]:
    """One line, in pieces, so that its types need not all be in memory."""
    yield json_line(head).removesuffix("}\n") + ',"types":['
    for number, some in enumerate(types):
        yield "," * bool(number)
        yield ",".join(some)
    yield "]" + "," * bool(tail) + json_line(tail).removeprefix("{")


def _reports(society: ReportedSociety, form: Form) -> Iterator[list[str]]:
    return (some for roster in society.rosters for some in lines(roster, form, society.reporter))


def societies_csv(societies: Sequence[ReportedSociety]) -> Iterator[str]:
    yield from _csv_header(societies, "p_", ["b"])
    for society in societies:
        yield from map("".join, _reports(society, _csv_form(society.question, [",", ",", "\n"])))


def recoveries_csv(recoveries: Sequence[Recovery]) -> Iterator[str]:
    yield from _csv_header([recovery.summary for recovery in recoveries], "c_", [])
    unpinned = "," * len(recoveries[0].summary.outcomes) + "\n"
    for recovery in recoveries:
        form = _csv_form(recovery.summary.question, [",", "\n"])._replace(unpinned=unpinned)
        yield from map("".join, lines(recovery.roster, form))


def _csv_form(question: str | None, gaps: list[str]) -> Form:
    before = f"{cell}," if (cell := csv_label(question)) else ""
    return Form(lambda names: [f"{before}{name}," for name in csv_labels(names)], gaps, ",")


def _csv_header(
    societies: Sequence[Summary | ReportedSociety], prefix: str, last: list[str]
) -> Iterator[str]:
    first = societies[0]
    outcomes = [printable(label).strip() for label in first.outcomes]
    questions = [csv_label(society.question) for society in societies]
    alike = all(
        (each.outcomes, each.prior.values) == (first.outcomes, first.prior.values) for each in societies
    )
    apart = len(societies) == 1 or len(set(questions) - {""}) == len(societies)
    if not alike or not apart or len(set(outcomes) - {""}) < len(outcomes):
        raise InputError(
            "the societies of one table need the same distinct outcomes and prior, and a question each",
            "use --format json",
        )
    prior = "# prior: " + ", ".join(
        f"{label}={value}" for label, value in zip(outcomes, first.prior.values, strict=True)
    )
    yield csv_line([prior if all(label == csv_quoted(label) for label in outcomes) else csv_quoted(prior)])
    columns = ["name", "agents", *(csv_quoted(prefix + label) for label in outcomes), *last]
    yield csv_line(["question"] * bool(questions[0]) + columns)
