"""Reports as one HTML file that fetches nothing and runs nothing. The template escapes all text."""

from collections import Counter
from collections.abc import Sequence
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dirichlet_cli.core.version import VERSION
from dirichlet_cli.core.wording import printable
from dirichlet_cli.output.description import Cell, Marked, PageColumn, Report, Title

_PILES = 60
"""Dots closer than one part in so many would hide each other, and are piled up."""
_PILE_HEIGHT, _DOT_HEIGHT = 20, 5
"""In pixels."""
_LONGEST_CELL = 20


def write_html(report: Report, stream: IO[str]) -> None:
    environment = Environment(
        loader=PackageLoader("dirichlet_cli.output"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "along": _along, "piled": _piled}
    environment.globals["shares"] = _shares
    body = list(report)
    titles = [block for block in body if isinstance(block, Title)]
    # Several titles are equals, and none of them names the whole.
    title = body.pop(0) if titles == body[:1] else Title(["Results"])
    stream.writelines(
        environment.get_template("report.html").generate(title=title, body=body, version=VERSION)
    )


def _printable(value: object) -> object:
    """Escaping leaves control codes and text-direction overrides as they are."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _shares(columns: Sequence[PageColumn], rows: Sequence[Sequence[Cell]]) -> str:
    """How a phone's line is divided among the columns between the label and the strip."""
    shares = []
    for index, column in enumerate(columns):
        if index == 0 or column.kind == "strip":
            continue
        cells = (row[index] for row in rows if len(row) == len(columns))
        texts = [cell.text if isinstance(cell, Marked) else str(cell) for cell in cells]
        longest = max(map(len, ["", *texts]))
        longest_word = max(map(len, " ".join([column.header, *texts]).split()), default=0)
        # A cell can wrap between its words, so it needs something between the two.
        need = (max(longest, longest_word) + longest_word) // 2
        shares.append(f"minmax(0, {min(need, _LONGEST_CELL) + 1}fr)")
    return " ".join(shares)


def _along(place: float) -> str:
    return f"{round(100 * min(max(place, 0), 1), 2):g}%"


def _piled(places: Sequence[float]) -> list[tuple[float, float]]:
    """Each dot with its height. They are sorted, so that the page does not tell the order of the rows."""
    sizes = Counter(round(place * _PILES) for place in places)
    step = min(_DOT_HEIGHT, _PILE_HEIGHT / max(max(sizes.values(), default=1) - 1, 1))
    below: Counter[int] = Counter()
    dots = []
    for place in sorted(places):
        pile = round(place * _PILES)
        dots.append((place, round(step * below[pile], 1)))
        below[pile] += 1
    return dots
