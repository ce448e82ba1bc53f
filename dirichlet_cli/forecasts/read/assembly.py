"""From entries to panels: the latest forecast of each forecaster, complete and summing to 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core import limits
from dirichlet_cli.core.arrays import Array, compact
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import SUM_TOLERANCE
from dirichlet_cli.core.wording import counted, listed, quoted
from dirichlet_cli.forecasts.engine.panel import Panel
from dirichlet_cli.forecasts.read.entries import Entries
from dirichlet_cli.tables.tokeniser.coded import Coded

_CELLS_FOR_EACH = 10
"""So many cells for each given probability count towards no limit, since memory then follows the file."""
_SUMS_TO_ONE = 1e-5
"""A forecast that leaves out an outcome must be this near 1, or the rest may belong to that outcome."""


class QuestionGroup(NamedTuple):
    """The questions that have one number of outcomes."""

    panel: Panel
    questions: Array
    outcomes: Array
    """For each of its questions, one array column of indices into all the outcomes."""
    times: Array | None
    """The rank in time of each forecast."""


@dataclass(frozen=True)
class Forecasts:
    entries: Entries
    parts: list[QuestionGroup]

    @property
    def file(self) -> str:
        return self.entries.table.file

    @property
    def questions(self) -> Sequence[str]:
        return self.entries.question.labels

    @property
    def forecasters(self) -> Sequence[str]:
        return self.entries.forecaster.labels

    @property
    def outcomes(self) -> Sequence[str]:
        return self.entries.outcome.labels

    def over(self, outcomes: Sequence[str], slots: Sequence[int]) -> QuestionGroup:
        """All the questions over the given outcomes, of which `slots` picks one for each of their own."""
        count = len(self.questions)
        sizes, shared = (
            np.empty(count, np.int64),
            np.broadcast_to(np.arange(len(outcomes))[:, None], (len(outcomes), count)),
        )
        if len(self.parts) == 1 and np.array_equal(np.take(slots, self.parts[0].outcomes), shared):
            return self.parts[0]
        for part in self.parts:
            sizes[part.questions] = part.panel.sizes
        total, starts = int(sizes.sum()), np.cumsum(sizes) - sizes
        _check_size(total * len(outcomes), self.entries)
        forecasts, who, times = (
            np.zeros((len(outcomes), total)),
            np.empty(total, np.int64),
            np.empty(total, np.int64),
        )
        for panel, questions, own, ranks in self.parts:
            columns = np.arange(len(panel.who)) + panel.spread(starts[questions] - panel.starts)
            forecasts[panel.spread(np.take(slots, own)), columns] = panel.forecasts
            who[columns], times[columns] = panel.who, 0 if ranks is None else ranks
        panel = Panel(forecasts, sizes, who, self.forecasters)
        return QuestionGroup(panel, np.arange(count), shared, times if self.entries.times else None)

    def shared(self, remedy: str) -> QuestionGroup:
        """All the questions over all the outcomes, which some question must have."""
        widest = self.parts[-1]
        if len(widest.outcomes) < len(self.outcomes):
            own = widest.outcomes[:, 0]
            part = next((part for part in self.parts if not np.isin(part.outcomes, own).all()), None)
            if part is None:  # the other outcomes are columns that nobody filled in
                return self.over(self.outcomes, range(len(self.outcomes)))
            other = int(np.isin(part.outcomes, own).all(axis=0).argmin())
            details = tuple(
                f"{quoted(self.questions[each.questions[index]])} has "
                + listed(quoted(self.outcomes[outcome]) for outcome in each.outcomes[:, index])
                for each, index in ((widest, 0), (part, other))
            )
            raise InputError("the questions have different outcomes", remedy, details, self.file)
        if len(self.outcomes) < 2:
            raise InputError(
                f"the only outcome is {quoted(self.outcomes[0])}", "list the others too", place=self.file
            )
        return self.over(self.outcomes, range(len(self.outcomes)))


def assemble(entries: Entries) -> Forecasts:
    entries = entries.widened()
    forecast_keys, forecast = compact(*_pairs(entries.question, entries.forecaster))
    latest = None
    if entries.times:
        latest = np.zeros(len(forecast_keys), np.int64)
        np.maximum.at(latest, forecast, entries.times.ranks)
        if not (is_latest := entries.times.ranks == latest[forecast]).all():
            return assemble(entries.only(is_latest))
    if len(entries.values) > 1 and len(forecast_keys) < len(forecast):
        raise _repeat(entries)
    question, who = np.divmod(forecast_keys, len(entries.forecaster.labels))
    sizes, parts = np.bincount(question), []
    is_full = len(entries.values) > 1 and not np.isnan(entries.values.min())
    for questions, own, values, outcomes in (_full if is_full else _by_width)(entries, forecast, question):
        panel = Panel(values, sizes[questions], who[own], entries.forecaster.labels)
        parts.append(QuestionGroup(panel, questions, outcomes, None if latest is None else latest[own]))
        _complete(parts[-1], entries, forecast, own)
    return Forecasts(entries, parts)


def _pairs(major: Coded, minor: Coded) -> tuple[Array, int]:
    return major.paired(minor.codes, len(minor.labels))


_Alike = tuple[Array, Array | slice, Array, Array]
"""Questions with equally many outcomes, their forecasts, the values of those, and the outcomes."""


def _full(entries: Entries, forecast: Array, question: Array) -> Iterator[_Alike]:
    """For rows that each hold every outcome."""
    values = np.empty(entries.values.shape)
    for outcome, row in zip(entries.outcome.codes.ravel(), entries.values, strict=True):
        values[outcome][forecast] = row
    count = len(entries.question.labels)
    yield np.arange(count), slice(None), values, np.indices((len(values), count))[0]


def _by_width(entries: Entries, forecast: Array, question: Array) -> Iterator[_Alike]:
    """NaN stands where a forecast lacks an outcome that its question has."""
    keys, size = _pairs(entries.question, entries.outcome)
    keys, values = keys.ravel(), entries.values.ravel()
    forecast = np.tile(forecast, len(entries.values)) if len(entries.values) > 1 else forecast
    if not (is_given := ~np.isnan(values)).all():
        keys, forecast, values = keys[is_given], forecast[is_given], values[is_given]
    distinct, index = compact(keys, size)
    owner, outcomes = np.divmod(distinct, len(entries.outcome.labels))
    widths = np.bincount(owner)
    first_outcome, forecast_widths = np.cumsum(widths) - widths, widths[question]
    first_cell, total = np.cumsum(forecast_widths) - forecast_widths, int(forecast_widths.sum())
    _check_size(total, entries)
    # Each forecast's cells lie in turn, in the order of its question's outcomes.
    index += (first_cell - first_outcome[question]).take(forecast)
    cells = np.full(total, np.nan)
    cells[index] = values
    if total - np.count_nonzero(np.isnan(cells)) < len(values):
        raise _repeat(entries)
    for width in np.unique(widths):
        questions, steps = np.flatnonzero(widths == width), np.arange(width)[:, None]
        own = np.flatnonzero(forecast_widths == width)
        yield questions, own, cells[first_cell[own] + steps], outcomes[first_outcome[questions] + steps]


def _check_size(cells: int, entries: Entries) -> None:
    if cells - _CELLS_FOR_EACH * entries.values.size > limits.ABSENT_CELLS:
        raise InputError(
            f"the forecasts leave out more than the limit of {limits.ABSENT_CELLS:,} probabilities",
            "check that the forecasters spell the outcomes alike",
            place=entries.table.file,
        )


def _repeat(entries: Entries) -> InputError:
    keys = compact(*_pairs(entries.question, entries.forecaster))[1]
    is_long = len(entries.values) == 1
    if is_long:
        keys = keys * len(entries.outcome.labels) + entries.outcome.codes[0]
    _, firsts, key = np.unique(keys, return_index=True, return_inverse=True)
    row = int((firsts[key] != np.arange(len(keys))).argmax())
    what = (
        f"probability for {quoted(entries.outcome.labels[entries.outcome.codes[0, row]])}"
        if is_long
        else "forecast"
    )
    remedy = "keep one; if these are updates, add a column time, and the latest will count"
    return InputError(
        f"this is a second {what}" + (" at the same time" if entries.times else ""),
        "keep one, or give them different times" if entries.times else remedy,
        (f"the first is at {entries.table.place(firsts[key[row]])}",),
        entries.place(row),
    )


def _complete(part: QuestionGroup, entries: Entries, forecast: Array, own: Array | slice) -> None:
    """Fill in the zeros that were left out, and rescale. The first faulty forecast in the file is refused."""
    panel = part.panel
    totals = panel.forecasts.sum(axis=0)
    if 1 - _SUMS_TO_ONE < totals.min() <= totals.max() < 1 + _SUMS_TO_ONE:
        np.divide(panel.forecasts, totals, out=panel.forecasts)
        return
    is_absent = np.isnan(panel.forecasts)
    if has_gaps := is_absent.any():
        panel.forecasts[is_absent] = 0
    totals, lacks = panel.forecasts.sum(axis=0), is_absent.any(axis=0)
    # One outcome alone cannot be rescaled: 0.99 is then the chance of yes.
    tolerance = float(SUM_TOLERANCE) if len(is_absent) > 1 else _SUMS_TO_ONE
    is_faulty = (
        np.abs(totals - 1) > (np.where(lacks, _SUMS_TO_ONE, tolerance) if has_gaps else tolerance) + 1e-12
    )
    if is_faulty.any():
        numbers = np.arange(forecast.max() + 1)[own]
        row = int(np.isin(forecast, numbers[is_faulty]).argmax())
        column = int(numbers.searchsorted(forecast[row]))
        outcomes = part.outcomes[:, part.questions.searchsorted(entries.question.codes[row])]
        absent = (entries.outcome.labels[outcome] for outcome in outcomes[is_absent[:, column]])
        raise _bad_sum(totals[column], absent, len(outcomes)).at(entries.place(row))
    np.divide(panel.forecasts, totals, out=panel.forecasts)
    if has_gaps and (disputed := part.questions[panel.sums(np.logical_not(lacks)) == 0]).size:
        entries.table.notes.append(
            f"{entries.table.file}: in {counted(len(disputed), 'question')}, such as "
            f"{quoted(entries.question.labels[disputed[0]])}, no forecaster lists all the outcomes that "
            "the others do; if two labels are one outcome, spell them alike"
        )


def _bad_sum(total: float, absent: Iterator[str], outcomes: int) -> InputError:
    if lacking := listed(map(quoted, absent)):
        return InputError(
            f"the forecast lacks {lacking}, which others give, and sums to {total:.6g}",
            "give every outcome its probability",
        )
    remedy = f"make it sum to within {float(SUM_TOLERANCE)} of 1"
    if outcomes == 1:
        remedy = "add the other outcomes; for yes-or-no questions you may instead pass --ignore outcome"
    return InputError(f"the forecast sums to {total:.6g}", remedy)
