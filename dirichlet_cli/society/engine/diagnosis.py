"""Why a report is unreachable, and what would mend it."""

from collections.abc import Iterable, Sequence

from gmpy2 import mpq, mpz

from dirichlet_cli.core.errors import UnreachableError
from dirichlet_cli.core.numbers import SUM_TOLERANCE, Exact, Stated, approximate, brief
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.society.engine.precision import without_noise
from dirichlet_cli.society.engine.reading import Reading
from dirichlet_cli.society.engine.recovery import Prior, Report, implied_posterior, report_of

_NEARBY_TOTALS = range(-4, 5)
_DAY_NUMBERS = range(20_000, 80_000)
"""How spreadsheets store the dates of this century and the last."""


def sums_to_one(p: Sequence[Stated], b: Stated, reading: Reading) -> bool:
    if reading.precision is None:
        return bool(sum(reading.report(p, b).p) == 1)
    return reading.precision.may_sum_to_one(p)


def diagnose(
    p: Sequence[Stated], b: Stated, outcomes: Sequence[str], prior: Prior, reading: Reading
) -> UnreachableError:
    """Word the first rule that an unreachable report breaks."""
    details = [f"report: p = {_vector(p)}, b = {brief(b)}"]
    if reading.precision is not None and reading.precision.is_short:
        p, b, reading = list(map(without_noise, p)), without_noise(b), Reading()
    report = reading.report(p, b)
    total = sum(report.p, mpq(0))
    if reading.rounds(p, b):
        details.append(str(reading.precision))
    if not sums_to_one(p, b, reading):
        problem, remedy = _bad_sum(total, reading)
    else:
        report = Report([share / (total or 1) for share in report.p], report.b)
        if alpha := implied_posterior(report):
            counts = [a - start for a, start in zip(alpha, prior.values, strict=True)]
            problem, remedy = _bad_counts(counts, outcomes, rounded=reading.rounds(p, b))
            details += _help(report, counts, prior, outcomes)
        else:
            problem, remedy = _not_dirichlet(report, outcomes)
    if any(number.places == 0 and number.numerator in _DAY_NUMBERS for number in (*p, b)):
        remedy = "a spreadsheet seems to have turned a fraction into a date: format the column as text"
    elif not reading.relaxed and (places := max(number.places or 0 for number in (*p, b))):
        declare = (
            f"--rounded-to {places}" if reading.precision is None else "--rounded-to N with fewer places"
        )
        remedy += (
            f"; if the decimals are rounded, pass {declare}; for beliefs that were simply stated, --relaxed"
        )
    return UnreachableError(f"unreachable report: {problem}", remedy, tuple(details))


def _bad_sum(total: mpq, reading: Reading) -> tuple[str, str]:
    near = f" to within {approximate(SUM_TOLERANCE)}" if reading.relaxed else ""
    remedy = (
        "write percentages with a % sign, or pass --percent"
        if abs(total - 100) <= 2
        else f"make p sum to 1{near}"
    )
    return f"p sums to {brief(total)}, not 1", remedy


def _not_dirichlet(report: Report, outcomes: Sequence[str]) -> tuple[str, str]:
    for label, share in zip(outcomes, report.p, strict=True):
        if share <= 0:
            return (
                f"p of {quoted(label)} is {brief(share)}, but the prior keeps every outcome above 0",
                "give every outcome a positive probability; or, for a stated belief, give n in place of b",
            )
    s = sum(share * share for share in report.p)
    remedy = f"b is the chance that two draws match: give one above {approximate(s)} and below 1"
    if report.b >= 1:
        return f"b is {brief(report.b)}, but it must be below 1", remedy
    return f"b is {brief(report.b)}, but it must be above Σp² = {brief(s)}", remedy


def _bad_counts(counts: Sequence[mpq], outcomes: Sequence[str], rounded: bool) -> tuple[str, str]:
    remedy = "check the report, and that the agent used this prior"
    if not rounded:
        for label, count in zip(outcomes, counts, strict=True):
            if count < 0 or count.denominator != 1:
                rule = "negative" if count < 0 else "not a whole number"
                return f"it implies a count of {brief(count)} for {quoted(label)}, which is {rule}", remedy
    return "no whole counts give these numbers", remedy


def _help(report: Report, counts: Sequence[mpq], prior: Prior, outcomes: Sequence[str]) -> list[str]:
    nearest = _nearest_counts(report, round(sum(counts, mpq(0))), prior)
    p, b = report_of(nearest, prior)
    implied = listed(brief(count) if count.denominator < 100 else approximate(count) for count in counts)
    return [
        f"implied counts: ({implied}) under the prior {prior.written(outcomes)}",
        f"nearest reachable: p = {_vector(p)}, b = {brief(b)}, from the counts {_vector(nearest)}",
    ]


def _nearest_counts(report: Report, observations: mpz, prior: Prior) -> list[mpz]:
    """Among counts with about the implied total, those whose report lies nearest."""

    def following_p(total: mpz) -> list[mpz]:
        concentration = prior.concentration + total
        shares = zip(report.p, prior.values, strict=True)
        return [max(round(concentration * share - start), mpz(0)) for share, start in shares]

    def distance(counts: list[mpz]) -> Exact:
        p, b = report_of(counts, prior)
        return sum((ours - theirs) ** 2 for ours, theirs in zip((*p, b), (*report.p, report.b), strict=True))

    return min((following_p(max(observations + step, mpz(0))) for step in _NEARBY_TOTALS), key=distance)


def _vector(numbers: Iterable[Exact | Stated]) -> str:
    return f"({listed(map(brief, numbers))})"


class PriorSearch:
    """Looks for a prior under which every report that it is shown is reachable.

    A report fixes α whatever the prior. So the prior must match every α in its fractional parts, and the
    least such prior has each value in (0, 1].
    """

    def __init__(self) -> None:
        self._candidates: set[tuple[mpq, ...] | None] = set()
        self.is_partial = False
        """Whether some reports were never shown to it."""

    def show(self, alpha: Sequence[mpq] | None) -> None:
        """Take in one α, or None for a report that no prior makes reachable."""
        if len(self._candidates) < 2:
            self._candidates.add(tuple(a % 1 or mpq(1) for a in alpha) if alpha else None)

    def least(self) -> Prior | None:
        """None unless someone might have chosen it: any one report is reachable under some prior."""
        values = next(iter(self._candidates)) if len(self._candidates) == 1 else None
        return Prior(values) if values and _is_usual(values) else None


def _is_usual(prior: Sequence[mpq]) -> bool:
    """Ones and halves, or one value such as 1/4, 1/K or 1/100 for every outcome."""
    if set(prior) <= {mpq(1), mpq(1, 2)}:
        return True
    return len(set(prior)) == 1 and 1 / prior[0] in (*range(3, 11), 100, 1000, len(prior))
