"""`dagg score`: each report's score, and its payment."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias, Unpack, overload

from gmpy2 import mpq

from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Progress, Run, no_progress, python_call
from dirichlet_cli.core.numbers import Number
from dirichlet_cli.core.wording import quoted
from dirichlet_cli.output.tabular import Results
from dirichlet_cli.society.claims import claims_of
from dirichlet_cli.society.engine import scoring
from dirichlet_cli.society.engine.logarithms import LogSum, weighted_total
from dirichlet_cli.society.engine.scoring import Claim, Score
from dirichlet_cli.society.engine.tally import total_of
from dirichlet_cli.society.jobs.payout import run_payout
from dirichlet_cli.society.keywords import ScoreKeywords
from dirichlet_cli.society.models import labels_of
from dirichlet_cli.society.options import ScoreOptions
from dirichlet_cli.society.read.objects import GivenSociety, Input, as_input
from dirichlet_cli.society.read.samples import Samples, read_samples
from dirichlet_cli.society.results.payout import Payout
from dirichlet_cli.society.results.settlement import ScoredType, Settlement, SettlementDescription
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal, Scanned
from dirichlet_cli.tables.finding import DataFrame
from dirichlet_cli.tables.source import FilePath

_GivenSamples: TypeAlias = Sequence[str] | Mapping[Any, Sequence[str]] | FilePath | DataFrame


@overload
def score(
    society: GivenSociety, samples: _GivenSamples, *, budget: None = None, **keywords: Unpack[ScoreKeywords]
) -> Results[Settlement]: ...
@overload
def score(
    society: GivenSociety, samples: _GivenSamples, *, budget: Number, **keywords: Unpack[ScoreKeywords]
) -> Payout: ...
def score(
    society: GivenSociety,
    samples: _GivenSamples,
    *,
    budget: Number | None = None,
    **keywords: Unpack[ScoreKeywords],
) -> Results[Settlement] | Payout:
    """Each society's scores and payments; or, given a budget, each name's part of it.

    `samples` is a pair, a file, or a pair for each question or each (question, round).
    """
    with python_call(ScoreOptions, {"samples": samples, "budget": budget, **keywords}) as call:
        if budget is not None:
            return call.results([run_payout(as_input(society), call.options)])[0]
        settlements = call.results([run_score(as_input(society), call.options)])
        return Results(settlements, SettlementDescription.rows_of)


def run_score(
    given: Input, options: ScoreOptions, progress: Progress = no_progress, with_totals: bool = True
) -> Run[Settlement]:
    samples = read_samples(options.samples, options)
    run, societies, _ = scan(given, options, Goal.REPORTS, progress)
    samples.require_rounds([society.topic for society in societies])
    for society in societies:
        if claims := claims_of(society, run):
            try:
                run.results.append(_settled(society, claims, samples, options, run, with_totals))
            except DaggError as error:
                run.faults.append(error.at(society.place))
    run.lap("score")
    return run


def _settled(
    society: Scanned,
    claims: Sequence[Claim],
    samples: Samples,
    options: ScoreOptions,
    run: Run[Settlement],
    with_totals: bool,
) -> Settlement:
    heading, reports, digits, stake = society.heading, society.reports, options.precision, options.stake
    first, second = samples.drawn(society.topic, heading.outcomes)
    drawn = heading.outcomes.labels[first], heading.outcomes.labels[second]
    scores = [scoring.score(options.rule, claim, first, first == second) for claim in claims]
    payments: Sequence[Decimal | None] = [None] * len(reports)
    owed = worst = None
    if stake is not None:
        total_weight = total_of(report.weight for report in reports)
        per_weight = society.scale(total_weight, options.normalize, run.notes) / total_weight
        dues = [each.affine(stake, options.base) for each in _payable(scores, society, drawn[0])]
        payments = [due.rounded(digits) for due in dues]
        if with_totals:
            owed = weighted_total(
                [(each.weight * per_weight, due) for each, due in zip(reports, dues, strict=True)], digits
            )
            worst = _worst_payment(claims, stake, options)
    types = [
        ScoredType(report.name, heading.where(report.position), scoring.rounded(own, digits), payment)
        for report, own, payment in zip(reports, scores, payments, strict=True)
    ]
    return Settlement(run.file, society.question, society.round, options.rule.name, drawn, types, owed, worst)


def _payable(scores: Sequence[Score], society: Scanned, sample: str) -> list[LogSum]:
    if None in scores:
        report = society.reports[scores.index(None)]
        raise InputError(
            f"it gave the sample {quoted(sample)} no chance, so its score is −∞ and cannot be paid",
            "pay by --rule brier, whose scores lie between −2 and 2",
        ).at(society.heading.where(report.position), *labels_of(None, report.name))
    return [each for each in scores if each is not None]


def _worst_payment(claims: Sequence[Claim], stake: mpq, options: ScoreOptions) -> Decimal:
    lowest = (
        each and each.affine(stake, options.base) for each in scoring.worst_scores(options.rule, claims)
    )
    return min(scoring.rounded(payment, options.precision) for payment in lowest)
