import io
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from dirichlet_cli.output.destination import Format, write
from dirichlet_cli.society.jobs.aggregate import run_aggregate
from dirichlet_cli.society.jobs.check import run_check
from dirichlet_cli.society.jobs.recover import run_recover
from dirichlet_cli.society.jobs.report import run_report
from dirichlet_cli.society.options import AggregateOptions, CheckOptions, CombineOptions, FileOptions
from dirichlet_cli.tables import csv_text, source
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.numbers import read_numbers

ROOT = Path(__file__).parent.parent
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "COLUMNS": "80",
    "PYTHONUTF8": "1",
}


def dagg(*arguments, stdin="", **environment):
    """Run the real command."""
    return subprocess.run(
        [sys.executable, "-m", "dirichlet_cli", *map(str, arguments)],
        **({"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}),
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
        env=ENVIRONMENT | environment,
        timeout=120,
    )


def json_lines(*arguments, code=0, **keywords):
    done = dagg(*arguments, "--format", "json", **keywords)
    assert done.returncode == code, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def path_for(large, block=300):
    """Send even a tiny input down the large-file path, in blocks of a few rows, or keep a long one off it."""
    with (
        mock.patch.object(source, "LARGE", 0 if large else 10**7),
        mock.patch.object(csv_text, "BLOCK", block),
    ):
        yield


def aggregate(given, **options):
    return run_aggregate([given], AggregateOptions.of(**options))[0]


def check(given, **options):
    return run_check([given], CheckOptions.of(**options))[0]


def recover(given, **options):
    return run_recover([given], CombineOptions.of(**options))


def report(given, **options):
    return run_report(given, FileOptions.of(**options))


def run(text, large=False, job=aggregate, block=300, **options):
    data = text if isinstance(text, bytes) else text.encode()
    with path_for(large, block):
        return job(source.Source.of_bytes("in", data, options.get("encoding")), **options)


def written(description, form):
    write(description, Format(form), stream := io.StringIO())
    return stream.getvalue()


def result_of(text, large=False, **options):
    done = run(text, large, **options)
    assert not done.faults, str(done.faults[0])
    [result] = done.results
    return result


def fault_of(text, large=False, **options):
    done = run(text, large, **options)
    assert not done.results
    return done.faults[0]


def in_bulk(texts):
    return read_numbers(Cells.of(texts, bytes.decode), decimal_comma=False)
