"""`dagg verify-truthful --counts`: what each report cost its sender, given the counts that they saw."""

import os
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Progress, Run
from dirichlet_cli.core.labels import plainly
from dirichlet_cli.core.wording import counted, listed, quoted
from dirichlet_cli.society.claims import claims_of
from dirichlet_cli.society.engine import truthfulness
from dirichlet_cli.society.engine.beliefs import Belief
from dirichlet_cli.society.engine.recovery import Evidence, Prior
from dirichlet_cli.society.engine.scoring import Claim
from dirichlet_cli.society.engine.tally import Entry
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.models import Counts, validated
from dirichlet_cli.society.options import FileOptions, VerifyOptions
from dirichlet_cli.society.read.objects import Input
from dirichlet_cli.society.read.samples import in_words
from dirichlet_cli.society.results.audit import Audit, PricedReport
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal, Scanned

_Sender: TypeAlias = tuple[str | None, str | None, str]
"""A question, a round and a name."""
_Seen: TypeAlias = Mapping[_Sender, tuple[Scanned, Entry]]


def run_audit(given: Input, options: VerifyOptions, progress: Progress) -> Run[Audit]:
    run, societies, _ = scan(given, options, Goal.REPORTS, progress)
    seen = _read_counts(societies, options, run) if societies else None
    if seen is None:
        return run
    for society in societies:
        if claims := claims_of(society, run):
            try:
                if reports := _matched(society, claims, seen, options.type_name, run):
                    run.results.append(_audit(run.file, society, reports, options))
            except DaggError as error:
                run.faults.append(error.at(society.place))
    sent = {(each.question, each.round, report.name) for each in societies for report in each.reports}
    spare = [each for each in seen if each not in sent and options.type_name in (None, each[2])]
    # A faulty society's reports are not in hand, and its counts would pass for spare.
    if spare and not run.faults:
        run.note([f"no report for the counts of {counted(len(spare), 'type')}: {listed(map(_named, spare))}"])
    return run


def _read_counts(societies: Sequence[Scanned], options: VerifyOptions, run: Run[Audit]) -> _Seen | None:
    """None if they have any fault."""
    given = options.counts
    source = given if isinstance(given, str | os.PathLike) else validated(Counts, given)
    # Counts do not depend on a prior, so their file needs one only where the reports have none.
    has_priors = all(each.heading.known_prior for each in societies)
    own_options = FileOptions.of(
        prior=1 if has_priors else None,
        ignore=options.ignore,
        exact_labels=options.exact_labels,
        encoding=options.encoding,
    )
    own_run, counted_societies, _ = scan(source, own_options, Goal.GIVEN_COUNTS)
    seen: dict[_Sender, tuple[Scanned, Entry]] = {}
    for society in counted_societies:
        for entry in society.roster:
            sender = society.question, society.round, entry.name or ""
            if entry.name is None or sender in seen:
                fault = _unnamed_fault() if entry.name is None else _repeat_fault(sender)
                own_run.faults.append(fault.at(society.place_of(entry.position)))
                break
            seen[sender] = society, entry
    run.absorb(own_run)
    run.lap(None)
    return None if own_run.faults else seen


def _matched(
    society: Scanned, claims: Sequence[Claim], seen: _Seen, only: str | None, run: Run[Audit]
) -> list[tuple[str, Belief, Claim]]:
    """Each report with its sender's belief. Those without counts make a fault, and the others go on."""
    matched, missing = [], []
    for report, claim in zip(society.reports, claims, strict=True):
        if report.name is None:
            raise _unnamed_fault().at(society.heading.where(report.position))
        if only in (None, report.name):
            if found := seen.get((society.question, society.round, report.name)):
                matched.append((report.name, _belief(society, *found), claim))
            else:
                missing.append(report.name)
    if missing:
        fault = InputError(
            f"there are no counts for {listed(map(quoted, missing))}",
            "give --counts a row with the same question, round and name",
            _nearest((society.question, society.round, missing[0]), seen) if not run.faults else (),
        )
        run.faults.append(fault.at(society.place))
    return matched


def _belief(society: Scanned, counted_society: Scanned, entry: Entry) -> Belief:
    """With the outcomes in the order of the reports."""
    heading, own = society.heading, counted_society.heading
    try:
        order = heading.outcomes.arrange({label: at for at, label in enumerate(own.outcomes.labels)})
    except InputError:
        raise InputError(
            f"the reports are on {heading.outcomes}, but the counts of {own.outcomes}",
            "give both the same outcomes, with a count of 0 for one that was never seen",
        ) from None
    assert isinstance(entry.evidence, Evidence)
    prior = heading.known_prior or Prior(own.prior.values[at] for at in order)
    return Belief(entry.evidence.reordered(order).counts, prior)


def _audit(
    file: str, society: Scanned, reports: Sequence[tuple[str, Belief, Claim]], options: VerifyOptions
) -> Audit:
    found = truthfulness.price(options.rule, reports, "what it reported")
    prices = [
        PricedReport(name, priced.regret, tuple(belief.counts), belief.truth.report, claim.report)
        for (name, belief, claim), priced in zip(reports, found.types, strict=True)
    ]
    return Audit(
        **vars(found),
        rule=options.rule,
        scope=counted(len(prices), "report"),
        tried="each type's own report, against the counts that it saw",
        is_price=True,
        summary=None,
        file=file,
        question=society.question,
        round=society.round,
        outcomes=society.heading.outcomes.labels,
        prices=prices,
    )


def _nearest(sender: _Sender, seen: _Seen) -> tuple[str, ...]:
    """The counts that were likeliest meant, if any have such a name."""
    wanted = [plainly(label or "") for label in sender]

    def likeness(other: _Sender) -> int:
        return sum(plainly(label or "") == own for label, own in zip(other, wanted, strict=True))

    namesakes = [each for each in seen if plainly(each[2]) == wanted[2]]
    return (f"the counts have {_named(max(namesakes, key=likeness))}",) if namesakes else ()


def _named(sender: _Sender) -> str:
    return " for ".join(filter(None, (quoted(sender[2]), in_words(Topic(*sender[:2])))))


def _unnamed_fault() -> InputError:
    return InputError("the type has no name, and counts are matched by name", "name every type in both files")


def _repeat_fault(sender: _Sender) -> InputError:
    return InputError(f"there are counts of {_named(sender)} already", "keep one of them")
