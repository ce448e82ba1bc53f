"""Shards, processes and clusters: the answer is the same to the last digit."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from fractions import Fraction
from unittest import mock

import oracle
import pytest
from helpers import ENVIRONMENT, dagg, json_lines, path_for
from hypothesis import given, settings, strategies as st

import dirichlet_cli as api
from dirichlet_cli.core import workers as spreading

PRIOR = {"a": Fraction(1, 2), "b": Fraction(2), "c": Fraction(1, 3)}


def shards(rng, count, types):
    """Societies with their outcomes in any order, whose masses sum to 1 only together, and their q."""
    weights = [[rng.randrange(1, 9) for _ in range(types)] for _ in range(count)]
    total, beta, societies = sum(map(sum, weights)), dict(PRIOR), []
    for own in weights:
        order, members = rng.sample("abc", 3), []
        for weight in own:
            counts = [rng.randrange(rng.choice([9, 9, 10**25])) for _ in order]
            p, b = oracle.report(counts, [PRIOR[outcome] for outcome in order])
            members.append({"mass": f"{weight}/{total}", "p": list(map(str, p)), "b": str(b)})
            for outcome, seen in zip(order, counts, strict=True):
                beta[outcome] += Fraction(77 * weight, total) * seen
        prior = [str(PRIOR[outcome]) for outcome in order]
        societies.append({"outcomes": order, "prior": prior, "scale": 77, "types": members})
    return societies, [str(beta[outcome] / sum(beta.values())) for outcome in societies[0]["outcomes"]]


def saved(societies, folder):
    paths = [folder / f"{number}.json" for number in range(len(societies))]
    for path, society in zip(paths, societies, strict=True):
        path.write_text(json.dumps(society))
    return paths


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 6), st.booleans())
def test_combined_shards_give_the_q_of_all_their_counts(seed, count, large):
    societies, q = shards(random.Random(seed), count, 8)
    with path_for(large):
        result = api.aggregate(societies, combine=True)
    assert (list(map(str, result.q)), result.summary.types) == (q, 8 * count)


def test_processes_pipes_and_lines_change_nothing(tmp_path):
    societies, q = shards(random.Random(1), 9, 20)
    paths = saved(societies, tmp_path)
    [alone] = json_lines("aggregate", *paths, "--combine")
    assert alone["q"] == q
    [piped] = json_lines("aggregate", *paths[:-1], "-", "--combine", "--jobs", 3, stdin=paths[-1].read_text())
    [lines] = json_lines("aggregate", "--combine", stdin="\n".join(map(json.dumps, societies)))
    assert [each.pop("files")[-1] for each in (alone, piped, lines)] == [
        str(paths[-1]),
        *["standard input"] * 2,
    ]
    for each in (alone, piped, lines):
        del each["largest"]["place"]
    assert piped == lines == alone
    paths[4].write_text("{")
    one, three = (dagg("aggregate", *paths, "--normalize", "--format", "csv", "--jobs", n) for n in (1, 3))
    assert (one.returncode, one.stdout, one.stderr) == (2, three.stdout, three.stderr)
    assert len(one.stdout.splitlines()) == 1 + 8 * 3


@pytest.mark.filterwarnings("ignore::dirichlet_cli.DaggWarning")
def test_bounds_and_the_largest_share_cross_shards(tmp_path):
    rows = ["0.70,0.30,0.58", "4/5,1/5,69/101", "1/10,9/10,46/55"]
    (tmp_path / "all.csv").write_text("\n".join(["p_x,p_y,b", *rows]))
    (tmp_path / "one.csv").write_text(f"p_x,p_y,b\n{rows[2]}")
    (tmp_path / "two.csv").write_text("p_y,p_x,b\n0.30,0.70,0.58\n1/5,4/5,69/101")
    paths = [tmp_path / "one.csv", tmp_path / "two.csv"]
    whole = api.aggregate(tmp_path / "all.csv", prior=1, rounded_to=2)
    assert api.aggregate(paths, combine=True, prior=1, rounded_to=2).q_bounds == whole.q_bounds is not None
    largest = api.aggregate(paths, combine=True, prior=1, skip_unreachable=True).largest
    assert largest.place.endswith("two.csv, line 3")


HALF = {"mass": "1/2", "p": ["1/3"] * 3, "b": "5/9"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prior": 1, "types": [HALF | {"b": "1/2"}]}, "its prior is 1, but"),
        ({"scale": 78}, "its scale is 78, but"),
        ({"scale": None}, "its scale is not given"),
        ({"outcomes": ["a", "b", "d"]}, "its outcomes are"),
        ({"question": "other"}, "it has no question, but other societies do"),
        ({"types": [HALF | {"mass": None}]}, "gives its types a mass"),
        ({"types": [HALF | {"b": 1}]}, "unreachable"),
        ({"types": []}, "has no types"),
    ],
)
def test_shards_that_disagree_give_no_result(change, message, tmp_path):
    first = {"outcomes": ["a", "b", "c"], "prior": "2/3", "scale": 77, "types": [HALF]}
    done = dagg("aggregate", *saved([first, first | change], tmp_path), "--combine", "--normalize")
    assert (done.returncode, done.stdout) == (1 if message == "unreachable" else 2, "")
    assert message in done.stderr


def test_a_fault_stops_only_its_own_question(tmp_path):
    for name, b in (("one", "2/3"), ("two", "0")):
        (tmp_path / f"{name}.csv").write_text(f"question,p_x,p_y,b\ngood,1/2,1/2,2/3\nbad,1/2,1/2,{b}\n")
    [line] = json_lines("aggregate", *tmp_path.glob("*.csv"), "--combine", "--prior", 1, code=1)
    assert (line["question"], line["types"]) == ("good", 2)


def test_a_shard_that_is_named_twice_is_refused(tmp_path):
    [path] = saved(shards(random.Random(0), 1, 2)[0], tmp_path)
    (tmp_path / "link.json").symlink_to(path)
    done = dagg("aggregate", path, tmp_path / "link.json", "--combine", "--normalize")
    assert (done.returncode, "would count twice" in done.stderr) == (2, True)


def slow_shards(folder):
    """Numbers too long for the screen, so that a run lasts long enough to be disturbed."""
    p, b = oracle.report([10**25, 3], [1, 1])
    for number in range(12):
        (folder / f"{number}.csv").write_text(
            "agents,p_x,p_y,b\n" + f"{number + 1},{p[0]},{p[1]},{b}\n" * 5000
        )
    command = ["dagg", "aggregate", *folder.glob("*.csv"), "--combine", "--prior", "1", "--format", "json"]
    return command, [str(1 + 5000 * 78 * count) for count in (10**25, 3)]


def started(command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=ENVIRONMENT, text=True, start_new_session=True, **pipes)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="it kills processes")
@pytest.mark.parametrize("victim", ["a worker", "everyone"])
def test_a_disturbed_pool_ends_without_a_result_or_a_traceback(victim, tmp_path):
    import psutil

    process = started([*slow_shards(tmp_path)[0], "--jobs", "2"])
    children = psutil.Process(process.pid).children
    worker, *_ = wait_for(lambda: [each for each in children() if each.cpu_times().user > 0.1])
    if victim == "a worker":
        worker.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, output) == (2 if victim == "a worker" else 130, "")
    assert "Traceback" not in errors


ENDLESS = """
import multiprocessing, os, pathlib, signal, sys, time
from dirichlet_cli.cli.app import main
from dirichlet_cli.society.jobs import aggregate
from dirichlet_cli.society import combine

def hang(*_):
    pathlib.Path(__file__).with_name(f"{os.getpid()}.busy").touch()
    time.sleep(600)

scan = aggregate.scan
def only_the_first_ends(source, *rest, **keywords):
    return scan(source, *rest, **keywords) if source.name.endswith("0.csv") else hang()

aggregate.scan = only_the_first_ends
if "--combine" in sys.argv:  # the signal finds the parent at work, and not waiting for the pool
    combine._add = hang
if __name__ == "__main__":
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup, or in the background
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    multiprocessing.set_start_method(sys.argv.pop())
    main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it kills processes")
@pytest.mark.parametrize(
    ("name", "method", "flags"),
    [
        *[(name, "fork", []) for name in ("SIGTERM", "SIGKILL", "SIGHUP", "SIGINT")],
        ("SIGTERM", "fork", ["--combine"]),
        ("SIGTERM", "spawn", []),
        ("SIGKILL", "spawn", []),
        ("SIGKILL", "forkserver", []),
    ],
)
def test_a_signal_to_the_parent_alone_ends_its_busy_workers(name, method, flags, tmp_path):
    (script := tmp_path / "endless.py").write_text(ENDLESS)
    paths = [tmp_path / f"{number}.csv" for number in range(5)]
    for path in paths:
        path.write_text("# prior: 1\np_x,p_y,b\n" + "4/5,1/5,39/55\n" * 5000)
    with started([sys.executable, script, "aggregate", *paths, "--jobs", "2", *flags, method]) as process:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.busy"))) == 2 + len(flags))
            process.send_signal(number := getattr(signal, name))
            output, errors = process.communicate(timeout=60)  # the pipes stay open while any worker lives
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, output) == (-number if name == "SIGKILL" else 128 + number, "")
    assert errors == "" or (name == "SIGKILL" and "Traceback" not in errors)


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_an_interrupted_pool_does_not_wait_for_the_rest_of_a_result():
    program = """
import multiprocessing, os, time
from dirichlet_cli.core.workers import processes

def send_half():
    os.write(executor._result_queue._writer.fileno(), (1000).to_bytes(4) + b"half")
    sent.set()
    time.sleep(600)

multiprocessing.set_start_method("fork")
sent = multiprocessing.Event()
with processes(2) as executor:
    executor.submit(send_half)
    sent.wait()
    raise SystemExit(7)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 7


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    paths = list(map(str, saved(shards(random.Random(0), 2, 2)[0], tmp_path)))
    (script := tmp_path / "unguarded.py").write_text(
        "import multiprocessing, dirichlet_cli\n"
        "multiprocessing.set_start_method('spawn', force=True)\n"
        f"dirichlet_cli.aggregate({paths}, combine=True, jobs=2)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert "InputError: a worker process could not start" in done.stderr
    assert "lack of memory" not in done.stderr


def test_windows_gets_no_more_workers_than_it_allows():
    with (
        mock.patch.object(spreading, "ProcessPoolExecutor") as executor,
        mock.patch.object(spreading, "sys", platform="win32"),
        spreading.processes(100),
    ):
        assert executor.call_args.args == (61,)


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_survives_a_killed_worker_and_counts_no_shard_twice(tmp_path):
    from distributed import Client, LocalCluster

    command, alpha = slow_shards(tmp_path)
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**shape, scheduler_port=0) as cluster, Client(cluster) as client:
        pids = client.run(os.getpid)
        process = started([*command, "--scheduler", cluster.scheduler_address])
        workers = cluster.scheduler.workers
        busy, *_ = wait_for(
            lambda: [name for name, each in list(workers.items()) if len(each.processing) > 1]
        )
        os.kill(pids[busy], signal.SIGKILL)
        assert process.poll() is None
        output, errors = process.communicate(timeout=120)
        assert busy not in workers
    assert (process.returncode, errors) == (0, "")
    assert (json.loads(output)["alpha"], json.loads(output)["types"]) == (alpha, 60_000)
