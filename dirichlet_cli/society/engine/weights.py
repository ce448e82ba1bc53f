"""How many agents a type's weight stands for."""

from gmpy2 import mpq

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import brief

_ROUNDED_MASSES = mpq(1, 100_000)
"""Decimal masses that miss 1 by less than this were rounded, not mistaken."""


def scale_of(total: mpq, weighting: str | None, scale: mpq | None, *, decimal: bool, normalize: bool) -> mpq:
    """The society's scale H, once its weights, which sum to `total`, are found to be sound."""
    if weighting != "mass":
        return total if scale is None else scale
    if total != 1 and not normalize and not (decimal and abs(total - 1) < _ROUNDED_MASSES):
        raise InputError(
            f"the masses sum to {brief(total)}, not 1",
            'correct them, pass --normalize to divide them by their sum, or give head counts as "agents"',
        )
    if scale is None:
        raise InputError(
            "the types have masses, but the society has no scale",
            'give the number of agents as "scale" in the file, or pass --scale',
        )
    return scale
