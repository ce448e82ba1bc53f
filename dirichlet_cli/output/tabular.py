"""Results in Python: as data frames, and as tables in a notebook. All come from a result's rows."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import gmpy2

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import shortened
from dirichlet_cli.output.description import Kind, Rows

if TYPE_CHECKING:
    import pandas
    import polars

_Result = TypeVar("_Result")

_MOST_SHOWN = 30
_LONGEST_SHOWN = 200


class Tabular:
    """A result that has rows."""

    __slots__ = ()

    def _rows(self) -> Rows:
        raise NotImplementedError

    def to_polars(self) -> "polars.DataFrame":
        """The rows of its CSV. Fractions stay strings."""
        import polars

        types = {str: polars.String, int: polars.Int64, float: polars.Float64}
        return polars.DataFrame(
            [polars.Series(name, cells, types[kind]) for name, kind, cells in self._columns()]
        )

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows of its CSV. Fractions stay strings."""
        try:
            import pandas
        except ImportError:
            raise ImportError(
                "to_pandas() needs pandas: run `pip install pandas`, or call to_polars()"
            ) from None

        # Not through polars, whose conversion needs pyarrow.
        types = {str: "string", int: "int64", float: "float64"}
        return pandas.DataFrame(
            {
                name: pandas.Series(cells, dtype="Int64" if kind is int and None in cells else types[kind])
                for name, kind, cells in self._columns()
            }
        )

    def _columns(self) -> list[tuple[str, type, list[Any]]]:
        with gmpy2.context():
            rows = self._rows()
            columns: list[list[Any]] = [[] for _ in rows.columns]
            for batch in rows.batches:
                for column, cells in zip(columns, batch, strict=True):
                    column += cells
        return [
            (name, *_typed(cells, kind)) for (name, kind), cells in zip(rows.columns, columns, strict=True)
        ]

    def _repr_html_(self) -> str | None:
        """None makes a notebook show the plain repr, for societies that fit no one table."""
        try:
            with gmpy2.context():
                rows = self._rows()
                first = list(islice(rows.one_by_one(), _MOST_SHOWN + 1))
        except InputError:
            return None
        lines = [
            _row("th", [name for name, _ in rows.columns]),
            *(_row("td", row) for row in first[:_MOST_SHOWN]),
        ]
        more = (
            f"<p>The first {_MOST_SHOWN} rows; to_polars() has them all.</p>"
            if len(first) > _MOST_SHOWN
            else ""
        )
        # These classes keep a notebook from typesetting what stands between two dollar signs.
        start = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{start}<thead>{lines[0]}</thead><tbody>{''.join(lines[1:])}</tbody></table>{more}"


class Results(list[_Result], Tabular):
    """A list of results that is also one table."""

    def __init__(self, results: Iterable[_Result], rows_of: Callable[[Sequence[_Result]], Rows]) -> None:
        super().__init__(results)
        self._rows_of = rows_of

    def _rows(self) -> Rows:
        return self._rows_of(self) if self else Rows([], [])


def _typed(cells: list[Any], kind: Kind) -> tuple[type, list[Any]]:
    if kind in ("text", "exact"):
        return str, cells
    if kind == "number" and set(map(type, cells)) - {type(None)} == {int}:
        return int, cells
    return float, [None if cell is None else float(cell) for cell in cells]


def _row(tag: str, cells: Iterable[object]) -> str:
    from html import escape

    texts = (
        "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    return (
        f"<tr>{''.join(f'<{tag}>{escape(shortened(text, _LONGEST_SHOWN))}</{tag}>' for text in texts)}</tr>"
    )
