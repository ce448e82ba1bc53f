"""--column and --across, on forecasts."""

import polars as pl
import pytest
from helpers import dagg
from saving import saved, workbook

import dirichlet_cli as api
from dirichlet_cli import DaggWarning, InputError

RAIN = {"rain": {"no": 0.625, "yes": 0.375}}
OWN_NAMES = "Topic,Who,Chance\nrain,ann,0.25\nrain,bob,0.5\n"
COLUMNS = {"question": "topic", "forecaster": "Who", "p": "Chance"}


@pytest.fixture(params=["csv", "xlsx", "frame"])
def pool(request, tmp_path):
    def run(text, **options):
        given = saved(tmp_path / "in.csv", text)
        if request.param == "xlsx":
            given = workbook(tmp_path / "in.xlsx", Answers=text)
        if request.param == "frame":
            given = pl.read_csv(given)
        return {question: dict(q) for question, q in api.pool(given, method="mean", **options).items()}

    return run


def test_columns_under_other_names(pool):
    assert pool(OWN_NAMES, column=COLUMNS) == RAIN
    wide = "question,forecaster,Wet,Dry\nrain,ann,0.375,0.625\n"
    assert pool(wide, column=["p_yes=Wet", "p_no=Dry"]) == RAIN


def test_the_column_with_the_fields_name_gives_way(pool):
    with pytest.warns(DaggWarning, match='ignored the column "probability"'):
        assert pool("question,forecaster,probability,Final\nrain,ann,0.9,0.375\n", column="p=Final") == RAIN


@pytest.mark.parametrize(
    ("column", "problem"),
    [
        ({"time": "When"}, 'there is no column "When"'),
        ({"p": "Chnace"}, "Chnace"),
        ({"chance": "Chance"}, "no field here"),
        ({"outcome": "Who"}, "for two fields"),
        ({"time": ""}, "is not FIELD=HEADER"),
    ],
)
def test_faulty_columns(pool, column, problem):
    with pytest.raises(InputError, match=problem):
        pool(OWN_NAMES, column=COLUMNS | column)


def test_a_column_may_be_meant_for_the_truths(tmp_path):
    truths = saved(tmp_path / "truths.csv", "ID,Result\nrain,yes\nsnow,no\n")
    flags = [f"--column={field}={header}" for field, header in COLUMNS.items()]
    flags += ["--truth", truths, "--column", "question=ID", "--column", "outcome=Result"]
    forecasts = OWN_NAMES + "snow,ann,0.5\n"
    assert dagg("learn", *flags, stdin=forecasts).returncode == 0
    assert 'no column "Day"' in dagg("learn", *flags, "--column", "date=Day", stdin=forecasts).stderr


@pytest.mark.parametrize(
    ("across", "text"),
    [
        ("question", "forecaster,rain\nann,0.25\nbob,0.5\n"),
        ("question", "Timestamp,Email Address,rain [yes]\n2027-01-04,a@x.org,0.25\n2027-01-04,b@x.org,0.5\n"),
        ("question", "Timestamp,rain [yes],rain [no]\n2027-01-04,0.25,0.75\n2027-01-05,0.5,0.5\n"),
        ("question", "Timestamp,Email,Name,rain\n2027-01-05,a@x.org,ann,0.375\n2027-01-04,b@x.org,ann,0.9\n"),
        ("forecaster", "question,ann,bob\nrain,0.25,0.5\n"),
        ("forecaster", "question,outcome,O,P\nrain,yes,0.25,0.5\nrain,no,0.75,0.5\n"),
        ("outcome", "question,forecaster,yes,no\nrain,ann,0.25,0.75\nrain,bob,0.5,0.5\n"),
        ("outcome", "question,forecaster,Yes\nrain,ann,0.375\n"),
    ],
)
def test_across(pool, across, text):
    assert pool(text, across=across) == RAIN


def test_a_form_with_both_kinds_of_question_and_a_blank_answer(pool):
    text = "Name,rain,#win [A],#win [B],Why\nann,25,75,25,a hunch\nbob,50,,,\n"
    with pytest.warns(DaggWarning, match="left out 2 rows"):
        pooled = pool(text, across="question", percent=True, ignore="why")
    assert pooled == RAIN | {"#win": {"A": 0.75, "B": 0.25}}


def test_unclear_time_stamps_matter_only_if_somebody_answered_twice(pool):
    text = "Timestamp,Name,rain\n1/4/2027 9:00:00,ann,0.25\n1/5/2027 9:00:00,bob,0.5\n"
    with pytest.warns(DaggWarning, match='ignored the column "Timestamp"'):
        assert pool(text, across="question") == RAIN
    with pytest.raises(InputError, match="day or the month first"):
        pool(text.replace("bob", "ann"), across="question")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("name,rain,Why\nann,0.5,a hunch\n", '"Why" holds no numbers'),
        ("name,rain,Average\nann,0.5,0.5\n", "looks like a total"),
        ("name,rain [2027]\nann,0.5\n", "its only outcome"),
        ("name,rain,rain [sun]\nann,0.5,0.5\n", "one column has no outcome"),
        ("name,question,p\nann,rain,0.5\n", "there is a column question"),
        ("name,rain,snow\nann,0.5,0.5\nbob,0.5,1.5\n", '(line 3|cell C3|row 2), under "snow"'),
    ],
)
def test_faulty_forms(pool, text, problem):
    with pytest.raises(InputError, match=problem):
        pool(text, across="question")


@pytest.mark.parametrize(
    ("header", "problem"), [("rain,rain,snow", "several columns"), ("rain,,snow", "no header")]
)
def test_each_answer_needs_its_own_header(header, problem):
    assert problem in dagg("pool", "--across", "question", stdin=f"name,{header}\nann,0.5,0.5,0.5\n").stderr
