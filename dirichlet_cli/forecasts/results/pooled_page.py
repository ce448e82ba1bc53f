"""Pooled forecasts, and the spread of those that went into them, for a terminal and for a report."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.wording import chance, chances, counted, shortened
from dirichlet_cli.output.description import (
    LONGEST_LABEL,
    Bar,
    Cell,
    Fact,
    Facts,
    Listing,
    Marked,
    Page,
    PageColumn,
    Report,
    Sentence,
    Strip,
    omitted,
)

_MOST_WITH_BARS = 10
_MOST_OUTCOMES = 12
_MOST_DOTS = 60
_FEWEST_FOR_A_BAND = 5
_BAR = 20
_WIDTH_FOR_SPREAD = 60


class Question(NamedTuple):
    caption: str
    forecasters: int
    pooled: Mapping[str, float]
    forecasts: Mapping[str, Array]

    def likeliest(self) -> tuple[list[str], list[str]]:
        """The outcomes that there is room for, in their own order, and the rest."""
        ranked = sorted(self.pooled, key=lambda outcome: -self.pooled[outcome])
        shown = set(ranked[:_MOST_OUTCOMES])
        return [outcome for outcome in self.pooled if outcome in shown], ranked[_MOST_OUTCOMES:]

    def others(self, rest: Sequence[str]) -> tuple[str, float]:
        return f"({counted(len(rest), 'other')})", sum(self.pooled[outcome] for outcome in rest)


class Excerpt(NamedTuple):
    """The first questions of a pool."""

    header: str
    questions: Sequence[Question]
    total: int
    shared: str
    """The keys that all of a hub's questions have."""

    def facts(self, shown: int) -> list[Fact]:
        facts = [("all have", self.shared)] if self.shared else []
        return facts + omitted(self.total - shown, "question")


def pool_page(excerpt: Excerpt, width: int) -> Page:
    header, questions = excerpt.header, excerpt.questions
    outcomes = list(dict.fromkeys(outcome for question in questions for outcome in question.pooled))
    longest = max(len(header), *(len(question.caption) for question in questions))
    room = width - min(longest, width // 2) - 14
    start = [PageColumn(header, "text"), PageColumn("n")]
    if excerpt.total > _MOST_WITH_BARS and sum(max(len(outcome), 6) + 2 for outcome in outcomes) < room:
        yield _across(start, questions, outcomes)
        key = [("spread", "the widest gap between two forecasts of one outcome")]
    else:
        questions = questions[: 2 * _MOST_WITH_BARS]
        yield _down(start, questions, width)
        key = [("range", "from the lowest forecast to the highest")] if width >= _WIDTH_FOR_SPREAD else []
    facts = [*excerpt.facts(len(questions)), ("pool", "of n forecasts, in floating point"), *key]
    yield Facts(facts, with_time=True)


def _across(start: list[PageColumn], questions: Sequence[Question], outcomes: list[str]) -> Listing:
    rows = [
        [
            shortened(caption, 200),
            f"{size:,}",
            *(_decimal(pooled[each]) if each in pooled else "" for each in outcomes),
            f"{max(map(np.ptp, forecasts.values())):.2f}",
        ]
        for caption, size, pooled, forecasts in questions
    ]
    return Listing([*start, *(PageColumn(shortened(each)) for each in outcomes), PageColumn("spread")], rows)


def _down(start: list[PageColumn], questions: Sequence[Question], width: int) -> Listing:
    has_range = width >= _WIDTH_FOR_SPREAD
    rows: list[list[Cell]] = []
    for question in questions:
        shown, rest = question.likeliest()
        own = [(shortened(each), question.pooled[each], _range(question.forecasts[each])) for each in shown]
        if rest:
            own.append((*question.others(rest), ""))
        for number, (outcome, share, extent) in enumerate(own):
            first = ("", "") if number else (shortened(question.caption, 200), f"{question.forecasters:,}")
            rows.append(
                [*first, outcome, _decimal(share), *([extent] if has_range else []), Bar(share, share)]
            )
    numbers = [PageColumn("p"), PageColumn("range")] if has_range else [PageColumn("p")]
    bar = PageColumn("", "bar", min(_BAR, width // 6))
    return Listing([*start, PageColumn("outcome", "text"), *numbers, bar], rows)


def _range(forecasts: Array) -> str:
    return f"{forecasts.min():.2f}–{forecasts.max():.2f}"


def _decimal(share: float) -> str:
    return f"{share:.0e}" if 0 < share < 5e-5 else f"{share:.4f}"


def pool_report(excerpt: Excerpt) -> Report:
    key = (
        "The large dot is the pooled forecast. The small dots are single forecasts, and a band holds "
        "the middle half of them. It shows how far the forecasters differ, not how sure the pool is."
    )
    if any(question.forecasters > _MOST_DOTS for question in excerpt.questions):
        key += f" Where there are more than {_MOST_DOTS}, that many are drawn, evenly by rank."
    yield Sentence([Marked(key, "faint")])
    yield _report_listing(excerpt)
    yield Facts(excerpt.facts(len(excerpt.questions)))


def _report_listing(excerpt: Excerpt) -> Listing:
    columns = [PageColumn("pooled"), PageColumn("range"), PageColumn("forecasts", "strip")]
    if all(set(question.pooled) == {"yes", "no"} for question in excerpt.questions):
        # "no" would only mirror "yes", so a question needs one row.
        return Listing(
            [
                PageColumn(excerpt.header, "text"),
                PageColumn("forecasts"),
                PageColumn("pooled “yes”"),
                *columns[1:],
            ],
            [
                [shortened(each.caption, LONGEST_LABEL), f"{each.forecasters:,}", *_spread(each, "yes")]
                for each in excerpt.questions
            ],
        )
    rows: list[list[Cell]] = []
    for question in excerpt.questions:
        shown, rest = question.likeliest()
        rows.append(
            [f"{shortened(question.caption, LONGEST_LABEL)} ({counted(question.forecasters, 'forecast')})"]
        )
        rows += ([shortened(outcome, LONGEST_LABEL), *_spread(question, outcome)] for outcome in shown)
        if rest:
            label, share = question.others(rest)
            rows.append([label, chance(share), "", Strip(share)])
    return Listing([PageColumn(excerpt.header, "text"), *columns], rows)


def _spread(question: Question, outcome: str) -> list[Cell]:
    share, given = question.pooled[outcome], np.sort(question.forecasts[outcome])
    low, high = np.quantile(given, [0.25, 0.75]).tolist()
    ranks = np.linspace(0, len(given) - 1, min(len(given), _MOST_DOTS)).round().astype(int)
    dots = given[ranks].tolist()
    band = (low, high) if len(given) >= _FEWEST_FOR_A_BAND else None
    return [Marked(chance(share), "strong"), chances(dots[0], dots[-1]), Strip(share, band, dots)]
