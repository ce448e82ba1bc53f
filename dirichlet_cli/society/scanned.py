"""What a scan has found so far: each society's sum, its types and its faults."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError, UnreachableError
from dirichlet_cli.core.numbers import Stated, Whole, as_percent, brief, to_float
from dirichlet_cli.core.wording import listed, printable
from dirichlet_cli.society.engine.diagnosis import PriorSearch, diagnose
from dirichlet_cli.society.engine.precision import Precision
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Evidence
from dirichlet_cli.society.engine.roster import Roster
from dirichlet_cli.society.engine.rounding import Unpinned
from dirichlet_cli.society.engine.tally import Tally
from dirichlet_cli.society.heading import Heading, Topic
from dirichlet_cli.society.models import SentType, labels_of
from dirichlet_cli.society.names import Labelled
from dirichlet_cli.society.read.records import STATED

if TYPE_CHECKING:
    from dirichlet_cli.society.engine.block import Block

_ROUNDED_MASSES = mpq(1, 100_000)
"""Decimal masses that miss 1 by less than this were rounded, not mistaken."""


class Goal(Enum):
    """What a job needs of a file."""

    SUM = auto()
    """Only the sum of the counts behind its reports."""
    COUNTS = auto()
    """Each type's counts too."""
    ANSWERS = auto()
    """Those, and what each type said."""
    GIVEN_COUNTS = auto()
    """Each type's counts, from a file of counts."""
    REPORTS = auto()
    """Its reports as they are written, reachable or not."""


class Written(NamedTuple):
    """A type with its report as it is written."""

    position: int
    name: str | None
    stated_weight: Stated | None
    b: Stated | None
    tops: Sequence[Whole]
    bottoms: Sequence[Whole]
    places: Sequence[int | None]
    """p, as the parts of each `Stated`, which cost less to make. Places below 0 mean a fraction too."""
    stated: Mapping[str, Stated | None] = {}
    """Its n, low and high, where it has no b."""

    @classmethod
    def of(cls, position: int, member: SentType, p: Sequence[Stated]) -> "Written":
        agents = member.agents and Stated(member.agents.numerator, member.agents.denominator)
        tops, bottoms, places = zip(*map(attrgetter("numerator", "denominator", "places"), p), strict=True)
        stated = {name: getattr(member, name) for name in STATED} if member.b is None else {}
        return cls(
            position, member.name, member.mass or agents or None, member.b, tops, bottoms, places, stated
        )

    @property
    def p(self) -> list[Stated]:
        shown = (None if places is None or places < 0 else places for places in self.places)
        return list(map(Stated, self.tops, self.bottoms, shown))

    @property
    def weight(self) -> mpq:
        return mpq(1) if self.stated_weight is None else self.stated_weight.value


class Answer(NamedTuple):
    """What a type said, for people to read."""

    position: int
    name: str | None
    agents: float
    """Its weight, until the society is summed."""
    p: list[float]
    confidence: str
    range: tuple[float, float] | None
    """For the chance of the first outcome."""
    observations: float | None
    """Of one agent; None if they are not pinned."""

    @classmethod
    def of(cls, position: int, member: SentType, p: Sequence[Stated], seen: Evidence | Unpinned) -> "Answer":
        total, ends = sum((share.value for share in p), mpq(0)), None
        if member.low is not None and member.high is not None:
            confidence = f"{as_percent(member.low.value)} to {as_percent(member.high.value)}"
            ends = float(member.low.value), float(member.high.value)
        else:
            confidence = next(
                f"{name} = {brief(number)}"
                for name, number in (("b", member.b), ("n", member.n))
                if number is not None
            )
        observations = (
            None if isinstance(seen, Unpinned) else to_float(mpq(sum(seen.numerators), seen.divisor))
        )
        shares = [float(share.value / (total or 1)) for share in p]
        return cls(position, member.name, to_float(member.weight), shares, confidence, ends, observations)

    def moved(self, order: Sequence[int], offset: int) -> "Answer":
        ends = self.range and (self.range if order[0] == 0 else (1 - self.range[1], 1 - self.range[0]))
        return self._replace(
            position=self.position + offset, p=[self.p[index] for index in order], range=ends
        )


class Scanned(Labelled):
    """One society. Only its own methods and those of its file change it."""

    __slots__ = (
        "_has_decimal_masses",
        "answers",
        "fault_count",
        "faults",
        "files",
        "precision",
        "prior_search",
        "reports",
        "roster",
        "tally",
        "weightings",
    )

    def __init__(self, heading: Heading, topic: Topic, first: int) -> None:
        super().__init__(heading, topic, first)
        self.tally = Tally()
        self.roster = Roster()
        self.reports: list[Written] = []
        self.answers: list[Answer] = []
        """The goal says which of these four are filled in."""
        self.files: dict[str, None] = {}
        """Those that were combined to make it."""
        self.precision: Precision | None = None
        """How far its decimals were trusted, if any were read as rounded."""
        self.weightings: dict[str | None, int] = {}
        """Where each way of weighing types is first used."""
        self._has_decimal_masses = False
        self.faults: list[tuple[int, DaggError | Written]] = []
        """An unreachable report waits to be worded, which costs far more than finding it."""
        self.fault_count = 0
        self.prior_search: PriorSearch | None = None

    @property
    def place(self) -> str:
        return ", ".join([self.heading.place, *labels_of(self.question, round=self.round)])

    @property
    def weighting(self) -> str | None:
        return next(iter(self.weightings))

    def enrol(
        self, position: int, name: str | None, weighting: str | None, has_decimal_mass: bool, types: int = 1
    ) -> None:
        """Count some types, the first at this position, whatever comes of their reports."""
        self.size += types
        if name is not None:
            self.names.append((position, name))
        if position < self.weightings.setdefault(weighting, position):
            self.weightings[weighting] = position
        self._has_decimal_masses |= has_decimal_mass

    def add_tally(self, tally: Tally) -> None:
        self.tally = self.tally.merged(tally)

    def keep_block(self, block: "Block") -> None:
        """There are several where some types give b and others n."""
        if (earlier := self.roster.block) is not None:
            block = block.joined([earlier, block])
            block = block[block.positions.argsort()]
        self.roster.block = block

    def keep_report(self, report: Written) -> None:
        self.reports.append(report)

    def include(self, part: "Scanned", file: str, order: Sequence[int], offset: int) -> None:
        """Add the types of a sound society, whose outcomes stand in another order."""
        self.enrol(
            offset, None, "mass" if part.weighting == "mass" else None, part._has_decimal_masses, part.size
        )
        self.add_tally(part.tally.moved(order, offset))
        self.roster.singles += (entry.moved(order, offset) for entry in part.roster)
        self.answers += (answer.moved(order, offset) for answer in part.answers)
        self.files[file] = None
        self.precision = part.precision.loosest(self.precision) if part.precision else self.precision

    def name_only_type(self, name: str) -> None:
        self.names = [(self.first, name)]
        self.tally.name_only_type(name)
        self.roster = Roster([entry._replace(name=name) for entry in self.roster])
        self.answers = [answer._replace(name=name) for answer in self.answers]

    def give_up(self) -> bool:
        """Whether it has faults already, so that its other reports need not be tried."""
        if self.fault_count > 1 and self.prior_search:
            self.prior_search.is_partial = True
        return self.fault_count > 1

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

    def worded_faults(self, reading: Reading, every: bool) -> list[DaggError]:
        """Every fault in the order of the file, or else the gravest."""
        chosen = sorted(self.faults, key=lambda fault: fault[0])
        if not every:
            chosen = sorted(chosen, key=lambda fault: isinstance(fault[1], Written | UnreachableError))[:1]
        errors = [
            self._diagnosed(fault, reading) if isinstance(fault, Written) else fault for _, fault in chosen
        ]
        if not every and self.fault_count > 1:
            errors[0].details += ("it is not the only fault: `dagg check` lists them all",)
        if errors and (other := self._other_prior()):
            errors[-1].details += (other,)
        if len(self.weightings) > 1:
            uses = sorted((position, weighting) for weighting, position in self.weightings.items())
            found = listed(f"{self.heading.where(at)} has {weighting or 'neither'}" for at, weighting in uses)
            remedy = 'give every type a "mass", or every type "agents", or none either'
            errors.append(
                InputError(f"the types are weighed in different ways: {found}", remedy, place=self.place)
            )
        return errors

    def _diagnosed(self, report: Written, reading: Reading) -> DaggError:
        heading = self.heading
        assert report.b is not None
        error = diagnose(report.p, report.b, heading.outcomes.labels, heading.prior, reading)
        return heading.placed(error, report.position, self.question, report.name)

    def _other_prior(self) -> str | None:
        if self.prior_search is None:
            return None
        if self.tally.types:
            self.prior_search.show(self.heading.prior.values)
        if (least := self.prior_search.least()) is None:
            return None
        written = printable(least.written(self.heading.outcomes.labels))
        which = "each report that was tried" if self.prior_search.is_partial else "every report here"
        return (
            f"{which} is reachable under --prior {written}; if the agents used that, give it in place of this"
        )
