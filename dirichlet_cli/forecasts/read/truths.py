"""Truth files, and their join with forecasts into a history."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import Outcomes, lookalike_fault, lookalikes
from dirichlet_cli.core.wording import folded, listed, quoted
from dirichlet_cli.forecasts.options import ReadOptions
from dirichlet_cli.forecasts.read.entries import Entries
from dirichlet_cli.tables.header import NO_VALUE, Layout
from dirichlet_cli.tables.opening import read_table, resolved
from dirichlet_cli.tables.request import Request
from dirichlet_cli.tables.table import Table
from dirichlet_cli.tables.times import day_reader
from dirichlet_cli.tables.tokeniser.coded import Coded

TRUTHS = Layout("truths", ("question", "outcome"), ("date",), {"truth": "outcome"})
UNRESOLVED = -1

_ANNULLED = {"annulled", "ambiguous", "voided", "void", "cancelled", "canceled", "unresolved"}
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0"), False
)


class Truths(NamedTuple):
    """One value for each question of the forecasts."""

    outcome: Array
    event: Array
    resolved: Array | None
    asked: Array | None
    """Days, where they are known."""
    notes: list[str]

    def only(self, questions: Array) -> "Truths":
        resolved, asked = (None if days is None else days[questions] for days in (self.resolved, self.asked))
        return Truths(self.outcome[questions], self.event[questions], resolved, asked, self.notes)


def read_truths(given: object, entries: Entries, options: ReadOptions) -> Truths:
    questions, outcomes = entries.question.labels, entries.outcome.labels
    table = read_table(given, Request([TRUTHS], options, main=entries.table.taken))
    fields = resolved(table, TRUTHS, options.ignore).fields
    named = table.filled_labels(fields["question"])
    number = {question: index for index, question in enumerate(questions)}
    question = np.array([number.get(label, -1) for label in named.labels], np.int64)[named.codes]
    if not options.exact_labels:
        table.refuse_lookalikes("question", named)
        _refuse_near_matches(table, named, entries)
    if not (question >= 0).any():
        raise InputError(
            "no truth is for a question of the forecasts",
            "give the questions the same ids in both files",
            tuple(
                f"the {kind} have {listed(map(quoted, ids), 3)}"
                for kind, ids in (("truths", named.labels), ("forecasts", questions))
            ),
            table.file,
        )
    table, question = table.only(question >= 0), question[question >= 0]
    truth = table.per_row(fields["outcome"], truth_finder(outcomes))
    table, question, truth = (table.only(truth >= 0), question[truth >= 0], truth[truth >= 0])
    refuse_second_truths(table, question, questions)
    outcome, days = np.full(len(questions), UNRESOLVED), None
    outcome[question] = truth
    if "date" in fields and any(
        folded(label) not in NO_VALUE for label in table.labels(fields["date"]).labels
    ):
        days = np.zeros(len(questions), np.int64)
        days[question] = _days(table, fields["date"])
    return Truths(outcome, np.arange(len(questions)), days, None, table.notes)


def sense_of(label: str) -> bool | None:
    """Whether it means yes or no, if either."""
    return _YES_OR_NO.get(folded(label))


def outcome_finder(outcomes: Sequence[str]) -> Callable[[str], int]:
    """Finds an outcome by its label in any letter case, and yes or no by any of their spellings."""
    known = Outcomes(tuple(outcomes), ordered=False)
    senses = [sense_of(outcome) for outcome in outcomes]
    is_binary = senses in ([False, True], [True, False])

    def find(label: str) -> int:
        sense = sense_of(label)
        return senses.index(sense) if is_binary and sense is not None else known.index(label)

    return find


def truth_finder(outcomes: Sequence[str]) -> Callable[[str], int]:
    # "none" may well be an outcome that nobody forecast, and must not pass for an open question.
    find, unresolved = outcome_finder(outcomes), (NO_VALUE | _ANNULLED) - {"none", *map(folded, outcomes)}
    return lambda label: UNRESOLVED if folded(label) in unresolved else find(label)


def refuse_second_truths(table: Table, question: Array, questions: Sequence[str]) -> None:
    if (repeated := np.flatnonzero(np.bincount(question)[question] > 1)).size:
        first, second = np.flatnonzero(question == question[repeated[0]])[:2].tolist()
        raise InputError(
            f"the question {quoted(questions[question[first]])} has a second truth",
            "keep one row",
            (f"the first is at {table.place(first)}",),
            table.place(second),
        )


def _refuse_near_matches(table: Table, named: Coded, entries: Entries) -> None:
    """A truth that misses its question by a letter's case would leave it out without a sign."""
    spare = sorted(set(named.labels).difference(entries.question.labels))
    for question, truth in lookalikes([*entries.question.labels, *spare]) if spare else ():
        fault = lookalike_fault(
            "question", truth, question, entries.table.first_place(entries.question, question)
        )
        raise fault.at(table.first_place(named, truth))


def _days(table: Table, column: int) -> Array:
    cells = table.labels(column)
    if cells.labels[0] == "":
        remedy = "date every resolved question, or pass --ignore date"
        raise InputError(
            "the date is blank, but others are not",
            remedy,
            place=table.place(int(cells.codes.argmin()), column),
        )
    return table.per_row(column, day_reader(cells.labels))
