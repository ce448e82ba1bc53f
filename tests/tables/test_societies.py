"""Societies, counts and samples from workbooks, frames and forms give what the clean CSV gives."""

import gzip
from fractions import Fraction

import pandas as pd
import polars as pl
import pytest
from helpers import ROOT, dagg, path_for
from saving import rows_of, saved, workbook

import dirichlet_cli as api
from dirichlet_cli import InputError

VOTES = (ROOT / "examples/votes.csv").read_text()
TABLE = VOTES.partition("\n")[2]


def forecasts(given, **options):
    return {
        each.summary.question: dict(zip(each.summary.outcomes, each.q, strict=True))
        for each in api.aggregate_all(given, **{"prior": 1} | options)
    }


@pytest.fixture
def clean():
    return forecasts(ROOT / "examples/votes.csv")


def test_a_workbook_with_its_prior_above_the_header(tmp_path, clean, large):
    path = workbook(tmp_path / "votes.xlsx", Votes=[[None, *row] for row in rows_of(VOTES)])
    with path_for(large):
        assert forecasts(path, prior=None) == clean


def test_a_fault_names_its_cell(tmp_path):
    path = workbook(tmp_path / "votes.xlsx", Votes=VOTES.replace("136/253", "high"))
    assert 'votes.xlsx, sheet "Votes", cell E4' in dagg("aggregate", path).stderr


@pytest.mark.parametrize("name", ["votes.csv", "weather.json"])
def test_gzip_on_workers(tmp_path, name):
    plain, packed = ROOT / "examples" / name, tmp_path / "in.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    done = dagg("aggregate", packed, packed, "--jobs", 2, "--format", "csv")
    expected = dagg("aggregate", plain, plain, "--format", "csv").stdout
    assert done.stdout.replace(str(packed), str(plain)) == expected, done.stderr


def test_frames_and_parquet(tmp_path, clean):
    frame = pl.read_csv(TABLE.encode())
    frame.write_parquet(tmp_path / "votes.parquet")
    fractions = pd.DataFrame(frame.to_dict(as_series=False)).assign(b=list(map(Fraction, frame["b"])))
    for given in (frame, fractions, fractions.set_index("name"), tmp_path / "votes.parquet"):
        assert forecasts(given) == clean
    assert len(api.load_all(frame, prior=1)) == 2
    assert forecasts([frame[:2], frame[2:]], combine=True) == clean


def test_a_fault_in_a_frame_names_its_row():
    frame = pl.DataFrame({"name": ["#one\nline more", "bob"], "p": [0.5, 0.5], "n": ["1", "many"]})
    with pytest.raises(InputError, match="the data frame, row 2"):
        forecasts(frame)


def test_reports_and_samples_in_one_workbook_or_in_frames(tmp_path):
    samples = "question,First,x2\nlibrary,yes,no\nbypass,no,no\n"
    clean = saved(tmp_path / "samples.csv", samples.replace("First", "x1"))
    expected = dagg("score", "examples/votes.csv", "--samples", clean, "--format", "csv").stdout
    path = workbook(tmp_path / "all.xlsx", Draws=samples, Old=VOTES, Votes=VOTES.replace(",b\n", ",Match\n"))
    flags = ["--sheet", "Votes", "--column", "x1=First", "--column", "b=Match", "--format", "csv"]
    done = dagg("score", path, "--samples", path, *flags)
    assert done.stdout == expected, done.stderr
    assert api.score(pl.read_csv(TABLE.encode()), pl.read_csv(clean), prior=1)


@pytest.mark.parametrize(
    ("across", "text"),
    [
        ("outcome", "name,rain,sun\nann,3,1\nbob,0,2\n"),
        ("forecaster", "outcome,ann,bob\nrain,3,0\nsun,1,2\n"),
    ],
)
def test_counts_across(across, text):
    clean = dagg("report", "--prior", 1, stdin="name,c_rain,c_sun\nann,3,1\nbob,0,2\n").stdout
    done = dagg("report", "--prior", 1, "--across", across, stdin=text)
    assert done.stdout == clean, done.stderr


@pytest.mark.parametrize(
    ("across", "text", "outcomes"),
    [
        ("question", "name,q,q [n]\nann,0.75,8\nbob,,\n", ("yes", "no")),
        ("question", "name,n,q [yes]\nann,8,0.75\nbob,5,\n", ("yes", "no")),
        ("question", "name,q [A],q [B],q [n]\nann,0.75,0.25,8\n", ("A", "B")),
        ("question", "name,q [x],q [y],q [n]\nann,0.75,0.25,8\n", ("x", "y")),
        ("question", "name,q [Y],q [N],q [n]\nann,0.75,0.25,8\n", ("Y", "N")),
        ("question", "name,q [low],q [high],q [n]\nann,0.75,0.25,8\n", ("low", "high")),
        ("question", "name,n,q [low],q [high]\nann,8,0.75,0.25\n", ("low", "high")),
        ("forecaster", "question,outcome,ann,bob\nq,A,0.75,\nq,B,0.25,\nq,n,8,\n", ("A", "B")),
        ("forecaster", "question,ann,ann [n]\nq,0.75,8\n", ("yes", "no")),
        ("forecaster", "question,n,A,B\nq,4,1,0.5\n", ("yes", "no")),
        ("outcome", "question,name,A,B,n\nq,ann,0.75,0.25,8\n", ("A", "B")),
        ("outcome", "question,name,low,high,n\nq,ann,0.75,0.25,8\n", ("low", "high")),
        ("outcome", "question,name,Y,N,n\nq,ann,0.75,0.25,8\n", ("Y", "N")),
    ],
)
@pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")
def test_reports_across(tmp_path, large, across, text, outcomes):
    with path_for(large):
        found = forecasts(saved(tmp_path / "in.csv", text), across=across)
    assert found == {"q": dict(zip(outcomes, (Fraction(7, 10), Fraction(3, 10)), strict=True))}


def test_a_range_in_a_form(tmp_path):
    form = saved(tmp_path / "form.csv", "name,q [low],q,q [high]\nann,0.45,0.6,0.7\n")
    clean = saved(tmp_path / "clean.csv", "question,name,p,low,high\nq,ann,0.6,0.45,0.7\n")
    assert forecasts(form, across="question") == forecasts(clean)


def test_a_named_confidence_leaves_the_outcome_b(tmp_path):
    path = saved(tmp_path / "in.csv", "name,A,B,Match\nann,8/13,5/13,369/689\n")
    assert list(forecasts(path, across="outcome", column="b=Match")[None]) == ["A", "B"]


@pytest.mark.parametrize(
    ("across", "text"),
    [
        ("question", "name,q [A],q [B],q [C]\nann,0.2,0.5,0.3\n"),
        ("outcome", "name,low,medium,high\nann,0.2,0.5,0.7\n"),
        ("forecaster", "outcome,ann\nY,0.2\nN,0.8\n"),
    ],
)
def test_an_outcome_that_may_be_the_confidence_is_refused(tmp_path, across, text):
    with pytest.raises(InputError, match="may be the confidence"):
        forecasts(saved(tmp_path / "in.csv", text), across=across)


def test_reports_and_counts_in_one_workbook(tmp_path):
    reports, counts = "# prior: 1\nname,p_a,p_b,b\nann,2/3,1/3,2/3\n", "name,Wet,c_b\nann,1,0\n"
    path = workbook(tmp_path / "all.xlsx", Seen=counts, Sent=reports)
    done = dagg("verify-truthful", path, "--counts", path, "--sheet", "Sent", "--column", "c_a=Wet")
    assert done.returncode == 0, done.stderr
