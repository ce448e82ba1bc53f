"""A panel's results by question, with each question's rounds in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dirichlet_cli.core.numbers import is_number, parse
from dirichlet_cli.core.wording import chance, chances, shortened
from dirichlet_cli.output.description import Strip, Tone
from dirichlet_cli.society.results.aggregate import Aggregate
from dirichlet_cli.society.scanned import Answer

_MOST_OUTCOMES = 30
_PARTS_TO_STAND_OUT = 1.25


@dataclass
class Round:
    result: Aggregate

    @property
    def name(self) -> str:
        label = self.result.summary.round
        return (
            "no round"
            if label is None
            else f"round {shortened(label)}"
            if is_number(label)
            else shortened(label)
        )

    @cached_property
    def index(self) -> dict[str, int]:
        """Of each outcome. Another round may have other outcomes."""
        return {outcome: index for index, outcome in enumerate(self.result.outcomes)}

    @property
    def has_conflict(self) -> bool:
        return self.result.conflict is not None and self.result.conflict.is_raised

    @cached_property
    def standing_out(self) -> dict[int, str]:
        """By position, the names of those who have more than an even part in a conflict."""
        conflict, where = self.result.conflict, self.result.where
        if conflict is None or not conflict.is_raised:
            return {}
        least = _PARTS_TO_STAND_OUT / self.result.summary.types
        return {
            each.position: each.name or where(each.position) for each in conflict.most if each.share > least
        }

    @cached_property
    def by_name(self) -> dict[str, Answer]:
        return {answer.name: answer for answer in self.result.answers if answer.name is not None}

    def q(self, outcome: str) -> float | None:
        """None where there are only bounds."""
        q = self.result.q
        return float(q[self.index[outcome]]) if q and outcome in self.index else None

    def p(self, answer: Answer | None, outcome: str) -> float | None:
        return answer.p[self.index[outcome]] if answer and outcome in self.index else None

    def span(self, outcome: str) -> tuple[float, float] | None:
        """The interval, or else the bounds on q."""
        if bounds := self.result.q_bounds:
            low, high = bounds[self.index[outcome]]
            return float(low), float(high)
        return self.result.intervals[self.index[outcome]] if self.result.intervals else None

    def forecast_text(self, outcome: str) -> str:
        q = self.q(outcome)
        return span_text(self.span(outcome)) if q is None else chance(q)

    def interval_text(self, outcome: str) -> str:
        return "only bounds" if self.result.q_bounds else span_text(self.span(outcome))

    def strip(self, outcome: str, dots: Sequence[float] = (), earlier: float | None = None) -> Strip:
        tone: Tone | None = "doubtful" if self.has_conflict else None
        return Strip(self.q(outcome), self.span(outcome), dots, earlier, tone)


@dataclass
class Question:
    number: int
    text: str
    rounds: Sequence[Round]

    @property
    def anchor(self) -> str:
        return f"question-{self.number}"

    @property
    def last(self) -> Round:
        return self.rounds[-1]

    @property
    def before(self) -> Round | None:
        return self.rounds[-2] if len(self.rounds) > 1 else None

    @cached_property
    def outcomes(self) -> list[str]:
        """Those to show. Of two, the second would only mirror the first, to which ranges refer."""
        result = self.last.result
        if len(result.outcomes) == 2:
            return [result.outcomes[0]]
        return [result.outcomes[index] for index in sorted(self._by_chance[:_MOST_OUTCOMES])]

    @property
    def main_outcome(self) -> str:
        """The one that stands for the question."""
        return self.outcomes[0] if len(self.outcomes) == 1 else self.last.result.outcomes[self._by_chance[0]]

    @cached_property
    def _by_chance(self) -> list[int]:
        ranges = self.last.result.ranges
        return sorted(range(len(ranges)), key=lambda index: -ranges[index][1])


def span_text(span: tuple[float, float] | None) -> str:
    return "" if span is None else chances(*span)


def questions_of(files: Sequence[Sequence[Aggregate]], is_anonymous: bool) -> list[Question]:
    groups: list[list[Aggregate]] = []
    for results in files:
        latest: dict[str | None, list[Aggregate]] = {}
        for result in results:
            rounds = latest.get(result.summary.question)
            # Societies of one file may have neither a question nor a round to tell them apart.
            if rounds is None or result.summary.round is None:
                groups.append(rounds := [])
                latest[result.summary.question] = rounds
            rounds.append(result)
    if is_anonymous and len(files) > 1:
        # A file may be one expert's, and then the order of the files would name them.
        groups.sort(key=lambda rounds: (rounds[0].summary.question or "", list(rounds[0].ranges)))
    questions = []
    for number, rounds in enumerate(groups, 1):
        summary = rounds[0].summary
        names = [summary.file if len(files) > 1 and not is_anonymous else None, summary.question]
        text = " · ".join(filter(None, names)) or (
            "The forecast" if len(groups) == 1 else f"Question {number}"
        )
        questions.append(Question(number, text, list(map(Round, _in_order(rounds)))))
    return questions


def _in_order(rounds: list[Aggregate]) -> list[Aggregate]:
    """By number if all have one, and else as they first appear."""
    if all(is_number(each.summary.round or "") for each in rounds):
        return sorted(rounds, key=lambda each: parse(each.summary.round or "").value)
    return rounds
