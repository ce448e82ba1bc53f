"""A padded label, a totals row and a repeated header get the same treatment, whichever reader meets them."""

import csv
import io
import json
import tempfile
from pathlib import Path

import polars as pl
import pytest
from helpers import path_for, written

import dirichlet_cli as api
from dirichlet_cli.society.jobs.report import run_report
from dirichlet_cli.society.options import FileOptions
from dirichlet_cli.society.results.reports import ReportsDescription
from dirichlet_cli.tables.source import Source

REPORTS = "name,question,p_x,p_y,b\nann,a,4/5,1/5,11/15\nbob,b,1/2,1/2,2/3\n{0},{1},1/2,1/2,2/3\n"
FORECASTS = "forecaster,question,probability\nann,a,0.8\nbob,b,0.5\n{0},{1},0.5\n"
SOUND = {"reports": REPORTS.format("cy", "a"), "forecasts": FORECASTS.format("cy", "a")}


def source(text):
    return Source.of_bytes("in", text.encode())


def document(text):
    rows = csv.DictReader(io.StringIO(text))
    types = [{"p": {"x": row.pop("p_x"), "y": row.pop("p_y")}} | row for row in rows]
    return {"prior": 1, "types": types}


def frame(text):
    return pl.read_csv(text.encode(), infer_schema=False)


def aggregated(given):
    return [(each.summary.question, each.q) for each in api.aggregate_all(given, prior=1)]


def reported(text):
    run = run_report(source(text), FileOptions.of(prior=1))
    if run.faults:
        raise run.faults[0]
    return written(ReportsDescription([run]), "csv")


def scored(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "samples.csv")).write_text(text, "utf-8")
        settlements = api.score(source(SOUND["reports"]), path)
    return [[member.score for member in each.types] for each in settlements]


def learned(text):
    return api.learn(source(SOUND["forecasts"]), source(text), "independent").model_dump()


# The last row of each has a place for a name and one for a question.
READERS = {
    "society table": (REPORTS, lambda text: aggregated(source(text))),
    "society JSON": (REPORTS, lambda text: aggregated(source(json.dumps(document(text))))),
    "society model": (REPORTS, lambda text: aggregated(document(text))),
    "wide counts": ("name,question,c_x,c_y\nann,a,3,0\nbob,b,1,1\n{0},{1},2,2\n", reported),
    "long counts": ("name,question,outcome,count\nann,a,x,3\nbob,a,y,1\n{0},{1},y,2\n", reported),
    "forecasts": (FORECASTS, lambda text: dict(api.pool(source(text)))),
    "forecast frame": (FORECASTS, lambda text: dict(api.pool(frame(text)))),
    "truths": ("question,outcome\nb,no\n{1},yes\n", learned),
    "weights": (
        "forecaster,weight\nann,1\nbob,2\n{0},3\n",
        lambda text: dict(api.pool(source(SOUND["forecasts"]), weights=source(text))),
    ),
    "samples": ("question,x1,x2\nb,x,y\n{1},x,x\n", scored),
}
LOOKED_UP = ("truths", "weights", "samples")
"""Of these, only the rows that the main file asks for are used."""
TABLES = [name for name in READERS if name not in ("society JSON", "society model")]

pytestmark = pytest.mark.parametrize("large", [False, True])


@pytest.mark.parametrize("reader", READERS)
def test_spaces_round_a_label_are_not_part_of_it(reader, large):
    text, read = READERS[reader]
    with path_for(large):
        assert read(text.format(" cy\u00a0", "  a ")) == read(text.format("cy", "a"))


@pytest.mark.parametrize("word", ["Total", "average", " SUM: "])
@pytest.mark.parametrize("reader", READERS)
def test_a_totals_row_never_counts(reader, large, word):
    text, read = READERS[reader]
    clean, last = text.format("cy", "a"), text.splitlines()[-1]
    total = last.format(word, "a") if "{0}" in last else last.format(None, word)
    with path_for(large):
        if reader in LOOKED_UP:
            assert read(f"{clean}{total}\n") == read(clean)
        else:
            with pytest.raises(api.InputError, match="totals row"):
                read(f"{clean}{total}\n")


@pytest.mark.parametrize("reader", TABLES)
def test_a_repeated_header_is_named(reader, large):
    text, read = READERS[reader]
    text = text.format("cy", "a")
    with path_for(large), pytest.raises(api.InputError, match="the header is repeated"):
        read(text + text.splitlines()[0].upper() + "\n")
