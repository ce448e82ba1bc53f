"""Proven bounds on q when the counts of some types are not pinned."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from dirichlet_cli.society.engine.precision import Interval
from dirichlet_cli.society.engine.recovery import Prior
from dirichlet_cli.society.engine.rounding import Unpinned


class _Pull(NamedTuple):
    """One type's evidence for an outcome is at most `share`·n + `offset`, for some n from fewest to most."""

    share: mpq
    offset: mpq
    fewest: mpq
    most: mpq | None


def enclose(
    beta: Sequence[mpq], unpinned: Sequence[tuple[mpq, Unpinned]], prior: Prior, cap: mpq | None
) -> tuple[Interval, ...]:
    """Bounds on each qᵢ, from the β of the pinned types and the head count of each other one."""
    total = sum(beta, mpq(0))
    bounds = []
    for outcome, pinned in enumerate(beta):
        ends = []
        # The least qᵢ is minus the most of −qᵢ.
        for sign, end in ((-1, 0), (1, 1)):
            pulls = [
                _pull(agents, report, sign * report.p[outcome][end], sign * prior.values[outcome], prior, cap)
                for agents, report in unpinned
            ]
            ends.append(sign * _most(sign * pinned, total, pulls))
        bounds.append((max(ends[0], mpq(0)), min(ends[1], mpq(1))))
    return tuple(bounds)


def _pull(agents: mpq, report: Unpinned, share: mpq, start: mpq, prior: Prior, cap: mpq | None) -> _Pull:
    # cᵢ = A·pᵢ − α₀ᵢ = n·pᵢ + (A₀·pᵢ − α₀ᵢ)
    offset = prior.concentration * share - start
    fewest, most = mpq(report.fewest), None if report.most is None else mpq(report.most)
    if cap is not None:
        # The cap scales the counts by min(1, cap/n), which is at its extremes where n is.
        offset = max(
            offset * cap / max(cap, fewest), mpq(0) if most is None else offset * cap / max(cap, most)
        )
        fewest, most = min(cap, fewest), cap if most is None else min(cap, most)
    return _Pull(share, agents * offset, agents * fewest, None if most is None else agents * most)


def _most(top: mpq, bottom: mpq, pulls: list[_Pull]) -> mpq:
    """The greatest top/bottom that the types can bring about.

    More evidence from a type moves the ratio towards that type's share. So the best choice gives all
    they can have to the types whose share is above the ratio, and as little as possible to the rest.
    """
    top += sum(pull.share * pull.fewest + pull.offset for pull in pulls)
    bottom += sum(pull.fewest for pull in pulls)
    for pull in sorted(pulls, key=lambda pull: pull.share, reverse=True):
        if pull.share * bottom <= top:
            break
        if pull.most is None:
            return pull.share
        top += pull.share * (pull.most - pull.fewest)
        bottom += pull.most - pull.fewest
    return top / bottom
