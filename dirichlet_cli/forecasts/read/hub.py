"""The submissions of a hubverse folder, in model-output/MODEL/."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, compact
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import folded, listed, quoted
from dirichlet_cli.forecasts.options import ReadOptions
from dirichlet_cli.forecasts.read.entries import Entries, answered, filtered, probabilities, with_one_spelling
from dirichlet_cli.tables.header import Layout
from dirichlet_cli.tables.opening import read_table
from dirichlet_cli.tables.request import Request
from dirichlet_cli.tables.source import name_of
from dirichlet_cli.tables.table import Column, Table
from dirichlet_cli.tables.tokeniser.coded import Coded
from dirichlet_cli.tables.tokeniser.column_reader import Values

_SUBMISSION = Layout("submission", ("output_type", "output_type_id", "value"), numbers=("value",))
ABSENT = "NA"
"""What a hub writes for a key that does not apply. A blank cell and a null mean the same."""
_TYPED_TAIL = re.compile(r"^(-?[0-9]+)\.0$|^([0-9-]{10})[ T]00:00:00$")
"""What a data frame adds to a whole number or a date."""
_USUAL_ORDER = ("reference_date", "origin_date", "target", "horizon", "target_end_date", "location")
_LINES = 1 << 40
"""A row's position is its file's number times this, plus its position there."""


class HubLayout(NamedTuple):
    columns: Sequence[str]
    keys: Mapping[str, Sequence[str]]
    """The values of those columns, for each question's label."""


class Hub(NamedTuple):
    root: Path
    layout: HubLayout

    def column(self, name: str, questions: Sequence[str]) -> list[str]:
        index = self.layout.columns.index(name)
        return [self.layout.keys[question][index] for question in questions]


def read_hub(given: Path, options: ReadOptions) -> tuple[Hub, Entries]:
    if options.column or options.across:
        raise InputError(
            "a hub fixes its own columns", "leave out --column and --across", place=name_of(given)
        )
    root = given.resolve().parent if given.resolve().name == "model-output" else given
    paths = list(_submissions(given if root is not given else root / "model-output"))
    where = dict(options.where)
    if wanted := where.pop("model_id", None):
        if unknown := sorted(wanted.difference(path.parent.name for path in paths)):
            raise InputError(
                f"no model is named {quoted(unknown[0])}", "use a folder's name", place="--where"
            )
        paths = [path for path in paths if path.parent.name in wanted]
    tables = [
        (path, table) for path in paths if len(table := pmf_rows(path, _SUBMISSION, options, options.percent))
    ]
    if not tables:
        problem = (
            "no row has the output_type pmf"
            if paths
            else "there are no files model-output/MODEL/*.csv, *.parquet or *.arrow"
        )
        raise InputError(problem, "give a hub with pmf forecasts, or a table", place=name_of(given))
    table = filtered(_joined(name_of(given), [table for _, table in tables]), where)
    models = [path.parent.name for path, _ in tables]
    forecaster = Coded(models, table.positions // _LINES).only(np.arange(len(table)))
    columns = [name for name in table.names if name not in (*_SUBMISSION.required, *options.ignore)]
    columns.sort(key=lambda name: (*_USUAL_ORDER, name).index(name))
    keys, question = keys_of(table, columns)
    if not options.exact_labels:
        table.refuse_lookalikes("model", forecaster)
        for name in columns:
            table.refuse_lookalikes(name, table.labels(table.names.index(name)))
    labels = [" | ".join(value.replace("|", "||") for value in key) for key in keys]
    outcome = table.filled_labels(table.names.index("output_type_id"))
    entries = Entries(
        table,
        Coded(labels, question).relabelled(labels),
        forecaster.relabelled(forecaster.labels),
        Coded(outcome.labels, outcome.codes[None]),
        probabilities(table, [table.names.index("value")], options.percent),
    )
    entries = answered(entries)
    hub = Hub(root, HubLayout(columns, dict(zip(labels, keys, strict=True))))
    return hub, entries if options.exact_labels else with_one_spelling(entries)


def _submissions(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("*/*")):
        if path.suffix.lower() in (".csv", ".parquet", ".arrow") and not path.name.startswith("."):
            yield path


def pmf_rows(given: object, layout: Layout, options: ReadOptions, percent: bool = False) -> Table:
    table = read_table(given, Request([layout], options, percent))
    names = [folded(name) for name in table.names]
    kinds = table.labels(names.index("output_type"))
    table = table.only(kinds.among({label for label in kinds.labels if folded(label) == "pmf"}))
    named = [index for index, name in enumerate(names) if name and name != "model_id"]
    columns = [
        cells
        if isinstance(cells := table.columns[index], Values) or names[index] in layout.required
        else _as_keys(cells)
        for index in named
    ]
    return table.with_columns([names[index] for index in named], columns)


def _as_keys(cells: Coded) -> Coded:
    return cells.relabelled([_TYPED_TAIL.sub(r"\1\2", label) or ABSENT for label in cells.labels])


def _joined(name: str, tables: list[Table]) -> Table:
    names, describers = sorted(tables[0].names), [table.describe for table in tables]
    for table in tables:
        if sorted(table.names) != names or len(set(names)) < len(names):
            details = (
                f"it has {listed(table.names, 20)}",
                f"{tables[0].file} has {listed(tables[0].names, 20)}",
            )
            raise InputError(
                "its columns are not the hub's", "give every submission the same columns", details, table.file
            )
    return Table(
        name,
        names,
        [_stacked([table.columns[table.names.index(column)] for table in tables]) for column in names],
        np.concatenate(
            [number * _LINES + table.positions.astype(np.int64) for number, table in enumerate(tables)]
        ),
        lambda position, _: describers[position // _LINES](position % _LINES, None),
        [note for table in tables for note in table.notes],
    )


def _stacked(columns: list[Any]) -> Column:
    return Coded.joined(columns) if isinstance(columns[0], Coded) else Values.joined(columns)


def keys_of(table: Table, names: Sequence[str]) -> tuple[list[tuple[str, ...]], Array]:
    """The distinct combinations of values in these columns, and each row's index among them."""
    keys: list[tuple[str, ...]] = [()]
    codes = np.zeros(len(table), np.int64)
    for name in names:
        labels, own = table.labels(table.names.index(name))
        distinct, codes = compact(codes * len(labels) + own, len(keys) * len(labels))
        keys = [(*keys[pair // len(labels)], labels[pair % len(labels)]) for pair in distinct.tolist()]
    return keys, codes
