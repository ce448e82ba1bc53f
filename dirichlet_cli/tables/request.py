"""What a job asks of a table, and how its two tables share --sheet and --column."""

from collections.abc import Sequence
from typing import NamedTuple

from dirichlet_cli.tables.columns import (
    NamedColumn,
    absent_header_fault,
    found_among,
    refuse_clashes,
    refuse_unknown_fields,
)
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.options import TableOptions


class Taken(NamedTuple):
    """What a job's main table has used of the options. Its second table, such as truths, gets the rest."""

    columns: Sequence[NamedColumn] = ()
    sheets: Sequence[str] = ()
    workbook: int | None = None
    """The checksum of the one whose sheet it read."""

    @classmethod
    def all_but(cls, own: Layout, options: TableOptions) -> "Taken":
        """Where the two are read apart, the main table answers for all but the second's own fields."""
        return cls([column for column in options.column if not column.fits(own)], options.sheet)


class Request(NamedTuple):
    """Which table is wanted, and how to read it."""

    layouts: Sequence[Layout]
    options: TableOptions
    percent: bool = False
    second: Layout | None = None
    """For a main table: the table that the job will read next, which a --column may be meant for."""
    main: Taken | None = None
    """For a second table."""

    @property
    def is_across(self) -> bool:
        return self.options.across is not None and self.main is None

    @property
    def owed(self) -> list[NamedColumn]:
        """The named columns that no other table can account for."""
        return [
            column
            for column in self.options.column
            if not (self.second and column.fits(self.second))
            and not (self.main and column in self.main.columns)
            and any(map(column.fits, self.layouts))
        ]

    def check_fields(self) -> None:
        if self.main is None:
            refuse_unknown_fields(self.options.column, [*self.layouts, *filter(None, [self.second])])

    def columns_among(self, names: Sequence[str], layout: Layout) -> list[NamedColumn]:
        refuse_clashes(names, layout, self.options.column)
        found = found_among(names, layout, self.options.column)
        for column in self.owed:
            if column not in found:
                raise absent_header_fault(column, names)
        return found
