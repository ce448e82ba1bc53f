"""Names that repeat, labels that look alike and totals rows are refused by every reader."""

import json
import random
import shutil
from xml.etree import ElementTree

import oracle
import pytest
from helpers import ROOT, dagg, json_lines, path_for
from hypothesis import given, strategies as st

import dirichlet_cli as api
from dirichlet_cli.core.labels import joined, plainly, squeezed

pytestmark = pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")

ALIKE = [
    ("library", "LIBRARY"),
    ("new york", "new  york"),
    ("Q 1", "Q1"),
    ("tea", "tea."),
    ("01", "1"),
    ("7.0", "7"),
    ("Straße", "STRASSE"),
    ("x" * 200 + "a", "x" * 200 + "A"),
]
APART = [("1 12", "11 2"), ("1.1", "11"), ("1.1", "1.10"), ("10", "1"), ("x" * 200 + "a", "x" * 200 + "b")]
COUNTS = [[2, 6], [3, 7], [7, 1]]
JOBS = [
    api.aggregate_all,
    api.recover_all,
    api.verify_truthful,
    lambda path, **options: api.score(path, ["1", "2"], **options),
]


def saved(table, write, **columns):
    return table(write(COUNTS, [1, 1], **columns), "society")


@given(st.lists(st.text("aA 01.:'\"\0\t\u00a0ßé\uff10", max_size=5), min_size=2, max_size=30))
def test_lookalikes_are_always_squeezed_alike(labels):
    found = {}
    for label, key in zip(labels, squeezed(joined(labels)).split(b"\0")[:-1], strict=True):
        assert found.setdefault(plainly(label), key) == key


@pytest.mark.parametrize("write", [oracle.society_csv, oracle.society_json])
@pytest.mark.parametrize("job", JOBS)
def test_a_resent_report_is_refused_with_both_places(table, write, job):
    path = saved(table, write, name=["north", "south", "north"])
    with pytest.raises(
        api.InputError, match=r'(?s)(line 5|types\[2\]), type "north".*at .*(line 3|types\[0\])'
    ):
        job(path)
    assert job(path, ignore=["name"])
    assert job(saved(table, write, name=["north", "south", "north"], question="aab"))


def test_ignoring_the_name_keeps_every_type_whatever_the_column_is_called(table):
    result = api.aggregate(saved(table, oracle.society_csv, id="aaa"), ignore=["name"])
    assert list(result.q) == oracle.pooled(COUNTS, [1, 1])


@pytest.mark.parametrize("write", [oracle.society_csv, oracle.society_json])
@pytest.mark.parametrize("field", ["name", "question"])
def test_labels_that_look_alike_are_refused_unless_taken_as_written(table, write, field):
    for one, other in ALIKE:
        path = saved(table, write, **{field: [one, "between", other]})
        with pytest.raises(api.InputError, match=r"(?s)(line 5|types\[2\]).*looks like.*(line 3|types\[0\])"):
            api.aggregate_all(path)
        assert sum(each.summary.types for each in api.aggregate_all(path, exact_labels=True)) == 3
    for one, other in APART:
        assert api.aggregate_all(saved(table, write, **{field: [one, "between", other]}))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_and_its_copy_are_not_combined(jobs, tmp_path):
    rng = random.Random(0)
    names = [f"site {number}" for number in range(9000)]
    paths = [tmp_path / name for name in ("large.csv", "small.csv", "other.csv")]
    for path, own in zip(paths, (names, names[77:78], ["elsewhere"]), strict=True):
        path.write_text(oracle.society_csv([[rng.randrange(9), 1] for _ in own], [1, 1], name=own))
    done = dagg("aggregate", *paths, "--combine", "--jobs", jobs)
    assert (done.returncode, done.stdout) == (2, "")
    assert 'small.csv, line 3, type "site 77"' in done.stderr
    assert "large.csv, line 80" in done.stderr
    assert json_lines("aggregate", *paths[::2], "--combine", "--jobs", jobs)[0]["types"] == 9001
    assert json_lines("aggregate", *paths, "--combine", "--ignore", "name")[0]["types"] == 9002


def test_questions_that_look_alike_across_files_stop_each_other(large):
    societies = [
        json.loads(oracle.society_json([[1, 2]], [1, 1], question=[each])) for each in ("Tea", "tea")
    ]
    with path_for(large), pytest.raises(api.InputError, match="looks like"):
        api.aggregate_all(societies, combine=True)


@pytest.mark.parametrize("total", ["Average", "TOTAL:", "mean"])
def test_a_totals_row_is_refused_by_every_reader(table, total):
    counts = table(f"name,c_a,c_b\nx,1,2\n{total},3,1\n", "counts.csv")
    assert "totals row" in dagg("report", counts, "--prior", 1).stderr
    for job in JOBS:
        with pytest.raises(api.InputError, match=r"line 4.*totals row"):
            job(saved(table, oracle.society_csv, name=["x", total, "y"]))
    forecasts = table(f"question,forecaster,probability\nq,a,0.2\nq,b,0.4\nq,{total},0.9\n")
    with pytest.raises(api.InputError, match=r"line 4.*totals row"):
        api.pool(forecasts)
    assert api.pool(forecasts, exact_labels=True)["q"]["yes"] == pytest.approx(0.5)


def test_a_total_with_nothing_beside_it_and_the_mean_among_methods_are_kept(table):
    assert api.aggregate(table(oracle.society_csv(COUNTS[:1], [1, 1], name=["all"]))).summary.types == 1
    assert api.pool(table("question,forecaster,p\nq,mean,0.2\nq,auto,0.4\n")).forecasters == [2]


@pytest.mark.parametrize(("one", "other"), ALIKE)
@pytest.mark.parametrize("rows", ["{},a,yes,1\n{},b,yes,1\n", "q,{},yes,1\nr,{},yes,1\n"])
def test_forecasts_whose_labels_look_alike_are_refused(table, rows, one, other):
    path = table("question,forecaster,outcome,probability\n" + rows.format(one, other))
    with pytest.raises(api.InputError, match=r"(?s)line 3.*looks like.*line 2"):
        api.pool(path)
    assert len(api.pool(path, exact_labels=True)) == 2


def test_outcomes_that_look_alike_are_refused_unless_one_forecast_has_both(table):
    header = "question,forecaster,outcome,probability\n"
    with pytest.raises(api.InputError, match=r'"rain\." looks like "rain"'):
        api.pool(table(header + "q,a,rain,1\nq,b,rain.,1\n"))
    assert api.pool(table(header + "q,a,1,0.5\nq,a,01,0.5\n"))["q"] == {"1": 0.5, "01": 0.5}


def test_a_truth_whose_zeros_were_dropped_is_refused(table):
    forecasts = table("question,forecaster,probability\n01,a,0.2\n02,a,0.3\n10,a,0.5\n11,a,0.6\n")
    truth = table("question,outcome\n1,yes\n2,no\n10,yes\n11,no\n", "truth.csv")
    with pytest.raises(
        api.InputError, match=r'(?s)truth.csv, line 2.*"1" looks like "01".*forecasts.csv, line 2'
    ):
        api.backtest(forecasts, truth)
    assert api.backtest(forecasts, truth, ["mean"], exact_labels=True).questions == 2


def test_a_hub_key_and_a_known_forecaster_must_be_spelt_alike(tmp_path):
    hub = shutil.copytree(ROOT / "examples/hub", tmp_path / "hub")
    [path] = hub.glob("model-output/demo-trend/*.csv")
    path.write_text(path.read_text().replace(",01,", ",1,"))
    with pytest.raises(api.InputError, match='"1" looks like "01"'):
        api.pool(hub)
    model = api.learn(*api.simulate_history("independent", 30)[:2])
    with pytest.raises(api.InputError, match='"F1" looks like "f1"'):
        api.pool([{"question": "q", "forecaster": "F1", "p": 0.5}], model=model)


def test_a_label_that_xml_forbids_is_escaped_in_a_plot(tmp_path):
    api.plot({"prior": 1, "types": [{"p": {"a\uffff": "4/5", "b": "1/5"}, "b": "39/55"}]}, tmp_path / "q.svg")
    assert "a\\uffff" in ElementTree.parse(tmp_path / "q.svg").getroot().itertext()
