#!/usr/bin/env python3
"""Time every command beside a baseline, whole process against whole process, and print one table.

Needs the bench extra, a C compiler and GMP's headers. Exits 1 where a target is missed.
This process stays small, because a child's peak memory starts from its parent's.
"""

import argparse
import compileall
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
MILLION = "1000000_8"
AS_JSON = "--prior 1 --scale 1000 --format json"
HISTORY = f"{HERE.parent}/examples/history.csv --truth {HERE.parent}/examples/history.truth.csv"


class Case(NamedTuple):
    """In a command, <NAME> is an input from inputs.py."""

    name: str
    command: str
    baseline: str
    baseline_command: str
    most: float | None = None
    """The target: its time over the baseline's."""


def aggregate(name: str, options: str = "") -> str:
    return f"dagg aggregate <{name}> {AS_JSON} {options}"


def api(call: str) -> str:
    return f"python -c 'import dirichlet_cli as dagg; dagg.{call}'"


def baseline(arguments: str) -> str:
    return f"python {HERE}/baselines.py {arguments}"


def race() -> Iterator[Case]:
    targets = {"tall": 6, "large-counts": 5, "json": 2.5, "doubles": 4, "questions": 4, "wide": 4}
    for name, target in (targets | {"unlike-masses": 4, "huge-numbers": 3}).items():
        yield Case(f"aggregate, {name}", aggregate(name), "C on GMP", f"./peer <{name}>.baseline", 1 / target)


def inputs() -> Iterator[Case]:
    tall = "aggregate, tall", aggregate("tall")
    yield Case("aggregate, from a pipe", f"cat <tall> | dagg aggregate {AS_JSON}", *tall)
    yield Case("aggregate, Python API", api('aggregate("<tall>", prior=1, scale=1000)'), *tall)
    for form, name, options in (
        ("half-prior", "a prior of 1/2", "--prior 1/2"),
        ("names", "names", ""),
        ("semicolons", "semicolons and CRLF", ""),
        ("quoted", "names, all cells quoted", ""),
        ("bare-decimals", "bare doubles in JSON", ""),
        ("lines", "20,000 JSON lines", ""),
        ("six-places", "6-place decimals", ""),
        ("stated", "`--relaxed`, 2 places", "--relaxed"),
        ("names", "`--cap 100`", "--cap 100"),
        ("some-big", "1% of rows with 30-digit counts", ""),
    ):
        yield Case(f"aggregate, {name}", aggregate(f"{form}_{MILLION}", options), *tall)
    for form, name in (("sizes", "with n"), ("long", "8 million long rows"), ("long-sizes", "long, with n")):
        yield Case(f"aggregate, {name}", aggregate(f"{form}_{MILLION}"), *tall, 3)
    yield Case("aggregate, long, in order of outcome", aggregate(f"melted_{MILLION}"), *tall)


def commands() -> Iterator[Case]:
    named = f"names_{MILLION}"
    for label, name in (("", "tall"), (", names", named), (", questions", "questions")):
        own = f"aggregate{label or ', tall'}", aggregate(name)
        for command in ("check", "recover"):
            yield Case(f"{command}{label}", f"dagg {command} <{name}> {AS_JSON}", *own, 3)
    own, counts = ("aggregate, names", aggregate(named)), f"<named-counts_{MILLION}>"
    yield Case("recover, names, pipe to CSV", f"cat <{named}> | dagg recover {AS_JSON} --format csv", *own, 3)
    yield Case("recover, names, Python API", api(f'recover("<{named}>", prior=1, scale=1000)'), *own, 3)
    yield Case("report, names", f"dagg report {counts} {AS_JSON}", *own, 3)
    yield Case("report, names, pipe to CSV", f"cat {counts} | dagg report {AS_JSON} --format csv", *own, 3)
    yield Case("report, 8 million long rows", f"dagg report <long-counts_{MILLION}> {AS_JSON}", *own, 3)
    yield Case("simulate, a million types", "dagg simulate --types 1000000 --outcomes 8", *own)
    scored, plain = "<names_100000_8>", ("fractions and mpmath", baseline("score <names_100000_8>"))
    yield Case("score, 100,000 types", f"dagg score {scored} --samples 1,2 --format json", *plain, 0.5)
    yield Case("score, Python API", api(f'score("{scored}", ["1", "2"])'), *plain)
    shards = f"dagg aggregate <digits_5000_1000> <digits_5002_1000> {AS_JSON} --combine --normalize"
    yield Case("`--combine --jobs 2`, huge numbers", f"{shards} --jobs 2", "one process", shards)


def small() -> Iterator[Case]:
    imports, examples = ("the imports", baseline("imports")), HERE.parent / "examples"
    weather = f"{examples}/weather.json"
    yield Case("aggregate, 2 types", f"dagg aggregate {weather}", *imports, 1.3)
    yield Case(
        "aggregate, 2 types, from a pipe", f"cat {weather} | dagg aggregate --format json", *imports, 1.3
    )
    yield Case("aggregate, 2 types, Python API", api(f'aggregate("{weather}")'), *imports, 1.3)
    for command in (
        f"check {weather}",
        f"recover {weather}",
        f"report {examples}/sightings.counts.csv",
        f"verify-truthful {weather}",
        f"score {weather} --samples rain,sun",
        "simulate",
        "schema",
        f"pool {examples}/panel.csv",
        f"learn {HISTORY}",
        f"backtest {HISTORY}",
        "sample-size --forecasters 10",
        "learning-curve",
    ):
        yield Case(f"{command.split()[0]}, an example", f"dagg {command}", *imports)
    for form in ("table", "json"):
        many, one = (
            f"dagg aggregate <files_1000>/{each} {AS_JSON} --format {form}" for each in ("*", "0.csv")
        )
        yield Case(f"1,000 small files, as {form}", many, "one of them", one, 4)


def growth() -> Iterator[Case]:
    def tenfold(name: str, command: str, *sizes: int) -> Iterator[Case]:
        for size in sizes:
            larger, smaller = (command.replace("{}", str(each)) for each in (size, size // 10))
            yield Case(name.format(size), larger, "a tenth", smaller, 15)

    yield from tenfold("aggregate, {:,} types", aggregate("plain_{}_8"), 5_000_000)
    yield from tenfold("aggregate, {:,} outcomes", aggregate("plain_100_{}"), 50_000)
    yield from tenfold("aggregate, counts of {:,} digits", aggregate("digits_100_{}"), 10_000, 100_000)
    verify, score = f"dagg verify-truthful <plain_{{}}_4> {AS_JSON}", "dagg score <plain_{}_4> --samples 1,2"
    yield from tenfold("verify-truthful, {:,} types", verify, 10_000, 100_000)
    yield from tenfold(
        "verify-truthful, {:,} outcomes", f"dagg verify-truthful <plain_20_{{}}> {AS_JSON}", 1000
    )
    yield from tenfold("score, {:,} types", f"{score} --format json", 10_000, 100_000)
    yield from tenfold("learn, {:,} questions", learn("history_{}_20"), 100_000)


def learn(name: str) -> str:
    return f"dagg learn <{name}> --truth <{name}>.truth"


def forecasts() -> Iterator[Case]:
    rows, history, sparse = "<history_83334_20>", "history_100000_20", "sparse_10000_100000"
    pandas = "pandas", baseline(f"pool {rows}")
    yield Case("pool, 5 million rows", f"dagg pool {rows} --format csv", *pandas, 0.5)
    yield Case("pool, from a pipe", f"cat {rows} | dagg pool --format csv", *pandas)
    yield Case("pool, Python API", api(f'pool("{rows}")'), *pandas)
    yield Case(
        "pool, 100,000 sparse forecasters",
        f"dagg pool <{sparse}> --format csv",
        "pandas",
        baseline(f"pool <{sparse}>"),
    )
    yield Case(
        "learn, 100,000 sparse forecasters", learn(sparse), "pool", f"dagg pool <{sparse}> --format csv"
    )
    logistic = "pandas and scikit-learn", baseline(f"learn <{history}>")
    yield Case("learn, 100,000 questions", learn(history), *logistic, 2)
    yield Case("learn, Python API", api(f'learn("<{history}>", "<{history}>.truth")'), *logistic)
    shorter = learn("history_10000_20")
    yield Case("backtest, 10,000 questions", shorter.replace("learn", "backtest"), "learn", shorter)


SECTIONS = {section.__name__: section for section in (race, inputs, commands, small, growth, forecasts)}


class Bench(NamedTuple):
    folder: Path
    seed: int

    def input(self, name: str) -> str:
        if not (self.folder / name).exists():
            subprocess.run(
                [sys.executable, HERE / "inputs.py", name, self.folder, str(self.seed)], check=True
            )
        return name

    def timed(self, command: str) -> tuple[float, float]:
        """Its seconds and its peak megabytes."""
        command = re.sub(r"<([\w-]+)>", lambda found: self.input(found[1]), command)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": errors}
            process = subprocess.Popen(
                command, shell=True, cwd=self.folder, env=os.environ | {"PATH": path}, **streams
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
            if process.returncode:
                errors.seek(0)
                sys.exit(f"{command} exited {process.returncode}: {errors.read(500).decode()}")
        return seconds, usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**6 / 1024)

    def row(self, case: Case, runs: int) -> bool:
        """Print the medians of alternating runs, of which a quick case gets more. False is a miss."""
        pairs, spent = [], 0.0
        while len(pairs) < runs or spent < runs:
            pairs.append((*self.timed(case.command), *self.timed(case.baseline_command)))
            spent += pairs[-1][0] + pairs[-1][2]
        seconds, memory, their_seconds, their_memory = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(own / theirs for own, _, theirs, _ in pairs)
        is_met = case.most is None or ratio <= case.most
        target = "" if case.most is None else worded(case.most) + ", missed" * (not is_met)
        cells = case.name, f"{seconds:.2f}", f"{memory:,.0f}", case.baseline, f"{their_seconds:.2f}"
        print("|", " | ".join((*cells, f"{their_memory:,.0f}", worded(ratio), target)), "|", flush=True)
        return is_met


def worded(ratio: float) -> str:
    return f"{1 / ratio:.1f}× as fast" if ratio < 1 else f"{ratio:.{2 if ratio < 2 else 1}f}× the time"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"default: {', '.join(SECTIONS)}")
    parser.add_argument("--only", default="", help="only the cases whose names match this pattern")
    parser.add_argument("--folder", type=Path, help="keep the inputs here, and use those that are")
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(3)))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    cases = [case for name in options.sections or SECTIONS for case in SECTIONS[name]()]
    compileall.compile_dir(HERE.parent / "dirichlet_cli", quiet=1)  # as an install would
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((options.folder or Path(scratch)).resolve(), options.seed)
        compile_peer = [
            "cc",
            "-O3",
            "-march=native",
            HERE / "peer_gmp.c",
            "-o",
            bench.folder / "peer",
            "-lgmp",
        ]
        subprocess.run(compile_peer, check=True)
        print(f"Seed {options.seed}\n\n| Case | s | MB | Baseline | s | MB | Ratio | Target |")
        print("|---|--:|--:|---|--:|--:|---|---|")
        met = [bench.row(case, options.runs) for case in cases if re.search(options.only, case.name)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
