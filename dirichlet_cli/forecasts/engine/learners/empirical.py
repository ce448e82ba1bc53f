"""The share of each truth among the past questions with the same profile (Lin and Chen, 2023)."""

from collections.abc import Iterator, Sized
from hashlib import blake2b
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.wording import counted
from dirichlet_cli.forecasts.engine import pools
from dirichlet_cli.forecasts.engine.learners.model import Fact, Model
from dirichlet_cli.forecasts.engine.panel import History, Panel
from dirichlet_cli.forecasts.engine.settings import Settings

Profiles = Annotated[
    dict[Annotated[str, Field(pattern="^[0-9a-f]{16}$")], list[Annotated[int, Field(ge=0, le=2**53)]]],
    Field(description="For the digest of each profile of forecasts, how often each outcome followed it."),
]


class Empirical(Model):
    """A table of what followed each profile. A profile that it lacks gets the mean."""

    method: Literal["empirical"]
    profiles: Profiles

    @classmethod
    def fit(cls, history: History, settings: Settings) -> dict[str, Any]:
        return {"profiles": tabulate(history)}

    def by_outcome(self) -> list[Sized]:
        return list(self.profiles.values())

    def predict(self, panel: Panel) -> Array:
        counts = look_up(self.profiles, panel)
        return pools.normalized(np.where(counts.any(axis=0), counts, pools.mean(panel)))

    def facts(self) -> list[Fact]:
        return [
            ("rule", "say what followed the same forecasts from the same forecasters; else take the mean"),
            ("profiles", f"{counted(len(self.profiles), 'profile')}, {self._seen_once():,} seen only once"),
        ]

    def doubts(self, history: History) -> Iterator[str]:
        if 2 * self._seen_once() > self.questions:
            yield "most profiles never repeat, so on new questions this model will mostly give the mean"

    def _seen_once(self) -> int:
        return sum(sum(counts) == 1 for counts in self.profiles.values())


def tabulate(history: History) -> dict[str, list[int]]:
    (distinct, profile), outcomes = (
        np.unique(digests(history.panel), return_inverse=True),
        len(history.outcomes),
    )
    counts = np.bincount(profile * outcomes + history.truth, minlength=len(distinct) * outcomes)
    return dict(
        zip(map("{:016x}".format, distinct.tolist()), counts.reshape(-1, outcomes).tolist(), strict=True)
    )


def look_up(table: dict[str, list[int]], panel: Panel) -> Array:
    distinct, profile = np.unique(digests(panel), return_inverse=True)
    unseen = [0] * len(panel.forecasts)
    return np.array([table.get(f"{each:016x}", unseen) for each in distinct.tolist()], float).T[:, profile]


def digests(panel: Panel) -> Array:
    """64 bits for each question, from who said what. Stored models depend on every detail of this."""
    names = (blake2b(name.encode(errors="replace"), digest_size=8).digest() for name in panel.forecasters)
    state = np.frombuffer(b"".join(names), "<u8")[panel.who]
    for row in panel.forecasts:
        # Twelve places, so that 1 − 0.7 is the same forecast as 0.3.
        state += np.rint(row * 1e12).astype(np.uint64)
        for multiplier in (0xD6E8FEB86659FD93, 0x9FB21C651E98DF25):
            state ^= state >> 32
            state *= multiplier
        state ^= state >> 32
    return panel.sums(state)
