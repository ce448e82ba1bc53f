"""Societies and counts as JSON and CSV, in the forms that the readers take."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.aggregates import origin_keys, reading_keys
from dirichlet_cli.files.output import csv_label, csv_line, csv_quoted, json_line
from dirichlet_cli.society.results import Recovery, ReportedSociety, ReportedType, Summary
from dirichlet_cli.wording import printable


def societies_json(societies: Iterable[ReportedSociety]) -> Iterator[str]:
    """One society a line, in pieces, so that its types need not all be in memory."""
    for society in societies:
        line: dict[str, Any] = {} if society.question is None else {"question": society.question}
        line |= {"outcomes": society.outcomes, "prior": list(map(str, society.prior.values)), "types": []}
        yield json_line(line).removesuffix("]}\n")
        types, separator = map(_reported_json, society.types), ""
        while some := list(islice(types, 1000)):
            yield separator + json_line(some)[1:-2]
            separator = ","
        yield "]}\n"


def _reported_json(member: ReportedType) -> dict[str, Any]:
    return _named(member.name) | {
        "agents": str(member.agents),
        "p": list(map(str, member.p)),
        "b": str(member.b),
    }


def recovery_json(recovery: Recovery) -> dict[str, Any]:
    summary = recovery.summary
    line = origin_keys(summary, with_file=False)
    line |= {"outcomes": summary.outcomes, "prior": list(map(str, summary.prior.values))}
    # Skipped types take their share of the scale with them, and head counts say that most plainly.
    by_mass = recovery.weighting == "mass" and not summary.skipped
    if by_mass:
        line["scale"] = str(summary.scale)
    line["types"] = [
        _named(member.name)
        | ({"mass": str(member.agents / summary.scale)} if by_mass else {"agents": str(member.agents)})
        | {"counts": member.counts and list(map(str, member.counts))}
        for member in recovery.types
    ]
    return line | reading_keys(summary)


def _named(name: str | None) -> dict[str, Any]:
    return {} if name is None else {"name": name}


def societies_csv(societies: Sequence[ReportedSociety]) -> Iterator[str]:
    rows = (((m.name, map(str, (m.agents, *m.p, m.b))) for m in society.types) for society in societies)
    return _table(societies, "p_", ["b"], rows)


def recoveries_csv(recoveries: Sequence[Recovery]) -> Iterator[str]:
    unknown = [""] * len(recoveries[0].summary.outcomes)
    rows = (
        ((m.name, map(str, (m.agents, *(m.counts or unknown)))) for m in recovery.types)
        for recovery in recoveries
    )
    return _table([recovery.summary for recovery in recoveries], "c_", [], rows)


def _table(
    societies: Sequence[Summary | ReportedSociety],
    prefix: str,
    last_columns: list[str],
    rows: Iterable[Iterable[tuple[str | None, Iterable[str]]]],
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
    with_question = bool(questions[0])
    columns = ["name", "agents", *(csv_quoted(prefix + label) for label in outcomes), *last_columns]
    yield csv_line(["question"] * with_question + columns)
    for question, members in zip(questions, rows, strict=True):
        for name, numbers in members:
            yield csv_line([*[question] * with_question, csv_label(name), *numbers])
