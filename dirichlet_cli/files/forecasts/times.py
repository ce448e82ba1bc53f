"""Dates and times."""

import re
from datetime import UTC, datetime

from dirichlet_cli.errors import InputError
from dirichlet_cli.wording import quoted

_YEAR_FIRST = re.compile(r"([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})(.*)")


def moment_in(text: str) -> datetime:
    """A time without a zone is in UTC."""
    if found := _YEAR_FIRST.fullmatch(text):
        clock = re.sub(r"^ (?=[0-9]:)", " 0", found[5]).removesuffix(" UTC")
        text = f"{found[1]}-{found[3]:0>2}-{found[4]:0>2}{clock}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        is_local = re.match(r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]", text)
        raise InputError(
            f"{quoted(text)} " + ("may have the day or the month first" if is_local else "is not a date"),
            "write it like 2025-01-31 or 2025-01-31T14:30",
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def day_in(text: str) -> int:
    return moment_in(text).toordinal()
