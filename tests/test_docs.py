"""The docs' examples run, and what is generated is not stale. `make docs` rewrites it."""

import doctest
import json
import os
import re
import shutil
import subprocess

import jsonschema
import pytest
from helpers import ENVIRONMENT, ROOT, dagg, json_lines

from dirichlet_cli.cli.app import COMMANDS
from dirichlet_cli.core import limits

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONSOLE = re.compile(r"(?s)(?<=```console\n).*?(?=```)")
COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n")
TIMES = re.compile(r"(?m)^time .*\n(?: {6,}.*\n)*")
# These examples are there to show a negative verdict, or bounds.
FAILING = ("unreachable.json", "--rule linear", "--rule log", "--rounded-to 2")


def assert_current(path, text):
    if os.environ.get("DAGG_REWRITE") and (
        not path.exists() or TIMES.sub("", path.read_text()) != TIMES.sub("", text)
    ):
        path.write_text(text)
    assert TIMES.sub("", path.read_text()) == TIMES.sub("", text), "stale: run `make docs`"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


def shell(command, folder):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode in ((1, 3) if any(mark in command for mark in FAILING) else (0,)), done.stdout
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_its_examples_print(page, folder, monkeypatch):
    def rerun(block):
        return "".join(f"$ {command}\n{shell(command, folder)}" for command in COMMAND.findall(block[0]))

    text = page.read_text()
    assert_current(page, CONSOLE.sub(rerun, text))
    monkeypatch.chdir(folder)
    examples = doctest.DocTestParser().get_doctest(text.replace("```\n", "\n"), {}, page.name, None, 0)
    assert not doctest.DocTestRunner().run(examples).failed
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_commands_page_is_the_help():
    sections = ["# Commands\n\nGenerated from the help. [Output](output.md) has the exit codes.\n"]
    for command in ("", *COMMANDS):
        text = dagg(*command.split(), "-h", COLUMNS="100").stdout
        sections.append(f"## dagg {command}".strip() + f"\n\n```text\n{text}```\n")
    assert_current(ROOT / "docs/commands.md", "\n".join(sections))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_examples_that_run(command, folder):
    examples = re.findall(
        r"(?m)^ +(dagg .*)", dagg(command, "-h").stdout.split("Examples:")[1].split("\n\n")[0]
    )
    assert examples
    for example in examples:
        shell(example, folder)


def test_the_limits_page_has_every_limit():
    page = (ROOT / "docs/limits.md").read_text()
    assert all(f"{value:,}" in page for name, value in vars(limits).items() if name.isupper())


@pytest.mark.parametrize("name", ["society", "counts", "aggregate", "model"])
def test_the_schemas_are_current(name):
    assert_current(ROOT / f"schemas/{name}.schema.json", dagg("schema", name).stdout)


def validate(document, name):
    jsonschema.validate(document, json.loads((ROOT / f"schemas/{name}.schema.json").read_text()))


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.json")), ids=lambda path: path.name)
def test_every_json_example_fits_the_schema(path):
    validate(json.loads(path.read_text()), "society")


def test_output_fits_the_schemas_and_a_bad_society_does_not():
    for arguments, name in [
        (["report", "examples/sightings.counts.csv"], "society"),
        (["recover", "examples/votes.csv"], "counts"),
        (
            [
                "aggregate",
                "examples/votes.csv",
                "examples/rounded.csv",
                "--interval",
                "0.9",
                "--cap",
                20,
                "--timing",
            ],
            "aggregate",
        ),
    ]:
        for line in json_lines(*arguments):
            validate(line, name)
    for bad in ({"p": ["1/2", "half"], "b": 1}, {"p": [1, 0]}, {"p": [1, 0], "b": 1, "mass": 0}):
        with pytest.raises(jsonschema.ValidationError):
            validate({"types": [bad]}, "society")


def test_what_is_not_pinned_fits_the_schemas():
    for command, name in (("recover", "counts"), ("aggregate", "aggregate")):
        [line] = json_lines(command, "examples/two-places.csv", "--rounded-to", 2, code=3)
        validate(line, name)
