"""A file's types in memory, checked for their form only. For the jobs that recover no counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from dirichlet_cli.files.records import Batch, Reader, Record
from dirichlet_cli.files.source import Source
from dirichlet_cli.pipeline.accounts import Account, Accounts
from dirichlet_cli.pipeline.jobs import Progress, Run
from dirichlet_cli.rational import Stated, stated
from dirichlet_cli.society.models import CountedType, Type


class Row(NamedTuple):
    position: int
    name: str | None
    stated_weight: Stated | None
    vector: Sequence[Any]
    """p as stated, or the counts."""
    b: Any

    @property
    def weight(self) -> mpq:
        return mpq(1) if self.stated_weight is None else self.stated_weight.value


def read_rows(
    source: Source, reader: Reader, model: type[Type | CountedType], run: Run[Any], progress: Progress
) -> Iterator[tuple[Account, list[Row]]]:
    """Each well-formed society, with its types in order. The faults of the others go into the run."""
    accounts, done = Accounts(), 0
    rows: defaultdict[Account, list[Row]] = defaultdict(list)
    for batch in reader.batches():
        records = _read_in_bulk(batch, model, accounts, rows) if source.is_large else batch.records()
        for record in records:
            account, member = accounts.admitted(record, model)
            if member is not None:
                weight = member.mass or (stated(member.agents) if member.agents else None)
                vector: Any = member.p if isinstance(member, Type) else member.counts
                rows[account].append(
                    Row(record.position, member.name, weight, vector, getattr(member, "b", None))
                )
        done += batch.size
        progress(done / source.size)
    run.stopwatch.lap("read")
    for account in accounts.sound(reader.remarks, run):
        yield account, sorted(rows.pop(account))


def _read_in_bulk(
    batch: Batch, model: type[Type | CountedType], accounts: Accounts, rows: dict[Account, list[Row]]
) -> Iterator[Record]:
    """Enter the rows whose every cell is plainly what the model asks for, and give back the others."""
    columns = batch.columns()
    if columns is None or (model is Type and "b" not in columns.numbers):
        return batch.records()
    plain = columns.well_formed(whole=model is CountedType).nonzero()[0]
    count, vector = len(plain), columns.vector[:, plain]
    vectors = (
        vector.top.T.tolist()
        if model is CountedType
        else zip(*(vector[i].stated() for i in range(len(vector.top))), strict=True)
    )
    weights = columns.weights[plain].stated() if columns.weighting else [None] * count
    matches = columns.numbers["b"][plain].stated() if model is Type else [None] * count
    positions = columns.positions[columns.rows[plain]].tolist()
    made = map(Row, positions, columns.texts("name", plain), weights, vectors, matches)
    for row, heading, question in zip(
        made, columns.headings_of(plain), columns.texts("question", plain), strict=True
    ):
        account = accounts.account(heading, heading.question_of(question), row.position)
        account.weighed(columns.weighting, row.position, bool(row.stated_weight and row.stated_weight.places))
        rows[account].append(row)
    return columns.records_except(columns.rows[plain])
