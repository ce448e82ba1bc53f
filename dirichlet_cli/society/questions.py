"""An account for each society of a file: its running sum, its types and its faults."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple, Self, TypeVar

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Run
from dirichlet_cli.core.labels import lookalike_fault, lookalikes
from dirichlet_cli.core.numbers import brief
from dirichlet_cli.core.wording import listed, printable, quoted
from dirichlet_cli.society.engine.diagnosis import PriorSearch
from dirichlet_cli.society.engine.precision import Precision
from dirichlet_cli.society.engine.roster import Roster
from dirichlet_cli.society.engine.tally import Tally
from dirichlet_cli.society.engine.weights import scale_of
from dirichlet_cli.society.models import Member
from dirichlet_cli.society.names import Names, Part, clashes
from dirichlet_cli.society.read.records import Heading, Record, Remarks

_Member = TypeVar("_Member", bound=Member)

_FAULTS_ENOUGH = 1000


class Fault(NamedTuple):
    position: int
    is_unreachable: bool
    word: Callable[[], DaggError]
    """Wording a fault costs far more than finding it, and most are never shown."""


class Account:
    __slots__ = (
        "decimal_masses",
        "fault_count",
        "faults",
        "first",
        "heading",
        "is_doubted",
        "members",
        "precision",
        "prior_search",
        "question",
        "roster",
        "tally",
        "weightings",
    )

    def __init__(self, heading: Heading, question: str | None, first: int) -> None:
        self.heading, self.question, self.first = heading, question, first
        self.tally = Tally()
        self.weightings: dict[str | None, int] = {}
        """Where each way of weighing types is first used."""
        self.decimal_masses = False
        self.precision: Precision | None = None
        """How far its decimals were trusted, if any were read as rounded."""
        self.roster = Roster()
        self.members = 0
        self.is_doubted = False
        """Whether another question looks like it, and may hold some of its types."""
        self.faults: list[Fault] = []
        self.fault_count = 0
        self.prior_search: PriorSearch | None = None

    @property
    def place(self) -> str:
        return self.heading.place + ("" if self.question is None else f", question {quoted(self.question)}")

    @property
    def part(self) -> Part:
        return self.heading, self.question

    @property
    def first_place(self) -> str:
        return f"{self.heading.place}, {self.heading.where(self.first)}"

    def weighed(self, weighting: str | None, position: int, is_decimal: bool) -> Self:
        if position < self.weightings.setdefault(weighting, position):
            self.weightings[weighting] = position
        self.decimal_masses |= is_decimal
        return self

    @property
    def weighting(self) -> str | None:
        return next(iter(self.weightings))

    def scale(self, total_weight: mpq, normalize: bool, notes: list[str]) -> mpq:
        weighting = self.weighting
        scale = scale_of(
            total_weight, weighting, self.heading.scale, decimal=self.decimal_masses, normalize=normalize
        )
        if weighting == "mass" and total_weight != 1:
            notes.append(f"{self.place}: the masses sum to {brief(total_weight)}, and were divided by that")
        return scale

    def give_up(self) -> bool:
        """Whether it has faults already, so that its other reports need not be tried."""
        if self.fault_count > 1 and self.prior_search:
            self.prior_search.is_partial = True
        return self.fault_count > 1

    def include(self, part: "Account", order: Sequence[int], offset: int) -> None:
        """Add the types of a sound account, whose outcomes stand in another order."""
        self.weighed("mass" if part.weighting == "mass" else None, offset, part.decimal_masses)
        self.tally = self.tally.merged(part.tally.moved(order, offset))
        self.roster.singles += (entry.moved(order, offset) for entry in part.roster)
        self.precision = part.precision.loosest(self.precision) if part.precision else self.precision

    def worded_faults(self, every: bool) -> list[DaggError]:
        """Every fault, or else the gravest with the number of the others."""
        errors = [fault.word() for fault in (self.faults if every else self.faults[-1:])]
        if errors and not every and self.fault_count > 1:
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


class Accounts:
    """The accounts of a file, and the checks that need no prior."""

    def __init__(self, exact_labels: bool, is_thorough: bool = False) -> None:
        self.accounts: dict[tuple[int, str | None], Account] = {}
        self.exact_labels, self.is_thorough = exact_labels, is_thorough
        """Whether every fault is kept."""
        self.names = Names()
        self._fault_count = 0

    def account(self, heading: Heading, question: str | None, position: int) -> Account:
        account = self.accounts.get((heading.index, question))
        if account is None:
            account = self.accounts[heading.index, question] = Account(heading, question, position)
        elif position < account.first:
            account.first = position
        return account

    def admitted(self, record: Record, model: type[_Member]) -> tuple[Account, _Member | None]:
        """The record's account, and the record as a model unless it is malformed."""
        account = self.account(record.heading, record.question, record.position)
        member = record.validated(model)
        if isinstance(member, list):
            for error in member:
                self.refuse(account, Fault(record.position, False, error.at))
            return account, None
        account.members += 1
        if member.name is not None:
            self.names.singles.append((account.part, record.position, member.name))
        return account.weighed(
            member.weighting, record.position, bool(member.mass and member.mass.places)
        ), member

    def members(
        self,
        batches: Iterable[tuple[int, Iterable[Record]]],
        model: type[_Member],
        progress: Callable[[int], None],
    ) -> Iterator[tuple[Account, int, _Member]]:
        """Each well-formed record's account, position and model. `progress` is told the bytes done."""
        done = 0
        for size, records in batches:
            for record in records:
                account, member = self.admitted(record, model)
                if member is not None:
                    yield account, record.position, member
            progress(done := done + size)

    def refuse(self, account: Account, fault: Fault) -> None:
        # Unless all are wanted, keep the first fault, and the first that makes the file malformed.
        if self.is_thorough or not account.faults or account.faults[-1].is_unreachable > fault.is_unreachable:
            account.faults.append(fault)
        account.fault_count += 1
        self._fault_count += 1

    @property
    def has_faults_enough(self) -> bool:
        """A wrong prior makes every report a fault, and only the first is shown."""
        return self._fault_count > _FAULTS_ENOUGH and not self.is_thorough

    def in_order(self) -> list[Account]:
        return sorted(self.accounts.values(), key=attrgetter("heading.index", "first"))

    def sound(self, remarks: Remarks, run: Run[Any], is_shard: bool = False) -> Iterator[Account]:
        """The accounts without a fault, in order of first appearance. The others' faults go into the run."""
        if not self.accounts and not remarks.broken:
            raise InputError("there are no types below the header", "add a row for each type")
        ordered = self.in_order()
        if is_shard:
            run.names.append(self.names)
        else:
            for account, position, error in label_faults(
                ordered, [self.names], self.exact_labels, combined=False
            ):
                self.refuse(account, Fault(position, False, error.at))
            for account in ordered:
                account.faults.sort(key=attrgetter("position") if self.is_thorough else lambda fault: 0)
        run.note(remarks.notes)
        faults = run.faults
        faults += remarks.broken.values()
        run.spoiled.update([None] if remarks.broken else [])
        for _, group in groupby(ordered, lambda account: account.heading.index):
            accounts = list(group)
            # A row without a question might belong to any, so none of them can be trusted.
            stray = self.accounts.get((accounts[0].heading.index, None)) if len(accounts) > 1 else None
            if stray and not stray.faults:
                place = f"{stray.place}, {stray.heading.where(stray.first)}"
                faults.append(
                    InputError(
                        "the type has no question, but others do", "give every type its question", place=place
                    )
                )
            for account in accounts:
                errors = (
                    account.worded_faults(self.is_thorough)
                    if account.faults or len(account.weightings) > 1
                    else []
                )
                faults += errors
                if errors or stray or account.is_doubted:
                    run.spoiled.add(account.question)
                else:
                    yield account


def label_faults(
    accounts: Sequence[Account], names: Sequence[Names], exact_labels: bool, combined: bool
) -> Iterator[tuple[Account, int, InputError]]:
    """Names that would count twice, and questions that look alike."""
    by_part = {account.part: account for account in accounts}
    society_of = {part: part[1] if combined else part for part in by_part}
    sizes: Counter[Hashable] = Counter()
    for part, account in by_part.items():
        sizes[society_of[part]] += account.members
    alone = {part for part, society in society_of.items() if sizes[society] == 1}
    for part, position, fault in clashes(names, society_of, alone, exact_labels):
        yield by_part[part], position, fault
    # Separate lines of JSON are separate societies, whatever their questions.
    for _, group in groupby(accounts, lambda account: combined or account.heading.index):
        first: dict[str, Account] = {}
        for account in group:
            if account.question is not None:
                first.setdefault(account.question, account)
        for one, other in () if exact_labels else lookalikes(first):
            first[one].is_doubted = True
            fault = lookalike_fault("question", other, one, first[one].first_place)
            yield first[other], first[other].first, fault.at(first[other].first_place)
