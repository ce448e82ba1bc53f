"""The result of `dagg aggregate`, and its rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.core.numbers import (
    Whole,
)
from dirichlet_cli.output.description import (
    Kind,
    Rows,
)
from dirichlet_cli.output.tabular import Tabular
from dirichlet_cli.society.engine.precision import Interval
from dirichlet_cli.society.engine.tally import Carrier, Ratios
from dirichlet_cli.society.results.summary import Status, Summary
from dirichlet_cli.society.scanned import Answer

if TYPE_CHECKING:
    from dirichlet_cli.society.engine.conflict import Conflict


class Share(NamedTuple):
    """The type with the largest share of the evidence; the first in the file, if several tie."""

    name: str | None
    place: str
    share: mpq
    ties: int


@dataclass(slots=True)
class Aggregate(Tabular):
    """The forecast of someone who had seen everyone's data."""

    summary: Summary
    shares: Ratios | None
    beta: Ratios | None
    """Both are None if only bounds could be given."""
    q_bounds: tuple[Interval, ...] | None
    carrier: Carrier | None = field(repr=False)
    evidence: tuple[Whole, Whole] = field(repr=False)
    """Of all the types, in the carrier's units, as a ratio that is not reduced."""
    where: Callable[[int], str] = field(repr=False, compare=False)
    level: mpq | None = None
    intervals: list[tuple[float, float]] | None = None
    """A credible interval at `level` for each θᵢ, if they were asked for and q is known."""
    conflict: "Conflict | None" = None
    """Tested wherever intervals are. If it is raised, they allow for it."""
    reports: Sequence[tuple[list[float], float]] = field(default=(), repr=False)
    """For a plot: the p of some reports, each with its share of the evidence, or 0 if that is not known."""
    answers: Sequence[Answer] = field(default=(), repr=False)
    """For a report: what each type said."""

    @property
    def observations(self) -> mpq | None:
        """Of all the agents together; None if only bounds could be given."""
        return self.beta.total - self.summary.prior.concentration if self.beta else None

    @property
    def q(self) -> tuple[mpq, ...] | None:
        return self.shares.values if self.shares else None

    @property
    def alpha(self) -> tuple[mpq, ...] | None:
        """β, the parameters of the pooled posterior."""
        return self.beta.values if self.beta else None

    @property
    def largest(self) -> Share | None:
        top, bottom = self.evidence
        if not self.carrier or self.shares is None or top <= 0:
            return None
        carried, position, name, ties = self.carrier
        return Share(name, self.where(position), carried * bottom / top, ties)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.summary.outcomes

    @property
    def ranges(self) -> Sequence[Interval]:
        """The least and the most that each qᵢ may be."""
        return self.q_bounds or [(share, share) for share in self.q or ()]

    @property
    def status(self) -> Status:
        return self.summary.status

    def _rows(self) -> Rows:
        return aggregate_rows([self])


def aggregate_rows(results: Sequence[Aggregate], with_files: bool = False) -> Rows:
    with_files |= len({result.summary.file for result in results}) > 1
    columns: dict[str, Kind] = {"file": "text"} if with_files else {}
    columns["question"] = "text"
    if any(result.summary.round is not None for result in results):
        columns["round"] = "text"
    columns |= {
        "outcome": "text",
        "q": "exact",
        "q_decimal": "number",
        "status": "text",
    }
    if any(result.q_bounds for result in results):
        columns |= {"q_low": "exact", "q_high": "exact"}
    if results[0].level is not None:
        columns |= {
            "interval_low": "number",
            "interval_high": "number",
            "conflict_p_value": "number",
            "dispersion": "number",
        }
    if any(result.summary.adjusted for result in results):
        columns["adjusted"] = "number"
    return Rows.of(columns, (row for result in results for row in _rows_of(result)))


def _rows_of(result: Aggregate) -> Iterator[dict[str, object]]:
    summary = result.summary
    shared = {
        "file": summary.file,
        "question": summary.question,
        "round": summary.round,
        "status": summary.status,
        "adjusted": summary.adjusted,
        "conflict_p_value": result.conflict and result.conflict.p_value,
        "dispersion": result.conflict and result.conflict.dispersion,
    }
    texts, floats = (result.shares.texts(), result.shares.floats()) if result.shares else ((), ())
    for index, outcome in enumerate(summary.outcomes):
        row: dict[str, object] = {**shared, "outcome": outcome}
        if result.shares:
            row["q"], row["q_decimal"] = texts[index], floats[index]
        if result.q_bounds:
            row["q_low"], row["q_high"] = map(str, result.q_bounds[index])
        if result.intervals:
            row["interval_low"], row["interval_high"] = result.intervals[index]
        yield row
