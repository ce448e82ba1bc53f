"""The submissions of a hubverse folder, in model-output/MODEL/."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dirichlet_cli.core.arrays import Array, compact
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.wording import folded, listed, quoted
from dirichlet_cli.forecasts.read.entries import Entries, answered, filtered, probabilities, with_one_spelling
from dirichlet_cli.forecasts.results.shapes import HubLayout
from dirichlet_cli.tables.opening import Form, ReadOptions, read_sheet
from dirichlet_cli.tables.sheet import Column, Sheet
from dirichlet_cli.tables.source import name_of
from dirichlet_cli.tables.tokeniser.coded import Coded
from dirichlet_cli.tables.tokeniser.table_columns import Values

_SUBMISSION = Form("submission", ("output_type", "output_type_id", "value"), (), {}, numbers="value")
ABSENT = "NA"
"""What a hub writes for a key that does not apply. A blank cell and a null mean the same."""
_TYPED_TAIL = re.compile(r"^(-?[0-9]+)\.0$|^([0-9-]{10})[ T]00:00:00$")
"""What a data frame adds to a whole number or a date."""
_USUAL_ORDER = ("reference_date", "origin_date", "target", "horizon", "target_end_date", "location")
_LINES = 1 << 40
"""A row's position is its file's number times this, plus its position there."""


class Hub(NamedTuple):
    root: Path
    layout: HubLayout

    def column(self, name: str, questions: Sequence[str]) -> list[str]:
        index = self.layout.columns.index(name)
        return [self.layout.keys[question][index] for question in questions]


def is_hub(given: Any) -> bool:
    return isinstance(given, str | os.PathLike) and given != "-" and Path(given).is_dir()


def read_hub(given: Path, options: ReadOptions) -> tuple[Hub, Entries]:
    root = given.resolve().parent if given.resolve().name == "model-output" else given
    paths = list(_submissions(given if root is not given else root / "model-output"))
    where = dict(options.where)
    if wanted := where.pop("model_id", None):
        if unknown := sorted(wanted.difference(path.parent.name for path in paths)):
            raise InputError(
                f"no model is named {quoted(unknown[0])}", "use a folder's name", place="--where"
            )
        paths, options = [path for path in paths if path.parent.name in wanted], options._replace(where=where)
    sheets = [(path, sheet) for path in paths if len(sheet := pmf_rows(path, _SUBMISSION, options))]
    if not sheets:
        problem = (
            "no row has the output_type pmf"
            if paths
            else "there are no files model-output/MODEL/*.csv, *.parquet or *.arrow"
        )
        raise InputError(problem, "give a hub with pmf forecasts, or a table", place=name_of(given))
    sheet = filtered(_joined(name_of(given), [sheet for _, sheet in sheets]), options)
    models = [path.parent.name for path, _ in sheets]
    forecaster = Coded(models, sheet.positions // _LINES).only(np.arange(len(sheet)))
    columns = [name for name in sheet.names if name not in (*_SUBMISSION.required, *options.ignore)]
    columns.sort(key=lambda name: (*_USUAL_ORDER, name).index(name))
    keys, question = keys_of(sheet, columns)
    if not options.exact_labels:
        sheet.refuse_lookalikes("model", forecaster)
        for name in columns:
            sheet.refuse_lookalikes(name, sheet.labels(sheet.names.index(name)))
    labels = [" | ".join(value.replace("|", "||") for value in key) for key in keys]
    outcome = sheet.filled_labels(sheet.names.index("output_type_id"))
    entries = Entries(
        sheet,
        Coded(labels, question).relabelled(labels),
        forecaster.relabelled(forecaster.labels),
        Coded(outcome.labels, outcome.codes[None]),
        probabilities(sheet, [sheet.names.index("value")], options.percent),
    )
    entries = answered(entries)
    hub = Hub(root, HubLayout(columns, dict(zip(labels, keys, strict=True))))
    return hub, entries if options.exact_labels else with_one_spelling(entries)


def _submissions(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("*/*")):
        if path.suffix.lower() in (".csv", ".parquet", ".arrow") and not path.name.startswith("."):
            yield path


def pmf_rows(given: Any, form: Form, options: ReadOptions) -> Sheet:
    sheet = read_sheet(given, form, options)
    names = [folded(name) for name in sheet.names]
    kinds = sheet.labels(names.index("output_type"))
    sheet = sheet.only(kinds.among({label for label in kinds.labels if folded(label) == "pmf"}))
    named = [index for index, name in enumerate(names) if name and name != "model_id"]
    columns = [
        cells
        if isinstance(cells := sheet.columns[index], Values) or names[index] in form.required
        else _as_keys(cells)
        for index in named
    ]
    return sheet.with_columns([names[index] for index in named], columns)


def _as_keys(cells: Coded) -> Coded:
    return cells.relabelled([_TYPED_TAIL.sub(r"\1\2", label) or ABSENT for label in cells.labels])


def _joined(name: str, sheets: list[Sheet]) -> Sheet:
    names, describers = sorted(sheets[0].names), [sheet.describe for sheet in sheets]
    for sheet in sheets:
        if sorted(sheet.names) != names or len(set(names)) < len(names):
            details = (
                f"it has {listed(sheet.names, 20)}",
                f"{sheets[0].file} has {listed(sheets[0].names, 20)}",
            )
            raise InputError(
                "its columns are not the hub's", "give every submission the same columns", details, sheet.file
            )
    return Sheet(
        name,
        names,
        [_stacked([sheet.columns[sheet.names.index(column)] for sheet in sheets]) for column in names],
        np.concatenate(
            [number * _LINES + sheet.positions.astype(np.int64) for number, sheet in enumerate(sheets)]
        ),
        lambda position: describers[position // _LINES](position % _LINES),
        [note for sheet in sheets for note in sheet.notes],
    )


def _stacked(columns: list[Any]) -> Column:
    return Coded.joined(columns) if isinstance(columns[0], Coded) else Values.joined(columns)


def keys_of(sheet: Sheet, names: Sequence[str]) -> tuple[list[tuple[str, ...]], Array]:
    """The distinct combinations of values in these columns, and each row's index among them."""
    keys: list[tuple[str, ...]] = [()]
    codes = np.zeros(len(sheet), np.int64)
    for name in names:
        labels, own = sheet.labels(sheet.names.index(name))
        distinct, codes = compact(codes * len(labels) + own, len(keys) * len(labels))
        keys = [(*keys[pair // len(labels)], labels[pair % len(labels)]) for pair in distinct.tolist()]
    return keys, codes
