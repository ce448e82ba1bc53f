"""What a whole column of decimals shows of its writer.

`Shown` alone judges that. Here the few decimals that can matter are picked out for it.
"""

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.society.engine.precision import DOUBLE_PLACES, PROGRAM_PLACES, SINGLE_PLACES, Shown
from dirichlet_cli.tables.tokeniser.numbers import FRACTION, Numbers

_AT_FIRST = 8


def shown_in(numbers: Numbers, rows: Array) -> Shown:
    if numbers.places.max(initial=FRACTION) == FRACTION:
        return Shown()
    is_counted = numbers.is_decimal & rows
    decimals = numbers.flat() if is_counted.all() else numbers[is_counted]
    if not len(decimals.top):
        return Shown()
    longest_padded = np.argmax(decimals.places * (decimals.top // 10 * 10 == decimals.top))
    shown = Shown.by([*decimals[:_AT_FIRST].stated(), *decimals[[longest_padded]].stated()])
    if shown.zeros:
        shown = shown.joined(Shown.by(decimals[[decimals.floats().argmax()]].stated()))
    most_places, step = min(int(decimals.places.max()), DOUBLE_PLACES), _AT_FIRST
    while len(decimals.top) and min(shown.places, shown.digits + shown.zeros) < most_places:
        decimals = decimals[_may_add_to(shown, decimals)]
        shown, decimals, step = shown.joined(Shown.by(decimals[:step].stated())), decimals[step:], 4 * step
    return shown


def _may_add_to(shown: Shown, decimals: Numbers) -> Array:
    """False only where a decimal surely has no more places or digits that count than were seen."""
    values = decimals.floats()
    zeros = np.floor(-np.log10(np.clip(values * 1.001, 1e-99, 1)))
    places = np.minimum(shown.places, shown.digits + zeros)
    rest = np.abs(values - np.rint(values * 10**places) / 10**places)
    last_unit = 10.0 ** -np.minimum(decimals.places, DOUBLE_PLACES)
    is_single = (decimals.places <= SINGLE_PLACES) | (
        np.abs(values - values.astype(np.float32)) < 0.9 * last_unit
    )
    is_noise = rest < 0.4 * 10.0**-DOUBLE_PLACES
    is_tail = is_single & shown.is_long & (rest < 0.499 * 10.0**-PROGRAM_PLACES)
    return np.asarray((values > 1) | ~(is_noise | is_tail))
