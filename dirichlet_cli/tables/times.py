"""Dates and times. One without a zone is in UTC, and so are all days."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache

from gmpy2 import mpq

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import quoted

_YEAR_FIRST = re.compile(
    r"(?i)([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})"
    r"(?:[ T]([0-9]{1,2})(:[0-9:.,]+) ?([AP]M)? ?(?:Z|(?:UTC|GMT)?(?:([+-])([0-9]{1,2}?):?([0-9]{2})?)?))?"
)
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4}),?( .*|)")
_NAMED_MONTH = re.compile(
    r"(?:(?P<before>[0-9]{1,2})[- ])?(?P<month>[A-Za-z]{3,9})\.?[- ](?(before)|(?P<after>[0-9]{1,2}),? )"
    r"(?P<year>[0-9]{4}),?(?P<clock> .*|)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_REMEDY = "write it like 2025-01-31 or 2025-01-31T14:30"


def moment_reader(texts: Iterable[str]) -> Callable[[str], datetime]:
    """For a column of times. Whether the day or the month comes first must show in one of them."""
    local = [found for text in texts if (found := _YEAR_LAST.fullmatch(text))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in local)
    month_first = any(int(found[3]) > 12 for found in local)

    def year_first(text: str) -> str:
        if found := _YEAR_LAST.fullmatch(text):
            if day_first == month_first and int(found[1]) != int(found[3]):
                raise InputError(f"{quoted(text)} may have the day or the month first", _REMEDY)
            return found.expand(r"\4-\3-\1\5" if day_first else r"\4-\1-\3\5")
        if (found := _NAMED_MONTH.fullmatch(text)) and (month := found["month"][:3].lower()) in _MONTHS:
            day = found["before"] or found["after"]
            return f"{found['year']}-{_MONTHS.index(month) + 1}-{day}{found['clock']}"
        return text

    def read(text: str) -> datetime:
        with suppress(ValueError, OverflowError):
            return _in_utc(text)
        if found := _YEAR_FIRST.fullmatch(year_first(text)):
            with suppress(ValueError, OverflowError):
                return _in_utc(_as_iso(*found.groups("")))
        raise InputError(f"{quoted(text)} is not a valid date with a four-digit year", _REMEDY)

    return read


def _in_utc(iso: str) -> datetime:
    moment = datetime.fromisoformat(iso)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_iso(year: str, _: str, month: str, day: str, hour: str, rest: str, half: str, *zone: str) -> str:
    if half and not 1 <= int(hour) <= 12:
        raise ValueError(hour)
    hours = int(hour or 0) % 12 + 12 * (half.upper() == "PM") if half else int(hour or 0)
    offset = "{}{:0>2}:{:0>2}".format(*zone) if zone[0] else ""
    return f"{year}-{month:0>2}-{day:0>2}T{hours:02}{rest}{offset}"


def day_reader(texts: Iterable[str]) -> Callable[[str], int]:
    read = moment_reader(texts)
    return lambda text: read(text).toordinal()


def days_among(numbers: Sequence[mpq]) -> list[int] | None:
    """The days of ascending times, if they start like 20250131 or count seconds, or parts, from 1970."""
    if re.fullmatch("(19|20)[0-9]{6}([0-9]{2}){0,3}", str(numbers[0])):
        with suppress(InputError):
            return list(map(cache(day_reader(())), (str(number)[:8] for number in numbers)))
    for unit in (1, 10**3, 10**6, 10**9):
        if 10**9 * unit <= numbers[0] and numbers[-1] < 5 * 10**9 * unit:
            return [date(1970, 1, 1).toordinal() + int(number // (86_400 * unit)) for number in numbers]
    return None
