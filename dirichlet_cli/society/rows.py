"""A file's reports in memory, checked for their form only. For the jobs that recover no counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from gmpy2 import mpq, mpz

from dirichlet_cli.core.job import Progress, Run
from dirichlet_cli.core.numbers import Stated, stated
from dirichlet_cli.society.models import Type
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.questions import Account, Accounts
from dirichlet_cli.society.read.readers import society_reader
from dirichlet_cli.society.read.records import Batch, Record
from dirichlet_cli.tables.source import Source


class Row(NamedTuple):
    position: int
    name: str | None
    stated_weight: Stated | None
    b: Stated
    tops: Sequence[mpz]
    bottoms: Sequence[mpz]
    places: Sequence[int | None]
    """p, as the parts of each `Stated`, which cost less to make. Places below 0 mean a fraction too."""

    @property
    def p(self) -> list[Stated]:
        shown = (None if places is None or places < 0 else places for places in self.places)
        return list(map(Stated, self.tops, self.bottoms, shown))

    @property
    def weight(self) -> mpq:
        return mpq(1) if self.stated_weight is None else self.stated_weight.value


def read_rows(
    source: Source, options: Options, run: Run[Any], progress: Progress
) -> Iterator[tuple[Account, list[Row]]]:
    """Each well-formed society, with its types in order. The faults of the others go into the run."""
    reader, accounts = (
        society_reader(source, options.without_needing_prior().file),
        Accounts(options.file.exact_labels),
    )
    rows: defaultdict[Account, list[Row]] = defaultdict(list)
    batches = (
        (batch.size, _read_in_bulk(batch, accounts, rows) if source.is_large else batch.records())
        for batch in reader.batches()
    )
    for account, position, member in accounts.members(
        batches, Type, lambda done: progress(done / source.size)
    ):
        weight = member.mass or (stated(member.agents) if member.agents else None)
        p = zip(*map(attrgetter("numerator", "denominator", "places"), member.p), strict=True)
        rows[account].append(Row(position, member.name, weight, member.b, *p))
    run.stopwatch.lap("read")
    for account in accounts.sound(reader.remarks, run):
        yield account, sorted(rows.pop(account))


def _read_in_bulk(batch: Batch, accounts: Accounts, rows: dict[Account, list[Row]]) -> Iterator[Record]:
    """Enter the rows whose every cell is plainly what the model asks for, and give back the others."""
    columns = batch.columns()
    if columns is None or "b" not in columns.numbers:
        return batch.records()
    plain = columns.well_formed().nonzero()[0]
    p = columns.vector[:, plain]
    vectors = (array.T.tolist() for array in (p.top, p.whole_bottoms(), p.places))
    weights = columns.weights[plain].stated() if columns.weighting else [None] * len(plain)
    matches = columns.numbers["b"][plain].stated()
    positions = columns.positions[columns.rows[plain]].tolist()
    made = map(Row, positions, columns.texts("name", plain), weights, matches, *vectors)
    for row, heading, question in zip(
        made, columns.headings_of(plain), columns.texts("question", plain), strict=True
    ):
        account = accounts.account(heading, heading.question_of(question), row.position)
        account.weighed(columns.weighting, row.position, bool(row.stated_weight and row.stated_weight.places))
        rows[account].append(row)
        account.members += 1
        if row.name:
            accounts.names.singles.append((account.part, row.position, row.name))
    return columns.records_except(columns.rows[plain])
