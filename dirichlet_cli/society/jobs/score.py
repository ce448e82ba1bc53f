"""The job of `dagg score`."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from gmpy2 import mpq

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.core.numbers import exact, positive
from dirichlet_cli.core.wording import counted, quoted
from dirichlet_cli.society.engine import scoring
from dirichlet_cli.society.engine.logarithms import weighted_total
from dirichlet_cli.society.engine.rules import Rule, rule_named
from dirichlet_cli.society.engine.scoring import Claim, Score
from dirichlet_cli.society.engine.sums import total_of
from dirichlet_cli.society.options import Options, check_range, option
from dirichlet_cli.society.questions import Account
from dirichlet_cli.society.read.records import Heading, Record
from dirichlet_cli.society.read.samples import Samples, read_samples
from dirichlet_cli.society.results.summary import ScoredType, Settlement
from dirichlet_cli.society.rows import Row, read_rows
from dirichlet_cli.tables.source import Source


@dataclass(frozen=True)
class Contract:
    """How agents are paid."""

    samples: Samples
    rule: Rule
    stake: mpq | None
    base: mpq
    digits: int

    @classmethod
    def of(
        cls,
        samples: object,
        rule: str,
        stake: object,
        base: object,
        precision: int,
        encoding: str | None = None,
    ) -> "Contract":
        check_range("--precision", precision, 1, limits.PRECISION)
        if stake is None and base is not None:
            raise InputError("--base is part of a payment, which needs a stake", "pass --stake too")
        amounts = option("--stake", positive, stake), option("--base", exact, base) or mpq(0)
        return cls(read_samples(samples, encoding), rule_named(rule), *amounts, precision)

    def payment(self, score: Score) -> Score:
        return None if score is None else score.affine(self.stake, self.base)


def score(
    given: Input,
    options: Options,
    contract: Contract,
    progress: Progress = no_progress,
    *,
    with_totals: bool = True,
) -> Run[Settlement]:
    def job(source: Source, run: Run[Settlement]) -> None:
        for account, rows in read_rows(source, options, run, progress):
            if claims := _claims(account, rows, run):
                with run.catching(account.place):
                    run.results.append(_settled(account, rows, claims, contract, options, run, with_totals))
        run.stopwatch.lap("score")

    return run_job(given, options.encoding, job)


def _claims(account: Account, rows: Sequence[Row], run: Run[Settlement]) -> list[Claim] | None:
    claims = []
    for row in rows:
        try:
            claims.append(Claim.of(row.tops, row.bottoms, row.b))
        except DaggError as error:
            record = Record(account.heading, row.position, {"name": row.name, "question": account.question})
            run.faults.append(record.placed(error))
            return None
    if rescaled := sum(claim.is_rescaled for claim in claims):
        run.notes.append(f"{account.place}: rescaled the p of {counted(rescaled, 'type')} to sum to 1")
    return claims


def _settled(
    account: Account,
    rows: Sequence[Row],
    claims: Sequence[Claim],
    contract: Contract,
    options: Options,
    run: Run[Settlement],
    with_totals: bool,
) -> Settlement:
    heading, digits = account.heading, contract.digits
    first, second = contract.samples.drawn(account.question, heading.outcomes)
    scores = [scoring.score(contract.rule, claim, first, first == second) for claim in claims]
    payments: Sequence[str | None] = [None] * len(rows)
    owed = worst = None
    if contract.stake is not None:
        _refuse_endless_fines(rows, scores, heading, first)
        total_weight = total_of(row.weight for row in rows)
        per_weight = account.scale(total_weight, options.normalize, run.notes) / total_weight
        exact_payments = list(map(contract.payment, scores))
        payments = [scoring.written(payment, digits) for payment in exact_payments]
        if with_totals:
            dues = [
                (row.weight * per_weight, paid)
                for row, paid in zip(rows, exact_payments, strict=True)
                if paid
            ]
            owed = weighted_total(dues, digits)
            lowest = map(contract.payment, scoring.worst_scores(contract.rule, claims))
            worst = min((scoring.written(payment, digits) for payment in lowest), key=Decimal)
    types = [
        ScoredType(row.name, heading.where(row.position), scoring.written(own, digits), payment)
        for row, own, payment in zip(rows, scores, payments, strict=True)
    ]
    labels = heading.outcomes.labels
    return Settlement(
        run.file, account.question, contract.rule.name, (labels[first], labels[second]), types, owed, worst
    )


def _refuse_endless_fines(rows: Sequence[Row], scores: Sequence[Score], heading: Heading, first: int) -> None:
    for row, own in zip(rows, scores, strict=True):
        if own is None:
            raise InputError(
                f"it gave the sample {quoted(heading.outcomes.labels[first])} no chance, "
                "so its score is −∞ and cannot be paid",
                "pay by --rule brier, whose scores lie between −2 and 2",
            ).at(heading.where(row.position), f"type {quoted(row.name)}" if row.name else "")
