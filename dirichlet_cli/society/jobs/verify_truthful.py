"""The job of `dagg verify-truthful`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import comb

from gmpy2 import mpq

from dirichlet_cli.core import limits
from dirichlet_cli.core.errors import DaggError, InputError
from dirichlet_cli.core.job import Input, Progress, Run, no_progress, run_job
from dirichlet_cli.core.labels import by_label
from dirichlet_cli.core.numbers import Stated, brief, stated
from dirichlet_cli.core.wording import counted, listed, quoted
from dirichlet_cli.society.engine import truthfulness
from dirichlet_cli.society.engine.beliefs import Belief
from dirichlet_cli.society.engine.prior import Prior
from dirichlet_cli.society.engine.rules import Rule, rule_named
from dirichlet_cli.society.engine.scoring import Claim
from dirichlet_cli.society.engine.truthfulness import Verdict
from dirichlet_cli.society.jobs.recover import recovery_of
from dirichlet_cli.society.options import Options, check_range, check_seed, option
from dirichlet_cli.society.outcomes import Outcomes
from dirichlet_cli.society.read.settings import given_outcomes, per_outcome
from dirichlet_cli.society.scan import survey
from dirichlet_cli.tables.source import Source

DEFAULT_DEVIATIONS = 12
DEFAULT_UP_TO = 6


@dataclass(frozen=True)
class Inquiry:
    """Which lies to try, and on whom."""

    rule: Rule
    deviations: int
    seed: int
    p: Sequence[Stated] | Mapping[str, Stated] | None
    b: Stated | None
    only: str | None

    @classmethod
    def of(
        cls, rule: str | Rule, deviations: int, seed: int, p: object, b: object, only: str | None
    ) -> "Inquiry":
        check_range("--deviations", deviations, 0, limits.DEVIATIONS)
        check_seed(seed)
        if (p is None) != (b is None):
            raise InputError("a misreport has both a p and a b", "pass --p and --b together")
        chosen = rule_named(rule) if isinstance(rule, str) else rule
        return cls(chosen, deviations, int(seed), option("--p", _shares, p), option("--b", stated, b), only)

    def misreport(self, outcomes: Outcomes) -> Claim | None:
        if self.p is None or self.b is None:
            return None
        try:
            return Claim.stated(outcomes.arrange(self.p), self.b)
        except DaggError as error:
            raise InputError(error.problem, error.remedy, place="--p and --b") from None


def _shares(given: object) -> Sequence[Stated] | Mapping[str, Stated]:
    values = per_outcome(given) if isinstance(given, str) else by_label(given)
    if isinstance(values, Mapping):
        return {label: stated(value) for label, value in values.items()}
    return (
        [stated(value) for value in values]
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [stated(values)]
    )


def verify(
    given: Input, options: Options, inquiry: Inquiry, progress: Progress = no_progress
) -> Run[Verdict]:
    def job(source: Source, run: Run[Verdict]) -> None:
        societies = list(survey(source, options, run, no_progress, keep_types=True))
        tick = _ticker(progress, sum(society.summary.types for society in societies))
        for society in societies:
            members, prior = recovery_of(society).types, society.summary.prior
            types = [(each.name or each.place, Belief(each.counts, prior)) for each in members if each.counts]
            if inquiry.only is None or any(inquiry.only == (each.name or each.place) for each in members):
                with run.catching(society.account.place):
                    scope = (
                        counted(len(types), "type")
                        if inquiry.only is None
                        else f"the type {quoted(inquiry.only)}"
                    )
                    run.results.append(
                        _verdict(types, society.account.heading.outcomes, inquiry, scope, tick)
                    )
                    run.results[-1].summary = society.summary
        _require_type(run, inquiry)

    return run_job(given, options.encoding, job)


def verify_every_type(
    up_to: int, options: Options, inquiry: Inquiry, progress: Progress = no_progress
) -> Run[Verdict]:
    """Every reachable type with at most `up_to` observations, under the options' prior."""
    given = mpq(1) if options.file.prior is None else options.file.prior
    outcomes = given_outcomes(given, default=3)
    prior, size = Prior.over(outcomes, given), len(outcomes.labels)
    most = limits.ENUMERATED_TYPES
    check_range("--up-to", up_to, 0, most)
    # Both numbers past 20 give far too many, and the binomial coefficient itself would take long.
    if min(up_to, size) > 20 or (count := comb(up_to + size, size)) > most:
        raise InputError(
            f"that is more types than the limit of {most:,}", "give fewer observations", place="--up-to"
        )
    run: Run[Verdict] = Run("every type")
    vectors = truthfulness.every_count_vector(size, up_to)
    types = [(f"({listed(map(str, counts))})", Belief(counts, prior)) for counts in vectors]
    scope = f"all {counted(count, 'reachable type')} with at most {counted(up_to, 'observation')}"
    if inquiry.only is not None:
        scope = f"the type {quoted(inquiry.only)}"
    if inquiry.only is None or any(name == inquiry.only for name, _ in types):
        scope += f", under the prior {listed(map(brief, prior.values))}"
        run.results.append(_verdict(types, outcomes, inquiry, scope, _ticker(progress, count)))
    _require_type(run, inquiry)
    return run


def _require_type(run: Run[Verdict], inquiry: Inquiry) -> None:
    run.stopwatch.lap("search")
    if inquiry.only is not None and not run.results and not run.faults:
        raise InputError(
            f"no type is named {quoted(inquiry.only)}", "give a name as the table shows it", place="--type"
        )


def _ticker(progress: Progress, total: int) -> Iterator[None]:
    for done in range(total):
        progress(done / total)
        yield


def _verdict(
    types: Sequence[tuple[str, Belief]],
    outcomes: Outcomes,
    inquiry: Inquiry,
    scope: str,
    tick: Iterator[None],
) -> Verdict:
    chosen = (each for each, _ in zip(types, tick, strict=False) if inquiry.only in (None, each[0]))
    if (misreport := inquiry.misreport(outcomes)) is not None:
        p, b = misreport.report
        verdict = Verdict(
            inquiry.rule, scope, f"only the misreport p = ({listed(map(brief, p))}), b = {brief(b)}"
        )
        truthfulness.price(verdict, chosen, misreport)
        return verdict
    tried = "one observation more or fewer of each outcome; twice and half the confidence"
    if inquiry.deviations:
        tried += (
            f"; {inquiry.deviations:,} of boundary, other types' and random reports (seed {inquiry.seed})"
        )
    verdict = Verdict(inquiry.rule, scope, tried)
    truthfulness.search(
        verdict, chosen, [belief for _, belief in types], outcomes.labels, inquiry.deviations, inquiry.seed
    )
    return verdict
