"""The rows of a large counts file as blocks."""

from collections.abc import Iterable, Iterator

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.threads import in_order
from dirichlet_cli.society.engine.block import MOST, Block, WordPrior
from dirichlet_cli.society.questions import Accounts
from dirichlet_cli.society.read.records import Batch, Record
from dirichlet_cli.society.screen.numbering import Numbering


def unheld(batches: Iterable[Batch], accounts: Accounts) -> Iterator[tuple[int, Iterable[Record]]]:
    """For each batch, its size and the records that are left for the models. The rest go to the rosters."""
    numbering = Numbering(accounts)

    def split(batch: Batch) -> tuple[int, Iterable[Record], tuple[Array, Block, Array] | None]:
        columns = batch.columns()
        if columns is None or not WordPrior.can_take(prior := columns.headings[0].prior):
            return batch.size, batch.records(), None
        values, is_whole = columns.vector.wholes()
        counts = np.minimum(values, MOST).view(np.int64)
        plain = np.flatnonzero(columns.well_formed() & is_whole.all(axis=0) & WordPrior(prior).fits(counts))
        block = columns.block(plain, counts[:, plain], np.ones(len(plain), np.int64))
        societies = numbering.of(columns)
        numbering.names(columns, societies, plain)
        found = societies[plain], block, columns.weights.places[plain] > 0
        return batch.size, columns.records_except(columns.rows[plain]), found

    held: dict[int, list[tuple[Array, Block]]] = {}
    for size, rest, found in in_order(split, batches):
        if found:
            numbers, block, is_decimal = found
            held.setdefault(len(block.counts), []).append((numbers, block))
            decimal, firsts = np.unique(numbers[is_decimal], return_index=True)
            for number, position in zip(decimal, block.positions[is_decimal][firsts].tolist(), strict=True):
                numbering.account(number, position, has_decimal_weights=True)
        yield size, rest
    for alike in held.values():
        for account, block in numbering.shared_out(alike):
            account.roster.block = block
            account.members += len(block)
    numbering.finish()
