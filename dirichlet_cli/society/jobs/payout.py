"""`dagg score --budget`: one payment for each name, over all questions and rounds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from gmpy2 import mpq, mpz

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Progress, Run, no_progress
from dirichlet_cli.core.labels import lookalike_fault, lookalikes, names_a_total
from dirichlet_cli.core.wording import counted, listed, quoted
from dirichlet_cli.society.claims import claims_of
from dirichlet_cli.society.engine import scoring
from dirichlet_cli.society.engine.budget import CENTS, dues, in_cents, merit
from dirichlet_cli.society.engine.logarithms import LogSum
from dirichlet_cli.society.heading import Topic
from dirichlet_cli.society.options import BUDGET_RULE, ScoreOptions
from dirichlet_cli.society.read.objects import Input
from dirichlet_cli.society.read.samples import Samples, read_samples
from dirichlet_cli.society.results.payout import Payee, Payout
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal, Scanned


def run_payout(given: Input, options: ScoreOptions, progress: Progress = no_progress) -> Run[Payout]:
    budget = options.budget
    assert budget is not None
    samples = read_samples(options.samples, options)
    run, societies, file = scan(given, options, Goal.REPORTS, progress)
    asked = {society.topic for society in societies}
    samples.require_rounds(asked)
    # Someone who skipped every question still has a share.
    silent = {
        each.name: f"{run.file}, {each.place}"
        for each in (file.unanswered.values() if file else ())
        if each.name and not names_a_total(each.name)
    }
    run.faults += _name_faults(societies, silent, options.exact_labels)
    scores = _scores_by_name(societies, samples, run)
    scores |= {name: [] for name in silent if name not in scores}
    if not run.faults and len(scores) == 1:
        problem = "there is only one person, who would get the whole budget whatever they reported"
        run.faults.append(InputError(problem, "pay by --stake in place of --budget", place=run.file))
    # Every payment depends on every report, so a part of them would be wrong.
    if run.faults:
        return run
    if spare := samples.spare(asked):
        run.note([f"left out {counted(len(spare), 'pair')} of samples with no reports: {listed(spare)}"])
    merits = {name: merit(scores[name], len(asked)) for name in sorted(scores)}
    cents = in_cents(dues(merits, budget), budget)
    people = [
        Payee(name, LogSum(own).rounded(options.precision), _money(cents[name]), len(scores[name]))
        for name, own in merits.items()
    ]
    rounds = len({topic.round for topic in asked} - {None})
    run.results.append(Payout(run.file, _money((budget * CENTS).numerator), len(asked), rounds, people))
    run.lap("score")
    return run


def _scores_by_name(societies: Sequence[Scanned], samples: Samples, run: Run[Payout]) -> dict[str, list[mpq]]:
    scores = defaultdict(list)
    for society in societies:
        try:
            first, second = samples.drawn(society.topic, society.heading.outcomes)
        except DaggError as error:
            run.faults.append(error.at(society.place))
            continue
        for report, claim in zip(society.reports, claims_of(society, run) or (), strict=False):
            own = scoring.rational_part(BUDGET_RULE, claim, first, first == second)
            scores[report.name or ""].append(own)
    return scores


def _name_faults(
    societies: Sequence[Scanned], silent: Mapping[str, str], exact_labels: bool
) -> Iterator[InputError]:
    """Each name must be one person, with one spelling, and one report at most for a question and round."""
    first: dict[str, str] = {}
    answered: set[tuple[Topic, str]] = set()
    for society in societies:
        for report in society.reports:
            name = report.name
            if name is None:
                fault = InputError(
                    "the type has no name, and a budget is paid by name",
                    "name every type, or pass --column name=HEADER",
                )
            elif society.weighting == "mass" or report.weight != 1:
                fault = InputError(
                    f"a budget pays each name as one person, but {quoted(name)} is weighed by its "
                    f"{society.weighting}",
                    f"give each person a row, or pass --ignore {quoted(society.weighting or '')}",
                )
            elif (society.topic, name) in answered:
                fault = InputError(
                    f"{quoted(name)} has reported on this question already",
                    "keep one report, or give each society a question or a round of its own",
                )
            else:
                answered.add((society.topic, name))
                if name not in first:
                    first[name] = society.place_of(report.position)
                continue
            yield fault.at(society.place_of(report.position))
            break
    first |= {name: place for name, place in silent.items() if name not in first}
    for earlier, name in () if exact_labels else lookalikes(first):
        yield lookalike_fault("name", name, earlier, first[earlier]).at(first[name])


def _money(cents: mpz) -> Decimal:
    """From its text, since arithmetic would round to the caller's decimal context."""
    return Decimal(f"{cents}e-2")
