"""The table of what each expert answered to one question."""

from collections.abc import Sequence
from math import ceil, inf
from typing import NamedTuple

from dirichlet_cli.core.numbers import to_float
from dirichlet_cli.core.wording import chance, counted, shortened
from dirichlet_cli.output.description import (
    LONGEST_LABEL,
    Cell,
    Listing,
    Marked,
    PageColumn,
    Report,
    Sentence,
    Strip,
)
from dirichlet_cli.society.results.panel_rounds import Question, Round
from dirichlet_cli.society.scanned import Answer

_MOST_EXPERTS = 200
_MOST_COLUMNS = 7
"""Beside the names, on paper or on a phone."""


class Expert(NamedTuple):
    name: str
    answers: Sequence[Answer | None]
    """One for each round that is shown."""


def answer_blocks(question: Question, is_anonymous: bool) -> Report:
    # Someone who has owned up to one answer could be followed from it to the next.
    rounds = question.rounds[-1:] if is_anonymous else question.rounds
    experts = _nameless(question) if is_anonymous else _named(question)
    if not experts:
        return
    outcomes, last = question.outcomes, question.last
    columns = [PageColumn("answer" if is_anonymous else "expert", "text")]
    columns += (PageColumn(shortened(outcome, LONGEST_LABEL)) for outcome in outcomes)
    columns += [PageColumn("confidence"), PageColumn("weight")]
    if len(outcomes) == 1:
        columns.append(PageColumn("answer", "strip"))

    total = to_float(last.result.observations) if last.result.observations else 0
    rows = [_row(expert, rounds, outcomes, total) for expert in experts[:_MOST_EXPERTS]]
    if len(question.rounds) > 1:
        key = f"The answers of {last.name}."
        if not is_anonymous:
            key += f" Changes read {' → '.join(each.name for each in rounds)}, and a dash is no answer."
        yield Sentence([Marked(key, "faint")])
    yield from _in_parts(columns, rows)
    listed = sum(expert.answers[-1] is not None for expert in experts[:_MOST_EXPERTS])
    if (unlisted := last.result.summary.types - last.result.summary.skipped - listed) > 0:
        yield Sentence([Marked(f"Counted, but not listed: {counted(unlisted, 'answer')}.", "faint")])


def _in_parts(columns: Sequence[PageColumn], rows: Sequence[Sequence[Cell]]) -> Report:
    """A table that is too wide goes on below, with the names again."""
    parts = ceil((len(columns) - 1) / _MOST_COLUMNS)
    size = ceil((len(columns) - 1) / parts)
    for start in range(1, len(columns), size):
        part = slice(start, start + size)
        yield Listing([columns[0], *columns[part]], [[row[0], *row[part]] for row in rows])


def _named(question: Question) -> list[Expert]:
    """Those who stand out come first, so that a long table is not cut before them."""
    *earlier, last = question.rounds
    experts = [
        Expert(
            answer.name or last.result.where(answer.position),
            [*(each.by_name.get(answer.name or "") for each in earlier), answer],
        )
        for answer in sorted(last.result.answers, key=lambda each: each.position not in last.standing_out)
    ]
    gone = dict.fromkeys(name for each in earlier for name in each.by_name if name not in last.by_name)
    return experts + [Expert(name, [each.by_name.get(name) for each in question.rounds]) for name in gone]


def _nameless(question: Question) -> list[Expert]:
    """In order of what was answered, so that neither a row's number nor its place tells whose it is."""
    last, outcome = question.last, question.main_outcome

    def content(answer: Answer) -> tuple[object, ...]:
        weight = float(answer.agents) * (answer.observations or 0)
        stands_out = answer.position in last.standing_out
        return last.p(answer, outcome), answer.p, weight, answer.confidence, stands_out

    ordered = sorted(last.result.answers, key=content, reverse=True)
    return [Expert(str(number), [answer]) for number, answer in enumerate(ordered, 1)]


def _row(expert: Expert, rounds: Sequence[Round], outcomes: Sequence[str], total: float) -> list[Cell]:
    answer, name = expert.answers[-1], shortened(expert.name, LONGEST_LABEL)
    stands_out = answer is not None and answer.position in rounds[-1].standing_out
    row: list[Cell] = [Marked(f"{name} (stands out)", "doubtful") if stands_out else name]
    paths = {
        outcome: [own.p(each, outcome) for own, each in zip(rounds, expert.answers, strict=True)]
        for outcome in outcomes
    }
    row += map(_path_text, paths.values())
    row += [shortened(answer.confidence), _weight(answer, total)] if answer else ["", ""]
    if len(outcomes) == 1:
        *earlier, now = paths[outcomes[0]]
        span = answer.range if answer else None
        row.append(
            Strip(
                now, span, earlier=earlier[-1] if earlier else None, tone="doubtful" if stands_out else None
            )
        )
    return row


def _path_text(path: Sequence[float | None]) -> str:
    """One figure where nothing changed, so that changes catch the eye."""
    texts = ["–" if share is None else chance(share) for share in path]
    if len(set(texts)) == 1:
        return texts[0]
    if path[-1] is not None:
        texts[:-1] = (text.removesuffix("%") for text in texts[:-1])
    return " → ".join(texts)


def _weight(answer: Answer, total: float) -> str:
    if answer.observations is None or not 0 < total < inf:
        return ""
    return chance(float(answer.agents) * answer.observations / total)
