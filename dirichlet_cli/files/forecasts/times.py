"""Dates and times."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime

from gmpy2 import mpq

from dirichlet_cli.errors import InputError
from dirichlet_cli.wording import quoted

_YEAR_FIRST = re.compile(
    r"(?i)([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})"
    r"(?:[ T]([0-9]{1,2})(:[0-9:.,]+) ?([AP]M)? ?(?:UTC|GMT|Z)?(?:([+-])([0-9]{1,2}?):?([0-9]{2})?)?)?"
)


def moment_in(text: str) -> datetime:
    """A time without a zone is in UTC."""
    found = _YEAR_FIRST.fullmatch(text)
    try:
        moment = datetime.fromisoformat(_as_iso(*found.groups("")) if found else text)
    except ValueError:
        is_local = re.match(r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]", text)
        raise InputError(
            f"{quoted(text)} " + ("may have the day or the month first" if is_local else "is not a date"),
            "write it like 2025-01-31 or 2025-01-31T14:30",
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_iso(year: str, _: str, month: str, day: str, hour: str, rest: str, half: str, *zone: str) -> str:
    hours = int(hour or 0) % 12 + 12 * (half.upper() == "PM") if half else int(hour or 0)
    offset = "{}{:0>2}:{:0>2}".format(*zone) if zone[0] else ""
    return f"{year}-{month:0>2}-{day:0>2}T{hours:02}{rest}{offset}"


def day_in(text: str) -> int:
    return moment_in(text).toordinal()


def days_among(numbers: Sequence[mpq]) -> list[int] | None:
    """The days of ascending times, if they are all like 20250131, or seconds or milliseconds since 1970."""
    for unit in (1, 1000):
        if 10**9 * unit <= numbers[0] and numbers[-1] < 5 * 10**9 * unit:
            return [date(1970, 1, 1).toordinal() + int(number // (86_400 * unit)) for number in numbers]
    try:
        return (
            [day_in(str(number)) for number in numbers] if 19e6 < numbers[0] <= numbers[-1] < 22e6 else None
        )
    except InputError:
        return None
