"""`dagg report`: from counts to the reports that they give."""

import re
from collections.abc import Iterable, Mapping, Sequence

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, python_call
from dirichlet_cli.core.labels import by_label, names_a_total, per_outcome, totals_fault
from dirichlet_cli.core.numbers import Number, Whole
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.society.engine.recovery import Evidence
from dirichlet_cli.society.engine.roster import Reporter, Roster
from dirichlet_cli.society.engine.tally import Entry
from dirichlet_cli.society.heading import Heading
from dirichlet_cli.society.keywords import PerOutcome
from dirichlet_cli.society.models import Counts, Type, validated
from dirichlet_cli.society.options import FileOptions
from dirichlet_cli.society.read.objects import Input
from dirichlet_cli.society.results.files import SocietyFile, types_of
from dirichlet_cli.society.results.summary import summed
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal, Scanned

_TOTAL_WORD = re.compile(r"(?i)tota|\bsum|gesamt|итого|всего|合[計计]|総計|总计|합계")
_FEW = 12
"""With no more observations than this, one type may well equal the sum of the others by chance."""


def report(
    counts: Iterable[Number] | Mapping[str, Number],
    prior: PerOutcome,
    *,
    name: str | None = None,
    agents: Number | None = None,
) -> Type:
    """The report of an agent who has seen `counts`. Its p is keyed by outcome if they are."""
    with python_call(FileOptions, {"prior": prior}) as call:
        [society] = call.results(
            [run_report(validated(Counts, {"types": [{"counts": counts}]}), call.options)]
        )
        [fields] = types_of(society)
        if isinstance(by_label(counts), Mapping):
            fields["p"] = dict(zip(society.outcomes, fields["p"], strict=True))
        return validated(Type, fields | {"name": name, "agents": agents})


def counts_of_one(counts: str, name: str | None) -> Counts:
    """From `7,1` or `rain=7,sun=1`."""
    try:
        values = per_outcome(counts)
        return validated(
            Counts, {"types": [{"name": name, "counts": [values] if isinstance(values, str) else values}]}
        )
    except DaggError as error:
        raise InputError(error.problem, error.remedy, place="--counts") from None


def run_report(given: Input, options: FileOptions, progress: Progress = no_progress) -> Run[SocietyFile]:
    run, societies, _ = scan(given, options, Goal.GIVEN_COUNTS, progress)
    try:
        if not options.exact_labels:
            _refuse_sums(societies)
            for society in societies:
                _refuse_total_outcome(society.heading, society.roster)
    except InputError as error:
        run.faults.append(error.at(run.file))
        return run
    for each in summed(societies, options, run):
        summary, roster = each.summary, each.scanned.roster.scaled(each.agents_per_weight)
        run.results.append(
            SocietyFile(
                each.scanned.topic, summary.outcomes, summary.prior, [roster], Reporter(summary.prior)
            )
        )
    return run


def _refuse_total_outcome(heading: Heading, roster: Roster) -> None:
    """Any counts give a reachable report, so totals would be counted twice without a sign."""
    for index, label in enumerate(heading.outcomes.labels):
        if names_a_total(label) and all(2 * counts[index] == sum(counts) for counts in map(_counts, roster)):
            raise InputError(f"the outcome {quoted(label)} is the total of the others", "delete it")


def _refuse_sums(societies: Sequence[Scanned]) -> None:
    """A totals row under another name, or none. It stands first or last, and is the sum of the others."""
    sums = {society: _sum_of_the_others(society.roster) for society in societies if len(society.roster) > 1}
    # A name that gives no hint needs more: such a row in every question, which chance does not explain.
    unhinted = [entry for society, entry in sums.items() if len(society.roster) > 2]
    is_pattern = all(unhinted) and sum(sum(_counts(entry)) for entry in unhinted if entry) > _FEW
    for society, entry in sums.items():
        if entry and (
            _hints_at_a_total(entry.name, society.roster) or (is_pattern and len(society.roster) > 2)
        ):
            raise totals_fault("it is the sum of the others").at(society.heading.where(entry.position))


def _sum_of_the_others(roster: Roster) -> Entry | None:
    totals = roster.total_counts()
    for entry in (roster.last(), roster.first()):
        if any(totals) and [2 * count for count in _counts(entry)] == totals:
            return entry
    return None


def _hints_at_a_total(name: str | None, roster: Roster) -> bool:
    if name is None:
        return len(roster) > 2 and roster.names().count(None) == 1
    return bool(_TOTAL_WORD.search(name))


def _counts(entry: Entry) -> Sequence[Whole]:
    assert isinstance(entry.evidence, Evidence)
    return entry.evidence.numerators
