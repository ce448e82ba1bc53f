"""The report of `dagg aggregate`, for a panel's organiser and its experts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import dist

from dirichlet_cli.core.numbers import approximate, as_amount
from dirichlet_cli.core.wording import chance, counted, listed, shortened
from dirichlet_cli.output.description import (
    LONGEST_LABEL,
    MOST_ROWS,
    Alert,
    Cell,
    Fact,
    Facts,
    Link,
    Listing,
    Marked,
    PageColumn,
    Report,
    Section,
    Sentence,
    Title,
    messages_of,
    omitted,
)
from dirichlet_cli.society.results.aggregate_description import AggregateDescription
from dirichlet_cli.society.results.panel_answers import answer_blocks
from dirichlet_cli.society.results.panel_rounds import Question, Round, questions_of
from dirichlet_cli.society.results.summary import reading_facts

_LONGEST_IN_A_ROW = 50
_FEW_OUTCOMES = 5
_MOST_DOTS = 200
_MOST_LISTED = 50
_MOST_VARIANTS = 4
_CONFIDENCE_MEANINGS = {
    "n": "n = 10 means as sure as after seeing 10 cases.",
    "b": "b is the expert's chance that two cases turn out alike, which tells how much they have seen.",
}


@dataclass
class PanelDescription(AggregateDescription):
    """For results that were made `for_report`."""

    is_anonymous: bool = False

    def report(self) -> Report:
        questions = questions_of([run.results for run in self.runs], self.is_anonymous)
        shown = questions[:MOST_ROWS]
        yield Title(["Panel report"], self._sizes(questions))
        if faults := sum(len(run.faults) for run in self.runs):
            problem = f"The input has {counted(faults, 'fault')}, so questions or rounds are left out."
            yield Alert("This report is incomplete.", problem)
        yield from self._key(questions)
        if len(questions) > 1:
            yield Section("Overview", self._all_questions(shown, len(questions)))
        for question in shown:
            number = f"{question.number}. " if len(questions) > 1 else ""
            anchor = question.anchor if len(questions) > 1 else None
            yield Section(number + shortened(question.text, LONGEST_LABEL), self._question(question), anchor)
        yield Section("What went in", [Facts(self._inputs())])
        if not self.is_anonymous:  # messages name files and experts
            yield from messages_of(self.runs)

    @property
    def _interval(self) -> str:
        return f"{approximate(100 * (self.results[0].level or 0))}% interval"

    def _sizes(self, questions: Sequence[Question]) -> list[str]:
        sizes = [counted(len(questions), "question")]
        answers = sum(result.summary.types for result in self.results)
        names = [answer.name for result in self.results for answer in result.answers if answer.name]
        sizes.append(
            counted(len(set(names)), "expert") if len(names) == answers else counted(answers, "answer")
        )
        if (rounds := max(len(question.rounds) for question in questions)) > 1:
            sizes.append(counted(rounds, "round"))
        return [*sizes, "names hidden"] if self.is_anonymous else sizes

    def _key(self, questions: Sequence[Question]) -> Report:
        yield Sentence(
            [
                "The panel's ",
                Marked("forecast", "strong"),
                " (large dot) pools the answers, and gives more ",
                Marked("weight", "strong"),
                " to those given with more confidence. The ",
                Marked(self._interval, "strong"),
                " (band) is where the true chance probably lies, if the experts drew on separate evidence."
                " Small dots are single answers.",
                " A ring marks the round before." if any(question.before for question in questions) else "",
            ]
        )
        answers = [answer for result in self.results for answer in result.answers]
        meanings = [
            meaning
            for start, meaning in _CONFIDENCE_MEANINGS.items()
            if any(answer.confidence.startswith(start) for answer in answers)
        ]
        if any(answer.range for answer in answers):
            meanings.append(
                "A range of percentages is the expert's own, and is drawn as a band in their row."
            )
        if meanings:
            yield Sentence([Marked("Confidence: ", "strong"), " ".join(meanings)])

    def _all_questions(self, questions: Sequence[Question], total: int) -> Report:
        if conflicts := sum(question.last.has_conflict for question in questions):
            yield Alert(
                f"The experts disagree on {conflicts:,} of {counted(len(questions), 'question')}.",
                "There the answers differ more than their confidence allows, so the interval is widened.",
            )
        has_rounds = any(question.before for question in questions)
        # Short questions about one outcome take a row each. Others stand above their row.
        outcomes = {question.main_outcome for question in questions}
        is_brief = len(outcomes) == 1 and all(
            len(question.text) <= _LONGEST_IN_A_ROW for question in questions
        )
        forecast = f"chance of “{shortened(outcomes.pop())}”" if is_brief else "forecast"
        columns = [
            PageColumn("question" if is_brief else "question and outcome", "text"),
            PageColumn(forecast),
            PageColumn(self._interval),
        ]
        columns += [PageColumn("round before")] if has_rounds else []
        columns += [PageColumn("experts", "word")] if conflicts else []
        rows: list[list[Cell]] = []
        for question in questions:
            last, before, outcome = question.last, question.before, question.main_outcome
            earlier = before.q(outcome) if before else None
            link = Link(f"{question.number}. {shortened(question.text, LONGEST_LABEL)}", question.anchor)
            rows += [] if is_brief else [[link]]
            row: list[Cell] = [link if is_brief else shortened(outcome, LONGEST_LABEL)]
            row += [Marked(last.forecast_text(outcome), "strong"), last.interval_text(outcome)]
            row += ["" if earlier is None else chance(earlier)] if has_rounds else []
            row += [Marked("disagree", "doubtful") if last.has_conflict else ""] if conflicts else []
            rows.append([*row, last.strip(outcome, earlier=earlier)])
        yield Listing([*columns, PageColumn("forecast", "strip")], rows)
        yield Facts(omitted(total - len(questions), "question"))

    def _question(self, question: Question) -> Report:
        last, outcome = question.last, question.main_outcome
        summary = last.result.summary
        label = f"“{shortened(outcome, LONGEST_LABEL)}”"
        when = "" if summary.round is None else f" in {last.name}"
        yield Sentence(
            [
                f"From {counted(summary.types - summary.skipped, 'answer')}{when}, ",
                f"the panel gives {label} a chance of "
                if len(question.outcomes) == 1
                else f"the panel finds {label} likeliest, at ",
                Marked(last.forecast_text(outcome), "strong"),
                ".",
                *_movement(question),
            ]
        )
        if last.has_conflict:
            yield self._conflict(last)
        yield self._forecasts(question)
        if len(question.outcomes) > 1 and (rest := len(summary.outcomes) - len(question.outcomes)):
            yield Facts(omitted(rest, "less likely outcome"))
        yield from answer_blocks(question, self.is_anonymous)

    def _conflict(self, own: Round) -> Alert:
        text = (
            "Their answers lie too far apart for all to be as sure as they say, so the interval is widened."
        )
        if own.standing_out and not self.is_anonymous:
            text += f" Furthest from the rest: {listed(map(shortened, own.standing_out.values()))}."
        return Alert("The experts disagree.", text)

    def _forecasts(self, question: Question) -> Listing:
        # With many outcomes, a row for each round would be too many. A ring then marks the round before.
        has_many = len(question.outcomes) > _FEW_OUTCOMES
        shown, ringed = ([question.last], question.before) if has_many else (question.rounds, None)
        has_rounds = len(shown) > 1
        rows: list[list[Cell]] = []
        for outcome in question.outcomes:
            rounds = [own for own in shown if outcome in own.index]
            for own in rounds:
                given = sorted(answer.p[own.index[outcome]] for answer in own.result.answers)
                forecast = own.forecast_text(outcome)
                rows.append(
                    [
                        shortened(outcome, LONGEST_LABEL) if own is rounds[0] else "",
                        *([own.name] if has_rounds else []),
                        Marked(forecast, "strong") if own is question.last else forecast,
                        own.interval_text(outcome),
                        own.strip(
                            outcome,
                            given[:: len(given) // _MOST_DOTS + 1],
                            ringed.q(outcome) if ringed else None,
                        ),
                    ]
                )
        columns = [PageColumn("outcome", "text"), *([PageColumn("", "word")] if has_rounds else [])]
        columns += [PageColumn("forecast"), PageColumn(self._interval), PageColumn("answers", "strip")]
        return Listing(columns, rows)

    def _inputs(self) -> list[Fact]:
        summaries = [result.summary for result in self.results]
        files = list(dict.fromkeys(file for each in summaries for file in each.files or [each.file]))
        facts = [("files", counted(len(files), "file") if self.is_anonymous else listed(files, MOST_ROWS))]
        priors = _variants(each.prior.written(each.outcomes) for each in summaries)
        facts.append(
            ("prior", f"{priors} (the cases of each outcome that are assumed before anyone answers)")
        )
        scales = sorted(each.scale for each in summaries)
        scale = " to ".join(map(as_amount, dict.fromkeys([scales[0], scales[-1]])))
        facts.append(("scale", f"{scale} (how many independent experts the panel is taken to be worth)"))
        if skipped := sum(each.skipped for each in summaries):
            names = (
                []
                if self.is_anonymous
                else list(dict.fromkeys(name for each in summaries for name in each.skipped_names))
            )
            who = f": {listed(map(shortened, names), _MOST_LISTED)}" if names else ""
            facts.append(("skipped", f"{counted(skipped, 'answer')} that no counts could give{who}"))
        return facts + reading_facts(summaries)


def _variants(texts: Iterable[str]) -> str:
    distinct = sorted(set(texts))
    return "; ".join(distinct if len(distinct) <= _MOST_VARIANTS else [*distinct[:_MOST_VARIANTS], "…"])


def _movement(question: Question) -> list[str]:
    """What the last round changed, for the group and among its experts."""
    last, before, outcome = question.last, question.before, question.main_outcome
    if before is None:
        return []
    sentences = []
    if (then := before.q(outcome)) is not None and (now := last.q(outcome)) is not None:
        way = (
            "the same as"
            if chance(then) == chance(now)
            else f"{'up' if now > then else 'down'} from {chance(then)}"
        )
        sentences.append(f" That is {way} in {before.name}.")
    shared = [each for each in last.index if each in before.index]
    group = [before.q(each) or 0 for each in shared]
    paths = [
        (
            [before.p(before.by_name[name], each) or 0 for each in shared],
            [last.p(answer, each) or 0 for each in shared],
        )
        for name, answer in last.by_name.items()
        if name in before.by_name
    ]
    if paths:
        moved = [(old, new) for old, new in paths if old != new]
        closer = sum(dist(new, group) < dist(old, group) for old, new in moved)
        some = "none" if not closer else "all" if closer == len(moved) > 1 else f"{closer:,}"
        towards = f", {some} towards the panel's earlier forecast" if before.result.q else ""
        changed = f"{len(moved):,} changed their chances{towards}" if moved else "none changed their chances"
        sentences.append(f" Of the {len(paths):,} who answered both times, {changed}.")
    if before.has_conflict and not last.has_conflict:
        sentences.append(f" The experts disagreed in {before.name}, and no longer clearly do.")
    return sentences
