"""What a scan has found so far: each society's sum, its types and its faults."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError, UnreachableError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.numbers import Stated, Whole, brief, has_decimals
from dirichlet_cli.core.wording import listed, printable
from dirichlet_cli.society.engine.diagnosis import PriorSearch, diagnose, sums_to_one
from dirichlet_cli.society.engine.precision import Precision
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Evidence, implied_posterior
from dirichlet_cli.society.engine.roster import Roster
from dirichlet_cli.society.engine.tally import Entry, Tally
from dirichlet_cli.society.models import Heading, SentType, labels_of
from dirichlet_cli.society.names import Labelled, label_faults
from dirichlet_cli.society.options import ScanOptions
from dirichlet_cli.society.read.records import Remarks

if TYPE_CHECKING:
    from dirichlet_cli.society.engine.block import Block
    from dirichlet_cli.tables.tokeniser.fingerprints import NameColumn

_FAULTS_ENOUGH = 1000
_ROUNDED_MASSES = mpq(1, 100_000)
"""Decimal masses that miss 1 by less than this were rounded, not mistaken."""


class Goal(Enum):
    """What a job needs of a file."""

    SUM = auto()
    """Only the sum of the counts behind its reports."""
    COUNTS = auto()
    """Each type's counts too."""
    GIVEN_COUNTS = auto()
    """The same, from a file of counts."""
    REPORTS = auto()
    """Its reports as they are written, reachable or not."""


class Written(NamedTuple):
    """A type with its report as it is written."""

    position: int
    name: str | None
    stated_weight: Stated | None
    b: Stated
    tops: Sequence[Whole]
    bottoms: Sequence[Whole]
    places: Sequence[int | None]
    """p, as the parts of each `Stated`, which cost less to make. Places below 0 mean a fraction too."""

    @classmethod
    def of(cls, position: int, member: SentType, p: Sequence[Stated]) -> "Written":
        agents = member.agents and Stated(member.agents.numerator, member.agents.denominator)
        parts = zip(*map(attrgetter("numerator", "denominator", "places"), p), strict=True)
        return cls(position, member.name, member.mass or agents or None, member.b, *parts)

    @property
    def p(self) -> list[Stated]:
        shown = (None if places is None or places < 0 else places for places in self.places)
        return list(map(Stated, self.tops, self.bottoms, shown))

    @property
    def weight(self) -> mpq:
        return mpq(1) if self.stated_weight is None else self.stated_weight.value


class Scanned(Labelled):
    """One society. Only its own methods and those of its file change it."""

    __slots__ = (
        "_fault_count",
        "_faults",
        "_has_decimal_masses",
        "_prior_search",
        "_weightings",
        "precision",
        "reports",
        "roster",
        "tally",
    )

    def __init__(self, heading: Heading, question: str | None, first: int) -> None:
        super().__init__(heading, question, first)
        self.tally = Tally()
        self.roster = Roster()
        self.reports: list[Written] = []
        """The goal says which of these three are filled in."""
        self.precision: Precision | None = None
        """How far its decimals were trusted, if any were read as rounded."""
        self._weightings: dict[str | None, int] = {}
        """Where each way of weighing types is first used."""
        self._has_decimal_masses = False
        self._faults: list[tuple[int, DaggError | Written]] = []
        """An unreachable report waits to be worded, which costs far more than finding it."""
        self._fault_count = 0
        self._prior_search: PriorSearch | None = None

    @property
    def place(self) -> str:
        return ", ".join([self.heading.place, *labels_of(self.question)])

    @property
    def weighting(self) -> str | None:
        return next(iter(self._weightings))

    def enrol(
        self, position: int, name: str | None, weighting: str | None, has_decimal_mass: bool, types: int = 1
    ) -> None:
        """Count some types, the first at this position, whatever comes of their reports."""
        self.size += types
        if name is not None:
            self.names.append((position, name))
        if position < self._weightings.setdefault(weighting, position):
            self._weightings[weighting] = position
        self._has_decimal_masses |= has_decimal_mass

    def add_tally(self, tally: Tally) -> None:
        self.tally = self.tally.merged(tally)

    def keep_block(self, block: "Block") -> None:
        self.roster.block = block

    def keep_report(self, report: Written) -> None:
        self.reports.append(report)

    def include(self, part: "Scanned", order: Sequence[int], offset: int) -> None:
        """Add the types of a sound society, whose outcomes stand in another order."""
        self.enrol(
            offset, None, "mass" if part.weighting == "mass" else None, part._has_decimal_masses, part.size
        )
        self.add_tally(part.tally.moved(order, offset))
        self.roster.singles += (entry.moved(order, offset) for entry in part.roster)
        self.precision = part.precision.loosest(self.precision) if part.precision else self.precision

    def give_up(self) -> bool:
        """Whether it has faults already, so that its other reports need not be tried."""
        if self._fault_count > 1 and self._prior_search:
            self._prior_search.is_partial = True
        return self._fault_count > 1

    def scale(self, total_weight: mpq, normalize: bool, notes: list[str]) -> mpq:
        """The number of agents H, once the weights are found to be sound."""
        if self.weighting != "mass":
            return self.heading.scale or total_weight
        if total_weight != 1:
            if not normalize and not (self._has_decimal_masses and abs(total_weight - 1) < _ROUNDED_MASSES):
                raise InputError(
                    f"the masses sum to {brief(total_weight)}, not 1",
                    'correct them, pass --normalize to divide by their sum, or give head counts as "agents"',
                )
            notes.append(f"{self.place}: the masses sum to {brief(total_weight)}, and were divided by that")
        if self.heading.scale is None:
            raise InputError(
                "the types have masses, but the society has no scale",
                'give the number of agents as "scale" in the file, or pass --scale',
            )
        return self.heading.scale

    def _worded_faults(self, reading: Reading, every: bool) -> list[DaggError]:
        """Every fault in the order of the file, or else the gravest."""
        chosen = sorted(self._faults, key=lambda fault: fault[0])
        if not every:
            chosen = sorted(chosen, key=lambda fault: isinstance(fault[1], Written | UnreachableError))[:1]
        errors = [
            self._diagnosed(fault, reading) if isinstance(fault, Written) else fault for _, fault in chosen
        ]
        if not every and self._fault_count > 1:
            errors[0].details += ("it is not the only fault: `dagg check` lists them all",)
        if errors and (other := self._other_prior()):
            errors[-1].details += (other,)
        if len(self._weightings) > 1:
            uses = sorted((position, weighting) for weighting, position in self._weightings.items())
            found = listed(f"{self.heading.where(at)} has {weighting or 'neither'}" for at, weighting in uses)
            remedy = 'give every type a "mass", or every type "agents", or none either'
            errors.append(
                InputError(f"the types are weighed in different ways: {found}", remedy, place=self.place)
            )
        return errors

    def _diagnosed(self, report: Written, reading: Reading) -> DaggError:
        heading = self.heading
        error = diagnose(report.p, report.b, heading.outcomes.labels, heading.prior, reading)
        return heading.placed(error, report.position, self.question, report.name)

    def _other_prior(self) -> str | None:
        if self._prior_search is None:
            return None
        if self.tally.types:
            self._prior_search.show(self.heading.prior.values)
        if (least := self._prior_search.least()) is None:
            return None
        written = printable(least.written(self.heading.outcomes.labels))
        which = "each report that was tried" if self._prior_search.is_partial else "every report here"
        return (
            f"{which} is reachable under --prior {written}; if the agents used that, give it in place of this"
        )


class ScannedFile:
    """The societies of one file, under one reading."""

    def __init__(self, options: ScanOptions, goal: Goal, reading: Reading, every_fault: bool) -> None:
        self.options, self.goal, self.reading, self._every_fault = options, goal, reading, every_fault
        self.name_columns: list[tuple[NameColumn, dict[int, Scanned]]] = []
        """The names of the types that the screen took, and the societies that their numbers stand for."""
        self.spoiled: set[str | None] = set()
        """The questions that have a fault. None stands for a fault that may be any question's."""
        self._societies: dict[tuple[int, str | None], Scanned] = {}
        self._fault_count = 0

    @property
    def infers_precision(self) -> bool:
        return self.reading.precision is not None and self.reading.precision.rounded_to is None

    @property
    def has_faults_enough(self) -> bool:
        """A wrong prior makes every report a fault, and only the first is shown."""
        return self._fault_count > _FAULTS_ENOUGH and not self._every_fault

    def society(self, heading: Heading, own_question: str | None, position: int) -> Scanned:
        question = own_question or heading.question
        society = self._societies.get((heading.index, question))
        if society is None:
            society = self._societies[heading.index, question] = Scanned(heading, question, position)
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
        if self.options.skip_unreachable and sums_to_one(p, b, self.reading):
            society.tally.skip(report.weight, len(p))
            return
        self.refuse(society, report.position, report)
        society._prior_search = society._prior_search or PriorSearch()
        # A decimal may be rounded, and the prior that it implies would then give wrong counts.
        society._prior_search.show(
            None if has_decimals((b, *p)) else implied_posterior(self.reading.report(p, b))
        )

    def refuse_unknown_counts(self, society: Scanned, position: int, name: str | None) -> None:
        fault = InputError("its counts are not known", "recover them from more digits, or delete the type")
        self.refuse(society, position, society.heading.placed(fault, position, society.question, name))

    def refuse(self, society: Scanned, position: int, fault: DaggError | Written) -> None:
        # Unless all are wanted, keep the first unreachable report, and the first fault of any other kind.
        kinds = (isinstance(earlier, Written) for _, earlier in society._faults)
        if self._every_fault or isinstance(fault, Written) not in kinds:
            society._faults.append((position, fault))
        society._fault_count += 1
        self._fault_count += 1

    def check_labels(self) -> None:
        societies = self._in_order()
        for society, position, fault in label_faults(societies, self.name_columns, self.options.exact_labels):
            self.refuse(society, position, fault)

    def sound(self, remarks: Remarks, run: Run[Any]) -> list[Scanned]:
        """The societies without a fault. The others' faults, and the reader's remarks, go into the run."""
        if not self._societies and not remarks.broken:
            raise InputError("there are no types below the header", "add a row for each type")
        run.note(remarks.notes)
        run.faults += remarks.broken.values()
        if remarks.broken:
            self.spoiled.add(None)
        sound = []
        for _, group in groupby(self._in_order(), attrgetter("heading.index")):
            societies = list(group)
            has_strays = self._refuse_strays(societies)
            for society in societies:
                if society._faults or len(society._weightings) > 1:
                    run.faults += society._worded_faults(self.reading, self._every_fault)
                elif not has_strays and not society.is_doubted:
                    society.precision = self.reading.precision if society.tally.rounded else None
                    society.reports.sort()
                    sound.append(society)
                    continue
                self.spoiled.add(society.question)
        return sound

    def _refuse_strays(self, societies: Sequence[Scanned]) -> bool:
        """A type without a question might belong to any, so none of them can be trusted."""
        stray = self._societies.get((societies[0].heading.index, None)) if len(societies) > 1 else None
        if stray and not stray._faults:
            fault = InputError("the type has no question, but others do", "give every type its question")
            self.refuse(stray, stray.first, fault.at(stray.first_place))
        return stray is not None

    def _in_order(self) -> list[Scanned]:
        return sorted(self._societies.values(), key=attrgetter("heading.index", "first"))
