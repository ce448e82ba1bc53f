"""No work is lost to a redirection, a closed or full stream, or a signal."""

import json
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import ENVIRONMENT, ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs bash, /dev/full and signals")

AGGREGATE = "dagg aggregate weather.json"
HISTORY = "history.csv --truth history.truth.csv"
BACKTEST = f"dagg backtest {HISTORY} --method median"
CURVE = "dagg learning-curve --questions 10,20 --repeats 1"
SIMULATE = "dagg simulate --world independent --questions 300"
WITH_A_NOTE = "dagg aggregate noted.csv --format json"


@pytest.fixture
def shell(tmp_path):
    """Runs a line of bash among copies of the examples. Descriptor 9 is a pipe whose reader has left."""
    for name in ("weather.json", "unreachable.json", "history.csv", "history.truth.csv"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    (tmp_path / "noted.csv").write_text("# prior: 1\np_x,p_y,b,colour\n4/5,1/5,39/55,red\n")

    def run(line):
        command = ["bash", "-c", f"exec 9> >(:); wait $!; {line}; exit $?"]
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, timeout=120, **streams)
        assert "Traceback" not in done.stderr
        assert not list(tmp_path.glob(".*")), "a draft was left"
        return done

    return run


@pytest.mark.parametrize(
    "line",
    [
        "dagg schema -o /dev/stdout >> log",
        "dagg schema -o /dev/stderr 2>> log",
        "dagg schema -o /dev/fd/3 3>> log",
        "dagg schema -o /proc/self/fd/3 3>> log",
        "ln -s /dev/stdout link; dagg schema -o link >> log",
        f"dagg learn {HISTORY} --method moment -o /dev/stdout >> log",
        'python -c \'import dirichlet_cli as d; d.save_model(d.learn("history.csv", "history.truth.csv"),'
        ' "/dev/stdout")\' >> log',
    ],
)
def test_an_open_descriptor_is_appended_to(line, shell):
    first, *rest = shell(f"echo earlier > log; {line}; cat log").stdout.splitlines()
    assert first == "earlier"
    assert json.loads("".join(rest))


def test_a_descriptor_keeps_its_place_among_other_writers(shell):
    done = shell(f"(echo before; {AGGREGATE} --format json -o /dev/stdout; echo after) > log; cat log")
    before, result, after = done.stdout.splitlines()
    assert (before, json.loads(result)["q"], after) == ("before", ["4/9", "5/9"], "after")


@pytest.mark.parametrize(
    "line",
    [
        f"{AGGREGATE} --format json -o x.svg --plot x.svg",
        f"{AGGREGATE} --format json -o new.svg --plot $PWD/new.svg",
        f"ln -s x.svg link.json; {AGGREGATE} -o link.json --plot x.svg",
        f"{AGGREGATE} --plot x.svg >> x.svg",
        f"{BACKTEST} --predictions x.svg --plot x.svg",
        f"{BACKTEST} --predictions x.svg >> x.svg",
        f"{CURVE} --format json -o /dev/fd/3 --plot x.svg 3>> x.svg",
        f"{SIMULATE} --truth /dev/stdout",
    ],
)
def test_two_results_cannot_share_a_file(line, shell, tmp_path):
    done = shell(f"echo earlier > x.svg; {line}")
    assert (done.returncode, "name the same file" in done.stderr) == (2, True)
    assert (tmp_path / "x.svg").read_text() == "earlier\n"


def test_the_null_device_is_shared_freely_and_gets_no_truths_beside_it(shell):
    done = shell(f"{SIMULATE} -o /dev/null --best /dev/null")
    assert (done.returncode, "the truths are not written" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        (f"{AGGREGATE} --plot p.svg", ["p.svg"]),
        (f"{BACKTEST} --plot p.svg --predictions p.csv", ["p.svg", "p.csv"]),
        (f"{BACKTEST} --predictions - -o scores.csv", ["scores.csv"]),
        (f"{CURVE} --plot p.svg -o /dev/stdout", ["p.svg"]),
        (f"{SIMULATE} --truth t.csv --best b.csv", ["t.csv", "b.csv"]),
        (f"dagg learn {HISTORY} -o model.json", ["model.json"]),
    ],
)
def test_files_are_written_though_the_reader_has_left(line, files, shell, tmp_path):
    assert shell(f"{line} >&9").returncode == 128 + signal.SIGPIPE
    assert all((tmp_path / name).stat().st_size for name in files)


def test_a_piped_history_is_the_one_whose_truths_were_saved(shell):
    piped = shell(f"{SIMULATE} --missing 0.2 --truth t.csv; cat t.csv")
    saved = shell(f"{SIMULATE} --missing 0.2 -o h.csv; cat h.csv h.truth.csv")
    assert piped.stdout == saved.stdout != ""


@pytest.mark.parametrize(
    "line",
    [
        f"{AGGREGATE} >&-",
        f"{AGGREGATE} > /dev/full",
        f"{AGGREGATE} --format json -o /dev/stdout >&-",
        f"{AGGREGATE} -o /dev/full",
        "dagg --help >&-",
        "dagg --version > /dev/full",
        "dagg check unreachable.json > /dev/full",
        f"ln -s loop loop; {AGGREGATE} -o loop",
        f"ln -s loop loop; {BACKTEST} --predictions loop/p.csv",
        f"ln -s loop.svg loop.svg; {CURVE} --plot loop.svg",
        f"{SIMULATE} -o h.csv --truth /dev/fd/3 3>&-",
        f"{SIMULATE} -o .",
        "dagg aggregate unreachable.json --plot missing/p.svg",
    ],
)
def test_an_output_that_cannot_be_written_exits_2(line, shell):
    done = shell(line)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot be written" in done.stderr


def test_a_closed_stream_that_is_not_needed_is_no_fault(shell):
    done = shell(f"{AGGREGATE} -o q.json <&- >&- 2>&- && cat q.json && {AGGREGATE} --format json 2>&-")
    assert [json.loads(line)["q"] for line in done.stdout.splitlines()] == [["4/9", "5/9"]] * 2
    assert done.returncode == 0


@pytest.mark.parametrize("errors", ["2>&-", "2> /dev/full", "2>&9"])
def test_a_lost_message_exits_2_but_does_not_cost_the_result(errors, shell):
    done = shell(f"{WITH_A_NOTE} {errors}")
    assert (done.returncode, json.loads(done.stdout)["q"]) == (2, ["4/5", "1/5"])
    assert shell(f"dagg aggregate missing.json {errors}").returncode == 2
    assert json.loads(shell(f"dagg learn {HISTORY} {errors}").stdout)


def test_a_full_temporary_folder_is_not_blamed_on_the_input(shell):
    done = shell("ulimit -f 200; yes 4/5,1/5,39/55 | head -n 100000 | dagg aggregate")
    assert done.returncode == 2
    assert "the temporary folder cannot hold" in done.stderr
    assert "TMPDIR" in done.stderr


def signalled_while_writing(name):
    """A command that gets the signal when it has a draft."""
    return (
        "python -c 'import os, signal; from dirichlet_cli.cli import app, schema;"
        f" schema.schema_of = lambda _: os.kill(os.getpid(), signal.{name}); app.main()' schema -o out"
    )


@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT"])
def test_a_signal_leaves_the_old_file_and_no_draft(name, shell, tmp_path):
    done = shell(f"echo earlier > out; env --default-signal {signalled_while_writing(name)}")
    assert (done.returncode, done.stderr) == (128 + getattr(signal, name), "")
    assert (tmp_path / "out").read_text() == "earlier\n"


def test_nohup_still_protects_a_run(shell):
    assert shell(f"nohup {signalled_while_writing('SIGHUP')}").returncode == 0
