"""The societies of one file, as a scan finds them, and which of them are sound."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import has_decimals
from dirichlet_cli.core.wording import counted, quoted
from dirichlet_cli.society.engine.diagnosis import PriorSearch, sums_to_one
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Evidence, implied_posterior
from dirichlet_cli.society.engine.tally import Entry
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.names import label_faults
from dirichlet_cli.society.options import ScanOptions
from dirichlet_cli.society.read.records import Remarks, Unanswered
from dirichlet_cli.society.scanned import Goal, Scanned, Written

if TYPE_CHECKING:
    from dirichlet_cli.tables.tokeniser.fingerprints import NameColumn

_FAULTS_ENOUGH = 1000


class ScannedFile:
    """The societies of one file, under one reading."""

    def __init__(self, options: ScanOptions, goal: Goal, reading: Reading, every_fault: bool) -> None:
        self.options, self.goal, self.reading, self._every_fault = options, goal, reading, every_fault
        self.name_columns: list[tuple[NameColumn, dict[int, Scanned]]] = []
        """The names of the types that the screen took, and the societies that their numbers stand for."""
        self.spoiled: set[str | None] = set()
        """The questions that have a fault. None stands for a fault that may be any question's."""
        self.unanswered: dict[int, Unanswered] = {}
        self._societies: dict[tuple[Heading, Topic], Scanned] = {}
        self.fault_count = 0

    def afresh(self, reading: Reading) -> "ScannedFile":
        return ScannedFile(self.options, self.goal, reading, self._every_fault)

    @property
    def infers_precision(self) -> bool:
        return self.reading.precision is not None and self.reading.precision.rounded_to is None

    @property
    def has_faults_enough(self) -> bool:
        """A wrong prior makes every report a fault, and only the first is shown."""
        return self.fault_count > _FAULTS_ENOUGH and not self._every_fault

    def society(self, heading: Heading, topic: Topic, position: int) -> Scanned:
        society = self._societies.get((heading, topic))
        if society is None:
            society = self._societies[heading, topic] = Scanned(heading, topic, position)
        elif position < society.first:
            society.first = position
        return society

    def add(self, society: Scanned, entry: Entry, is_exact: bool = True) -> None:
        tally, cap, evidence = society.tally, self.options.cap, entry.evidence
        tally.rounded |= not is_exact
        if cap is not None and isinstance(evidence, Evidence):
            entry = entry._replace(evidence=evidence.capped(cap))
            tally.capped += entry.evidence is not evidence
        elif cap is not None and not isinstance(evidence, Evidence):
            tally.capped += evidence.most is None or evidence.most > cap
        tally.add(entry)
        if self.goal is not Goal.SUM:
            society.roster.singles.append(entry)

    def add_unreachable(self, society: Scanned, report: Written) -> None:
        p, b = report.p, report.b
        assert b is not None
        if self.options.skip_unreachable and sums_to_one(p, b, self.reading):
            society.tally.skip(report.position, report.name, report.weight, len(p))
            return
        self.refuse(society, report.position, report)
        society.prior_search = society.prior_search or PriorSearch()
        # A decimal may be rounded, and the prior that it implies would then give wrong counts.
        society.prior_search.show(
            None if has_decimals((b, *p)) else implied_posterior(self.reading.report(p, b))
        )

    def refuse_unknown_counts(self, society: Scanned, position: int, name: str | None) -> None:
        fault = InputError("its counts are not known", "recover them from more digits, or delete the type")
        self.refuse(society, position, society.heading.placed(fault, position, society.question, name))

    def refuse(self, society: Scanned, position: int, fault: DaggError | Written) -> None:
        # Unless all are wanted, keep the first unreachable report, and the first fault of any other kind.
        kinds = (isinstance(earlier, Written) for _, earlier in society.faults)
        if self._every_fault or isinstance(fault, Written) not in kinds:
            society.faults.append((position, fault))
        society.fault_count += 1
        self.fault_count += 1

    def is_regular(self, remarks: Remarks) -> bool:
        """Whether each question has one heading, and the only faults are unreachable reports."""
        headings = {society.topic: society.heading for society in self._societies.values()}
        faults = (fault for society in self._societies.values() for _, fault in society.faults)
        return (
            len(headings) == len(self._societies)
            and all(
                headings.get(each.topic, each.heading) is each.heading for each in remarks.unanswered.values()
            )
            and all(isinstance(fault, Written) for fault in faults)
        )

    def check_labels(self) -> None:
        societies = self._in_order()
        for society, position, fault in label_faults(societies, self.name_columns, self.options.exact_labels):
            self.refuse(society, position, fault)

    def sound(self, remarks: Remarks, run: Run[Any], is_shard: bool) -> list[Scanned]:
        """The societies without a fault. The others' faults, and the reader's remarks, go into the run."""
        self.unanswered = dict(sorted(remarks.unanswered.items()))
        # One blank form among several is only someone who skipped every question.
        if not self._societies and not remarks.broken and not (is_shard and self.unanswered):
            raise (
                nothing_answered()
                if self.unanswered
                else InputError("there are no types below the header", "add a row for each type")
            )
        run.note(remarks.notes)
        if self.unanswered:
            first = next(iter(self.unanswered.values())).place
            run.note([f"left out {counted(len(self.unanswered), 'blank answer')}, the first at {first}"])
        run.faults += remarks.broken.values()
        if remarks.broken:
            self.spoiled.add(None)
        sound = []
        for _, group in groupby(self._in_order(), attrgetter("heading.index")):
            societies = list(group)
            has_strays = self._refuse_strays(societies, "question")
            if any(each.round is not None or each.heading is not societies[0].heading for each in societies):
                self._check_rounds_and_outcomes(societies)
            for society in societies:
                if society.faults or len(society.weightings) > 1:
                    run.faults += society.worded_faults(self.reading, self._every_fault)
                elif not has_strays and not society.is_doubted:
                    society.precision = self.reading.precision if society.tally.rounded else None
                    society.reports.sort()
                    society.roster.singles.sort()
                    sound.append(society)
                    continue
                self.spoiled.add(society.question)
        if self.unanswered:
            order = {topic: number for number, topic in enumerate(self.asked())}
            sound.sort(key=lambda society: order[society.topic])
        return sound

    def asked(self) -> list[Topic]:
        """In order of first appearance, answered there or not."""
        firsts = [((each.heading.index, each.first), each.topic) for each in self._societies.values()]
        firsts += (((0, line), each.topic) for line, each in self.unanswered.items())
        return list(dict.fromkeys(topic for _, topic in sorted(firsts, key=itemgetter(0))))

    def _refuse_strays(self, societies: Sequence[Scanned], kind: str) -> bool:
        """A type without a question, or without a round, might belong to any, so none can be trusted."""
        strays = [society for society in societies if getattr(society, kind) is None]
        if len(strays) in (0, len(societies)):
            return False
        if not any(stray.faults for stray in strays):
            fault = InputError(f"the type has no {kind}, but others do", f"give every type its {kind}")
            self.refuse(strays[0], strays[0].first, fault.at(strays[0].first_place))
        return True

    def _check_rounds_and_outcomes(self, societies: Sequence[Scanned]) -> None:
        for parts in _several_with_one(societies, "question"):
            if self._refuse_strays(parts, "round"):
                _doubt(parts)
        # Rows that fill different columns, or that could not be read, stand under different headings.
        for parts in _several_with_one(societies, "topic"):
            _doubt(parts)
            if not any(part.faults for part in parts):
                self._refuse_blank_outcome(parts)

    def _refuse_blank_outcome(self, parts: Sequence[Scanned]) -> None:
        lacking, other = sorted(parts, key=lambda part: len(part.heading.written_outcomes))[:2]
        label = next(
            each for each in other.heading.written_outcomes if each not in lacking.heading.written_outcomes
        )
        fault = InputError(
            f"the number is missing, but {other.heading.where(other.first)} gives one",
            "write 0 if the outcome has no chance; if the question lacks it, leave it blank on every row",
            place=f"p of {quoted(label)}",
        )
        self.refuse(
            lacking, lacking.first, lacking.heading.placed(fault, lacking.first, lacking.question, None)
        )

    def _in_order(self) -> list[Scanned]:
        return sorted(self._societies.values(), key=attrgetter("heading.index", "first"))


def nothing_answered() -> InputError:
    return InputError("every question is left blank", "fill in p and the confidence")


def _several_with_one(societies: Sequence[Scanned], key: str) -> list[list[Scanned]]:
    groups: defaultdict[object, list[Scanned]] = defaultdict(list)
    for society in societies:
        groups[getattr(society, key)].append(society)
    return [group for group in groups.values() if len(group) > 1]


def _doubt(parts: Sequence[Scanned]) -> None:
    for part in parts:
        part.is_doubted = True
