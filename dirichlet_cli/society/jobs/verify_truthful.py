"""`dagg verify-truthful`: the search for a lie that pays."""

from collections.abc import Sequence
from math import comb
from typing import Any, Unpack

from gmpy2 import mpq

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, progress_of_part, python_call
from dirichlet_cli.core.labels import Outcomes
from dirichlet_cli.core.numbers import brief
from dirichlet_cli.core.wording import counted, listed, quoted
from dirichlet_cli.output.description import Description
from dirichlet_cli.output.tabular import Results
from dirichlet_cli.society.engine import truthfulness
from dirichlet_cli.society.engine.beliefs import Belief
from dirichlet_cli.society.engine.recovery import Prior
from dirichlet_cli.society.engine.scoring import Claim
from dirichlet_cli.society.jobs.audit import run_audit
from dirichlet_cli.society.keywords import VerifyKeywords
from dirichlet_cli.society.options import VerifyOptions, implied_outcomes
from dirichlet_cli.society.read.objects import GivenSociety, Input, as_input
from dirichlet_cli.society.results.audit import AuditDescription
from dirichlet_cli.society.results.recovery import Recovery
from dirichlet_cli.society.results.summary import Summary, summed
from dirichlet_cli.society.results.verdict import Verdict, VerdictDescription
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal


def verify_truthful(
    society: GivenSociety | None = None, **keywords: Unpack[VerifyKeywords]
) -> Results[Verdict]:
    """Search for a lie that pays: in each society, or else in every type up to `up_to` observations.

    Given the `counts` that the types saw, price their reports instead. Each verdict is then an `Audit`.
    """
    with python_call(VerifyOptions, keywords) as call:
        run = run_verify(None if society is None else as_input(society), call.options)
        description: type[Description[Any]] = (
            VerdictDescription if call.options.counts is None else AuditDescription
        )
        return Results(call.results([run]), description.rows_of)


def run_verify(given: Input | None, options: VerifyOptions, progress: Progress = no_progress) -> Run[Any]:
    """Its results are verdicts. Given counts, each is an `Audit`."""
    if given is not None and options.is_given("up_to"):
        raise InputError("both a society and --up-to were given", "give one of them")
    run: Run[Any]
    if options.counts is None:
        run = _every_type(options, progress) if given is None else _types_of(given, options, progress)
    elif given is None:
        raise InputError(
            "there are counts, but no reports to price", "give the reports too", place="--counts"
        )
    else:
        run = run_audit(given, options, progress)
    run.lap("search")
    if options.type_name is not None and not run.results and not run.faults:
        fault = InputError(
            f"no type is named {quoted(options.type_name)}", "give a name as the table shows it"
        )
        run.faults.append(fault.at("--type"))
    run.has_negative_verdict = any(verdict.counterexample for verdict in run.results)
    return run


def _types_of(given: Input, options: VerifyOptions, progress: Progress) -> Run[Verdict]:
    run, scanned, _ = scan(given, options, Goal.COUNTS)
    societies = summed(scanned, options, run)
    for number, society in enumerate(societies):
        members = [(each.name or each.place, each.counts) for each in Recovery.of(society)]
        if options.type_name not in (None, *(name for name, _ in members)):
            continue
        types = [(name, Belief(counts, society.summary.prior)) for name, counts in members if counts]
        outcomes, own_progress = (
            society.scanned.heading.outcomes,
            progress_of_part(progress, number, len(societies)),
        )
        try:
            scope = _scope(counted(len(types), "type"), options)
            run.results.append(_verdict(types, outcomes, scope, society.summary, options, own_progress))
        except DaggError as error:
            run.faults.append(error.at(society.scanned.place))
    return run


def _every_type(options: VerifyOptions, progress: Progress) -> Run[Verdict]:
    """Every reachable type with few observations, under the options' prior."""
    given, up_to, most = (
        mpq(1) if options.prior is None else options.prior,
        options.up_to,
        limits.ENUMERATED_TYPES,
    )
    outcomes = implied_outcomes(given)
    prior, size = Prior.over(outcomes, given), len(outcomes.labels)
    # Both numbers past 20 give far too many, and the binomial coefficient itself would take long.
    if min(up_to, size) > 20 or comb(up_to + size, size) > most:
        raise InputError(
            f"that is more types than the limit of {most:,}", "give fewer observations", place="--up-to"
        )
    run: Run[Verdict] = Run("every type")
    vectors = truthfulness.every_count_vector(size, up_to)
    types = [(f"({listed(map(str, counts))})", Belief(counts, prior)) for counts in vectors]
    if options.type_name in (None, *(name for name, _ in types)):
        every = f"all {counted(len(types), 'reachable type')} with at most {counted(up_to, 'observation')}"
        scope = f"{_scope(every, options)}, under the prior {listed(map(brief, prior.values))}"
        run.results.append(_verdict(types, outcomes, scope, None, options, progress))
    return run


def _scope(every: str, options: VerifyOptions) -> str:
    return every if options.type_name is None else f"the type {quoted(options.type_name)}"


def _verdict(
    types: Sequence[tuple[str, Belief]],
    outcomes: Outcomes,
    scope: str,
    summary: Summary | None,
    options: VerifyOptions,
    progress: Progress,
) -> Verdict:
    chosen = [(name, belief) for name, belief in types if options.type_name in (None, name)]
    if misreport := _misreport(outcomes, options):
        p, b = misreport.report
        tried = f"only the misreport p = ({listed(map(brief, p))}), b = {brief(b)}"
        found = truthfulness.price(
            options.rule, [(*each, misreport) for each in chosen], "the given misreport"
        )
    else:
        tried = "one observation more or fewer of each outcome; twice and half the confidence"
        if options.deviations:
            tried += (
                f"; {options.deviations:,} of boundary, other types' and random reports (seed {options.seed})"
            )
        beliefs = [belief for _, belief in types]
        found = truthfulness.search(
            options.rule, chosen, beliefs, outcomes.labels, options.deviations, options.seed, progress
        )
    return Verdict(
        **vars(found), rule=options.rule, scope=scope, tried=tried, is_price=bool(misreport), summary=summary
    )


def _misreport(outcomes: Outcomes, options: VerifyOptions) -> Claim | None:
    if options.p is None or options.b is None:
        return None
    try:
        return Claim.stated(outcomes.arrange(options.p), options.b)
    except DaggError as error:
        raise InputError(error.problem, error.remedy, place="--p and --b") from None
