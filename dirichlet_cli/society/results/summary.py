"""What every result says of its society: how large it is, and how its reports were read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import Whole, brief
from dirichlet_cli.core.wording import counted, folded
from dirichlet_cli.output.description import Fact, Marked, Title
from dirichlet_cli.society.engine.precision import Precision
from dirichlet_cli.society.engine.recovery import Prior
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.engine.tally import Tally
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.models import labels_of
from dirichlet_cli.society.options import ScanOptions
from dirichlet_cli.society.scanned import Scanned

Status = Literal["exact", "recovered", "bounded", "relaxed", "stated"]

_MOST_NAMED = 10


class UnpinnedType(NamedTuple):
    """A type whose digits fit more than one vector of counts."""

    name: str | None
    place: str
    fewest: Whole
    most: Whole | None
    """Bounds on its observations. None is no bound."""

    @property
    def doubt(self) -> str:
        if self.most is None:
            return "the counts are not pinned, and it may claim endless evidence, which would take over q"
        return (
            f"the counts are not pinned: it has seen {brief(self.fewest)} to {brief(self.most)} observations"
        )


@dataclass(slots=True, kw_only=True)
class Summary:
    """A society, and how its reports were read."""

    file: str
    question: str | None
    round: str | None
    outcomes: tuple[str, ...]
    prior: Prior
    scale: mpq
    types: int
    status: Status
    precision: Precision | None
    """How far decimals were trusted, where they were read as rounded."""
    normalized: bool
    """Whether the masses were divided by their sum."""
    capped: int
    skipped_names: Sequence[str]
    """A type that has no name is given by its place."""
    stated: int
    """How many types gave n or a range, and no b."""
    files: Sequence[str]
    """Those that were combined, if any were."""
    settings: Mapping[str, str]
    """The cap and the level of ranges, where they were given."""
    negative: int
    """How many types imply a negative count, which only the relaxed reading allows."""
    unpinned: Sequence[UnpinnedType]

    @property
    def topic(self) -> Topic:
        return Topic(self.question, self.round)

    @property
    def skipped(self) -> int:
        return len(self.skipped_names)

    @property
    def adjusted(self) -> int:
        return self.capped + len(self.skipped_names)

    @property
    def marked_status(self) -> Marked:
        return Marked(self.status, "good" if self.status in ("exact", "recovered") else "doubtful")

    @property
    def title(self) -> Title:
        return Title(
            names_of(self.file, self.question, self.round), [counted(self.types, "type"), self.marked_status]
        )

    def place_of(self, member: UnpinnedType) -> str:
        return ", ".join([self.file, member.place, *labels_of(self.question, member.name)])

    def json_question(self) -> dict[str, object]:
        return Topic(self.question, self.round).json()

    def json_reading(self) -> dict[str, object]:
        """The status, and whatever else was done to the input."""
        keys: dict[str, object] = {"status": self.status}
        if self.precision:
            keys["precision"] = {"p": str(self.precision.p), "b": str(self.precision.b)}
        if self.unpinned:
            keys["unpinned"] = [
                {
                    "name": name,
                    "place": place,
                    "fewest": str(fewest),
                    "most": None if most is None else str(most),
                }
                for name, place, fewest, most in self.unpinned
            ]
        if self.adjusted:
            keys["adjusted"] = self.adjusted
        if self.status == "relaxed":
            keys["negative"] = self.negative
        if self.normalized:
            keys["normalized"] = True
        return keys


def names_of(file: str, question: str | None, round: str | None = None) -> list[str]:
    """For a title."""
    is_bare = round is not None and not folded(round).startswith("round")
    return [name for name in (file, question, f"round {round}" if is_bare else round) if name is not None]


def reading_facts(summaries: Iterable[Summary]) -> list[Fact]:
    """Whatever was assumed of the input, or done to it."""
    readings: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for summary in summaries:
        if summary.precision:
            readings[str(summary.precision)] = None
        if summary.status == "relaxed":
            readings["stated beliefs, whose counts may be fractional or negative"] = None
        if summary.stated:
            readings["confidence as it was stated, with nothing proved reachable"] = None
        if summary.normalized:
            readings["masses divided by their sum"] = None
        counts["with a negative count"] += summary.negative
        counts["not pinned to one vector of counts"] += len(summary.unpinned)
        counts["capped"] += summary.capped
        counts["left out as unreachable"] += summary.skipped
    changes = [f"{counted(count, 'type')} {what}" for what, count in counts.items() if count]
    return [("reading", "; ".join([*readings, *changes]))] if readings or changes else []


class Summed(NamedTuple):
    """A society with no fault, not even in its weights."""

    scanned: Scanned
    summary: Summary
    weight: Whole
    evidence: list[Whole]
    denominator: Whole
    """Σw and each Σw·cᵢ are over this."""

    @property
    def agents_per_weight(self) -> mpq:
        return self.summary.scale * self.denominator / self.weight


def summed(societies: Iterable[Scanned], options: ScanOptions, run: Run[Any]) -> list[Summed]:
    """Faults in the weights, and notes on what was done to the input, go into the run."""
    sound = []
    settings = {
        name: str(getattr(options, name)) for name in ("cap", "range_level") if options.is_given(name)
    }
    for society in societies:
        try:
            sound.append(_summed(society, options, settings, run))
        except InputError as error:
            run.faults.append(error.at(society.place))
    _note_changes([each.summary for each in sound], run)
    return sound


def _summed(society: Scanned, options: ScanOptions, settings: Mapping[str, str], run: Run[Any]) -> Summed:
    tally, heading = society.tally, society.heading
    denominator, (weight, *evidence) = tally.sums.total()
    total = mpq(weight, denominator)
    summary = Summary(
        file=run.file,
        question=society.question,
        round=society.round,
        outcomes=heading.outcomes.labels,
        prior=heading.prior,
        scale=society.scale(total, options.normalize, run.notes),
        types=tally.types,
        status=_status(tally, options.relaxed),
        precision=society.precision,
        normalized=society.weighting == "mass" and total != 1,
        capped=tally.capped,
        skipped_names=[name or heading.where(at) for at, name in sorted(tally.skipped)]
        if tally.skipped
        else (),
        stated=tally.stated,
        settings=settings,
        files=tuple(society.files),
        negative=tally.negative,
        unpinned=[
            UnpinnedType(name, heading.where(position), report.fewest, report.most)
            for position, name, _, report in sorted(tally.unpinned)
            if isinstance(report, Unpinned)
        ],
    )
    return Summed(society, summary, weight, evidence, denominator)


def _status(tally: Tally, is_relaxed: bool) -> Status:
    """The weakest that any type has."""
    if tally.unpinned:
        return "bounded"
    if is_relaxed and tally.stated < tally.types:
        return "relaxed"
    return "stated" if tally.stated else "recovered" if tally.rounded else "exact"


def _note_changes(summaries: Sequence[Summary], run: Run[Any]) -> None:
    if skipped := sum(each.skipped for each in summaries):
        run.note([f"left out {counted(skipped, 'unreachable type')}; `dagg check` lists them"])
    if any(each.skipped == each.types for each in summaries):
        run.note(["every type of a society was left out, so its q is only the prior's"])
    if capped := sum(each.capped for each in summaries):
        run.note([f"capped the counts of {counted(capped, 'type')}"])
    if unpinned := [(summary, each) for summary in summaries for each in summary.unpinned]:
        run.has_only_bounds = True
        # Those that may take over q come first.
        unpinned.sort(key=lambda pair: pair[1].most is not None)
        run.notes += (f"{summary.place_of(each)}: {each.doubt}" for summary, each in unpinned[:_MOST_NAMED])
        rest = " (`dagg check` lists them all)" if len(unpinned) > _MOST_NAMED else ""
        reports = counted(len(unpinned), "report")
        problem = f"only bounds can be given, since the digits of {reports} do not pin the counts"
        remedy = (
            "send more digits or fractions, or pass --exact or --rounded-to N if the decimals are that good"
        )
        run.note([f"{problem}{rest}: {remedy}"])
