"""The members of the stack."""

from collections.abc import Callable, Sized
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners import empirical
from dirichlet_cli.forecasts.engine.learners.auto import logit
from dirichlet_cli.forecasts.engine.learners.auto.view import Lesson, PoolName, View
from dirichlet_cli.forecasts.engine.learners.base_rate import implied_log_base_rate
from dirichlet_cli.forecasts.engine.learners.model import Coefficient, Stored

Trust = Annotated[float, Field(ge=0, le=10, description="A forecaster's weight is exp(trust × record).")]

_TRUSTS = (0, 0.7, 1.5, 3)
# The standard deviations of the priors, in logits.
_POWER, _STRETCH, _OFFSET, _BASE_RATE = 0.7, 2.0, 0.5, 3.0
_SLOPES = (1.6, 6.0)
_PROFILE_PRIOR = 4
"""The mean counts as this many past questions of each profile."""


class Pool(Stored):
    """A fixed pool, with weights from the records."""

    kind: Literal["pool"] = "pool"
    pool: PoolName
    trust: Trust

    def predict(self, view: View) -> Array:
        return view.pool(self.pool, self.trust)

    def by_outcome(self) -> list[Sized]:
        return []


class Calibrated(Stored):
    """ln f = power·ln(weighted geometric pool) + stretch·mean + offsets + Σ slope·(forecast − mean)/√n."""

    kind: Literal["calibrated"] = "calibrated"
    trust: Trust
    power: Coefficient
    stretch: Coefficient
    offsets: list[Coefficient] | None
    slopes: dict[str, Coefficient] | None = Field(description="By forecaster. A newcomer has 0.")

    @classmethod
    def fit(
        cls, lesson: Lesson, trust: float, with_offsets: bool, slopes: float | None = None
    ) -> "Calibrated":
        start, terms = _calibration(lesson.view, trust, with_offsets, slopes is not None)
        deviations = [_POWER, _STRETCH]
        if with_offsets:
            deviations.append(_OFFSET)
        if slopes:
            deviations.append(slopes)
        (power,), (stretch,), *rest = logit.fitted(start, terms, deviations, lesson.history.truth)
        return cls(
            trust=trust,
            power=1 + power,
            stretch=stretch,
            offsets=rest[0].tolist() if with_offsets else None,
            slopes=lesson.named(rest[-1]) if slopes else None,
        )

    def predict(self, view: View) -> Array:
        coefficients = [[self.power - 1], [self.stretch]]
        if self.offsets is not None:
            coefficients.append(self.offsets)
        if self.slopes is not None:
            coefficients.append([self.slopes.get(name, 0) for name in view.panel.forecasters])
        start, terms = _calibration(view, self.trust, self.offsets is not None, self.slopes is not None)
        return logit.predicted(start, terms, [np.array(each, float) for each in coefficients])

    def by_outcome(self) -> list[Sized]:
        return [] if self.offsets is None else [self.offsets]


def _calibration(
    view: View, trust: float, with_offsets: bool, with_slopes: bool
) -> tuple[Array, list[logit.Term]]:
    start = np.log(view.pool("geometric", trust))
    terms: list[logit.Term] = [logit.Slope(start), logit.Slope(view.pool("mean", 0))]
    if with_offsets:
        terms.append(logit.Offsets(np.ones(start.shape[1]), len(start)))
    if with_slopes:
        terms.append(logit.ForecasterSlopes(view.panel, view.deviations))
    return start, terms


class Product(Stored):
    """The `bayes` pool. Its base rate is fitted by log loss, which is convex."""

    kind: Literal["independent"] = "independent"
    log_base_rate: list[Coefficient]

    @classmethod
    def fit(cls, lesson: Lesson) -> "Product":
        panel, floor = lesson.view.panel, lesson.view.product_floor
        usual = implied_log_base_rate(panel, floor)
        # The floors stay those of the first guess during the fit, which keeps it convex.
        evidence = panel.sums(panel.logarithms(pools.bayes_floors(floor, usual)))
        term = logit.Offsets(1.0 - panel.sizes, len(usual))
        [change] = logit.fitted(evidence + term.logits(usual), [term], [_BASE_RATE], lesson.history.truth)
        return cls(log_base_rate=(usual + change).tolist())

    def predict(self, view: View) -> Array:
        return pools.bayes(view.panel, view.product_floor, np.array(self.log_base_rate))

    def by_outcome(self) -> list[Sized]:
        return [self.log_base_rate]


class ProfileTable(Stored):
    """What followed the same profile before, shrunk towards the mean."""

    kind: Literal["empirical"] = "empirical"
    profiles: empirical.Profiles

    @classmethod
    def fit(cls, lesson: Lesson) -> "ProfileTable":
        return cls(profiles=empirical.tabulate(lesson.history))

    def predict(self, view: View) -> Array:
        counts = empirical.look_up(self.profiles, view.panel)
        return pools.normalized(counts + _PROFILE_PRIOR * view.pool("mean", 0))

    def by_outcome(self) -> list[Sized]:
        return list(self.profiles.values())


Member = Pool | Calibrated | Product | ProfileTable
AnyMember = Annotated[Member, Field(discriminator="kind")]
Fitter = Callable[[Lesson], Member]


def _pool(name: PoolName, trust: float) -> Fitter:
    return lambda _: Pool(pool=name, trust=trust)


def fitters(lesson: Lesson) -> list[Fitter]:
    """The first is the plain mean, and the second the cautious member that a short history leans on."""
    profiles = len(np.unique(empirical.digests(lesson.history.panel)))
    always: list[Fitter] = [
        _pool("mean", 0),
        _pool("median", _TRUSTS[1]),
        _pool("median", 0),
        _pool("median", _TRUSTS[2]),
        *(_pool("mean", trust) for trust in _TRUSTS[1:]),
        *(_pool("geometric", trust) for trust in _TRUSTS),
        *(
            partial(Calibrated.fit, trust=trust, with_offsets=each)
            for trust in _TRUSTS
            for each in (False, True)
        ),
        *(partial(Calibrated.fit, trust=0, with_offsets=True, slopes=slopes) for slopes in _SLOPES),
        Product.fit,
    ]
    return [*always, ProfileTable.fit] if profiles < 0.8 * len(lesson.history) else always
