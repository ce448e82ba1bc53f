"""The truths of a hubverse folder, in target-data/oracle-output.csv."""

from collections.abc import Sequence

import numpy as np

from dirichlet_cli.core.arrays import Array
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.labels import plainly
from dirichlet_cli.core.wording import listed, quoted
from dirichlet_cli.forecasts.options import ReadOptions
from dirichlet_cli.forecasts.read.hub import ABSENT, Hub, keys_of, pmf_rows
from dirichlet_cli.forecasts.read.truths import UNRESOLVED, Truths, outcome_finder, refuse_second_truths
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.source import name_of
from dirichlet_cli.tables.table import Table
from dirichlet_cli.tables.times import day_reader
from dirichlet_cli.tables.tokeniser.coded import Coded

_Key = tuple[str, ...]

_ORACLE = Layout("oracle", ("output_type", "output_type_id", "oracle_value"), numbers=("oracle_value",))


def read_oracle(
    hub: Hub, given: object, questions: Sequence[str], outcomes: Sequence[str], options: ReadOptions
) -> Truths:
    """From the hub's own oracle file, unless another is given."""
    paths = [hub.root / "target-data" / f"oracle-output.{extension}" for extension in ("csv", "parquet")]
    own_file = next((path for path in paths if path.exists()), paths[0])
    if given is None and not own_file.is_file():
        raise InputError(
            "the hub has no such file", "pass an oracle file as --truth", place=name_of(own_file)
        )
    table = pmf_rows(own_file if given is None else given, _ORACLE, options)
    shared = [name for name in hub.layout.columns if name in table.names]
    keys, row_key = keys_of(table, shared)
    number = {key: index for index, key in enumerate(keys)}
    own = list(
        zip(*(hub.column(name, questions) for name in shared), strict=True)
        if shared
        else [()] * len(questions)
    )
    event = np.array([number.get(key, len(keys)) for key in own])
    is_truth = table.probabilities(table.names.index("oracle_value"), False) == 1
    if "as_of" in table.names:
        is_truth &= _is_latest(table, row_key)
    stated = np.flatnonzero(is_truth)
    if not options.exact_labels:
        _refuse_near_keys(table, {keys[row_key[row]]: row for row in stated.tolist()}, own)
    is_truth &= np.isin(row_key, event)
    if not is_truth.any():
        problem = f"no pmf row with an oracle_value of 1 matches a question on {listed(shared)}"
        raise InputError(
            problem, "update the hub's target data, or pass another oracle file as --truth", place=table.file
        )
    table, row_key = table.only(is_truth), row_key[is_truth]
    refuse_second_truths(table, row_key, [" | ".join(key) for key in keys])
    truth = np.full(len(keys) + 1, UNRESOLVED)
    truth[row_key] = table.per_row(table.names.index("output_type_id"), outcome_finder(outcomes))
    return Truths(truth[event], event, *_days(hub, questions), table.notes)


def _refuse_near_keys(table: Table, truth_rows: dict[_Key, int], asked: Sequence[_Key]) -> None:
    """A truth that misses its question by a letter's case would leave it unresolved."""
    known = set(asked)
    unresolved = {tuple(map(plainly, key)): key for key in sorted(known.difference(truth_rows))}
    for key, row in truth_rows.items():
        if unresolved and key not in known and (meant := unresolved.get(tuple(map(plainly, key)))):
            found, wanted = next(pair for pair in zip(key, meant, strict=True) if pair[0] != pair[1])
            raise InputError(
                f"{quoted(found)} is {quoted(wanted)} in the forecasts",
                "if they are one, spell them alike; if not, pass --exact-labels",
                place=table.place(row),
            )


def _days(hub: Hub, questions: Sequence[str]) -> tuple[Array | None, Array | None]:
    """When each question is resolved, and when it is asked."""

    def days(*names: str) -> Array | None:
        name = next((name for name in names if name in hub.layout.columns), None)
        if name is None or (cells := Coded.of(hub.column(name, questions))).labels == [ABSENT]:
            return None
        try:
            return np.array(list(map(day_reader(cells.labels), cells.labels)))[cells.codes]
        except InputError as error:
            remedy = "choose one target, with --where target=..."
            raise InputError(error.problem, remedy, place=f"{name_of(hub.root)}, {name}") from None

    return days("target_end_date", "target_date"), days("reference_date", "origin_date", "forecast_date")


def _is_latest(table: Table, row_key: Array) -> Array:
    column = table.names.index("as_of")
    days = table.per_row(column, day_reader(table.filled_labels(column).labels))
    latest = np.zeros(len(table), np.int64)
    np.maximum.at(latest, row_key, days)
    return np.equal(days, latest[row_key])
