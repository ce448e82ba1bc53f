"""The methods' names and settings. Reading them needs no numpy."""

from dataclasses import dataclass
from fractions import Fraction

POOLS = ("mean", "median", "trimmed", "geometric", "neyman", "bayes")
LEARNERS = ("auto", "independent", "empirical", "moment", "strong", "weak")
"""Each is the class of that name in the module of that name under `learners`."""
WORLDS = ("independent", "strong", "weak", "correlated", "checkerboard", "twins")

FOR_TWO_OUTCOMES = ("moment", "strong", "weak")
WEIGHTED = ("mean", "median", "geometric")
VETOED = ("geometric", "neyman", "bayes", "independent", "moment", "weak")
"""The methods in which a zero is a veto, unless the floor raises it."""
WITH_LOGARITHMS = (*VETOED, "auto")


@dataclass(frozen=True)
class Settings:
    floor: float = 0.001
    """Probabilities are raised to this under a logarithm. At 0, a zero is a veto."""
    trim: Fraction = Fraction(1, 10)
    epsilon: float = 0.01
    """The excess loss that `strong` aims for."""
    gamma: Fraction = Fraction(1, 10)
    """`weak` takes every likelihood ratio to lie within 1 + γ."""
