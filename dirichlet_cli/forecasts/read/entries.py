"""Forecast tables in the long, wide and binary layouts, as entries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, compact
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import lookalikes, names_a_total, plainly, totals_fault
from dirichlet_cli.core.numbers import is_number, parse
from dirichlet_cli.core.wording import counted, folded, listed, quoted
from dirichlet_cli.forecasts.engine.settings import LEARNERS, POOLS
from dirichlet_cli.forecasts.options import ReadOptions
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.opening import read_table, resolved
from dirichlet_cli.tables.request import Request
from dirichlet_cli.tables.table import Table
from dirichlet_cli.tables.times import days_among, moment_reader
from dirichlet_cli.tables.tokeniser.coded import Coded

FORECASTS = Layout(
    "forecasts",
    ("question", "forecaster", "probability"),
    ("outcome", "time"),
    {"p": "probability", "prob": "probability", "timestamp": "time"},
    numbers=("probability",),
    prefix="p",
)
_ONE_PERCENT = 1 / 100
_ROUNDING = 1e-9
"""A probability this far outside 0 to 1 is what float arithmetic left of 0 or 1."""


class Times(NamedTuple):
    ranks: Array
    """For each row; the oldest is 0."""
    days: Array | None
    """For each rank, where the times are dates."""


class Entries(NamedTuple):
    """The rows of forecasts. A row has one probability, or one for each outcome."""

    table: Table
    question: Coded
    forecaster: Coded
    outcome: Coded
    """Its codes are one array row, or one array column, so that they broadcast to the values."""
    values: Array
    """One array column a row. NaN is a blank cell."""
    times: Times | None = None

    def only(self, rows: Array) -> "Entries":
        outcome = self.outcome
        if len(self.values) == 1:
            labels, codes = Coded(outcome.labels, outcome.codes[0]).only(rows)
            outcome = Coded(labels, codes[None])
        return Entries(
            self.table.only(rows),
            self.question.only(rows),
            self.forecaster.only(rows),
            outcome,
            self.values[:, rows],
            self.times and Times(self.times.ranks[rows], self.times.days),
        )

    def widened(self) -> "Entries":
        """One row for each forecast, if every forecast lists all the outcomes together and in one order."""
        width, ranks = len(self.outcome.labels), [self.times.ranks] if self.times else []
        if len(self.values) > 1 or width == 1 or len(self.table) % width:
            return self
        order = self.outcome.codes[0, :width]
        keys = (codes.reshape(-1, width).T for codes in (self.question.codes, self.forecaster.codes, *ranks))
        if (
            len(set(order.tolist())) < width
            or (self.outcome.codes[0, width:] != self.outcome.codes[0, :-width]).any()
            or any((row != rows[0]).any() for rows in keys for row in rows[1:])
        ):
            return self
        return Entries(
            replace(self.table, columns=(), positions=self.table.positions[::width]),
            self.question._replace(codes=self.question.codes[::width]),
            self.forecaster._replace(codes=self.forecaster.codes[::width]),
            self.outcome._replace(codes=order[:, None]),
            self.values.reshape(-1, width).T,
            self.times and self.times._replace(ranks=self.times.ranks[::width]),
        )

    def place(self, row: int) -> str:
        question, forecaster = quoted(self.question.at(row)), quoted(self.forecaster.at(row))
        return f"{self.table.place(row)}, question {question}, forecaster {forecaster}"


def read_entries(given: object, options: ReadOptions, second: Layout | None = None) -> Entries:
    """`second` is the table that will be read beside them."""
    table = read_table(given, Request([FORECASTS], options, options.percent, second))
    fields, shares, _ = resolved(table, FORECASTS, options.ignore, used=options.where)
    table = filtered(table, options.where)
    if shares and (spare := [name for name in ("probability", "outcome") if name in fields]):
        raise InputError(
            f"there is a column {spare[0]} beside columns for each outcome",
            f"keep one layout, or pass --ignore {spare[0]}",
            place=table.file,
        )
    if len(shares) == 1:
        problem = f"{quoted(table.names[min(shares.values())])} is the only column for an outcome"
        raise InputError(
            problem, 'add the others, or call it "probability" if it is the chance of yes', place=table.file
        )
    question, forecaster = (table.filled_labels(fields[name]) for name in ("question", "forecaster"))
    values = probabilities(table, list(shares.values()) or [fields["probability"]], options.percent)
    if not options.exact_labels:
        table.refuse_lookalikes("question", question)
        table.refuse_lookalikes("forecaster", forecaster)
        _refuse_totals(table, forecaster)
    if options.percent and not shares:
        is_binary = table.labels(fields["outcome"]).among({""}) if "outcome" in fields else True
        _refuse_two_scales(table, fields["probability"], values[0], is_binary, question, forecaster)
    if "outcome" in fields:
        labels, codes = (table.labels if options.across else table.filled_labels)(fields["outcome"])
        outcome = Coded(labels, codes[None])
    else:
        names = list(shares) or ["yes", "no"]
        outcome = Coded(names, np.arange(len(names))[:, None]).relabelled(names)
        values = values if shares else np.vstack((values, 1 - values))
    entries = answered(Entries(table, question, forecaster, outcome, values))
    if "time" in fields:
        entries = entries._replace(times=_times(entries.table, fields["time"]))
    if not entries.outcome.labels[0]:
        entries = _with_yes_and_no(entries)
    return entries if options.exact_labels else with_one_spelling(entries)


def _with_yes_and_no(entries: Entries) -> Entries:
    """A form may mix both kinds of question. A row with no outcome is the chance of yes, and gains a no."""
    labels, codes, count = entries.outcome.labels, entries.outcome.codes[0], len(entries.table)
    rows = np.concatenate((np.arange(count), np.flatnonzero(codes == 0)))
    values, codes = entries.values[:, rows], codes[rows]
    values[:, count:], codes[count:] = 1 - values[:, count:], len(labels)
    spelling = {folded(label): label for label in labels}
    labels = [spelling.get("yes", "yes"), *labels[1:], spelling.get("no", "no")]
    return Entries(
        replace(entries.table, columns=(), positions=entries.table.positions[rows]),
        entries.question._replace(codes=entries.question.codes[rows]),
        entries.forecaster._replace(codes=entries.forecaster.codes[rows]),
        Coded(labels, codes[None]).relabelled(labels),
        values,
        entries.times and entries.times._replace(ranks=entries.times.ranks[rows]),
    )


def _refuse_totals(table: Table, forecaster: Coded) -> None:
    # In what a backtest predicts, each method is a forecaster, and the mean is one of them.
    if not set(forecaster.labels).issubset({*POOLS, *LEARNERS}) and len(forecaster.labels) > 1:
        for name in filter(names_a_total, forecaster.labels):
            raise totals_fault().at(table.first_place(forecaster, name), f"forecaster {quoted(name)}")


def _refuse_two_scales(
    table: Table, column: int, chances: Array, is_binary: Array | bool, question: Coded, forecaster: Coded
) -> None:
    """With no sum to check, 0.7 is 0.7% only if its question and its forecaster both show percentages."""
    is_percentage = chances > _ONE_PERCENT
    is_doubtful = is_binary & (chances > 0) & (chances < _ONE_PERCENT) & ~table.has_percent_sign(column)
    is_vouched_for = np.ones(len(chances), bool)
    for cells in (question, forecaster):
        is_vouched_for &= np.bincount(cells.codes, is_percentage)[cells.codes] > 0
    if (is_doubtful := is_doubtful & ~is_vouched_for).any():
        row, other = int(is_doubtful.argmax()), int(is_percentage.argmax())
        raise InputError(
            f"the file mixes two scales: {100 * chances[row]:.10g} may be a probability or a percentage",
            "write every probability on one scale, or give each percentage a % sign and leave out --percent",
            (f"{table.place(other, column)} has {100 * chances[other]:.10g}",),
            table.place(row, column),
        )


def with_one_spelling(entries: Entries) -> Entries:
    """Yes and yes are one outcome, and other lookalikes are refused, unless some forecast gives both."""
    outcome = entries.outcome
    if len(entries.values) > 1 or not any(lookalikes(outcome.labels)):
        return entries
    forecast = compact(*entries.question.paired(entries.forecaster.codes, len(entries.forecaster.labels)))[1]
    if entries.times:
        forecast = np.unique(forecast * len(forecast) + entries.times.ranks, return_inverse=True)[1]

    def is_given_with_a_lookalike(merged: Coded) -> bool:
        before, after = (
            len(np.unique(forecast * len(outcome.labels) + each.codes)) for each in (outcome, merged)
        )
        return after < before

    spelling = {folded(label): label for label in outcome.labels}
    merged = outcome.relabelled([spelling[folded(label)] for label in outcome.labels])
    if is_given_with_a_lookalike(outcome.relabelled(list(map(plainly, outcome.labels)))):
        return entries if is_given_with_a_lookalike(merged) else entries._replace(outcome=merged)
    entries.table.refuse_lookalikes("outcome", Coded(merged.labels, merged.codes[0]))
    return entries._replace(outcome=merged)


def filtered(table: Table, where: Mapping[str, frozenset[str]]) -> Table:
    names = [folded(name) for name in table.names]
    for name, wanted in where.items():
        if name not in names:
            raise InputError(
                f"there is no column {quoted(name)}", f"use one of {listed(table.names)}", place="--where"
            )
        cells = table.labels(names.index(name))
        if unknown := sorted(wanted.difference(cells.labels)):
            remedy = f"use one of {listed(map(quoted, cells.labels))}"
            raise InputError(f"no row has the {name} {quoted(unknown[0])}", remedy, place="--where")
        table = table.only(cells.among(wanted))
    return table


def probabilities(table: Table, columns: Sequence[int], percent: bool) -> Array:
    read = [table.probabilities(column, percent) for column in columns]
    values = read[0][None] if len(read) == 1 else np.array(read)
    if percent:
        _require_percentages(table, columns, values)
    if not values.size or 0 <= values.min() <= values.max() <= 1:
        return values
    if (is_outside := (values < -_ROUNDING) | (values > 1 + _ROUNDING)).any():
        row, index = np.argwhere(is_outside.T)[0].tolist()
        value = values[index, row]
        is_percentage = 1 < value <= 100 and not percent
        raise InputError(
            f"{value:.10g} is not between 0 and 1",
            "if these are percentages, add a % sign or pass --percent" if is_percentage else "correct it",
            place=f"{table.place(row, columns[index])}, {table.names[columns[index]]}",
        )
    return np.asarray(values.clip(0, 1))


def _require_percentages(table: Table, columns: Sequence[int], values: Array) -> None:
    bare = values[~np.array([table.has_percent_sign(column) for column in columns])]
    if (bare > 0).any() and not (bare > _ONE_PERCENT).any():
        raise InputError(
            "--percent was given, but no value without a % sign is above 1",
            "leave out --percent; or, if they are all so small, give each a % sign",
            place=table.file,
        )


def answered(entries: Entries) -> Entries:
    """Without the rows that hold no probability, which is how a forecaster skips a question."""
    if entries.values.size and not np.isnan(entries.values.min()):
        return entries
    is_blank: Any = np.isnan(entries.values).all(axis=0)
    if is_blank.all():
        raise InputError("there are no forecasts", "add a row for each", place=entries.table.file)
    if not is_blank.any():
        return entries
    kept = entries.only(~is_blank)
    lost = len(entries.question.labels) - len(kept.question.labels)
    entries.table.notes.append(
        f"{entries.table.file}: left out {counted(int(is_blank.sum()), 'row')} with no probability"
        + (f", and so {counted(lost, 'question')}" if lost else "")
    )
    return kept


def _times(table: Table, column: int) -> Times:
    cells = table.filled_labels(column)
    days: list[int] | None
    values: list[Any]
    if all(is_number(label.replace(",", ".")) for label in cells.labels):
        values = table.converted(column, cells, lambda label: parse(table.number_text(label)).value)
        in_order = sorted(set(values))
        days = days_among(in_order)
    else:
        values = table.converted(column, cells, moment_reader(cells.labels))
        in_order = sorted(set(values))
        days = [moment.toordinal() for moment in in_order]
    rank = {value: number for number, value in enumerate(in_order)}
    return Times(
        np.array([rank[value] for value in values], np.int64)[cells.codes], np.array(days) if days else None
    )
