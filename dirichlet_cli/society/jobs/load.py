"""A file's societies as models, checked for their form but not for reachability."""

from typing import Unpack

from dirichlet_cli.core.errors import DaggError
from dirichlet_cli.core.job import Run, only, python_call
from dirichlet_cli.society.keywords import FileKeywords
from dirichlet_cli.society.models import Society, validated
from dirichlet_cli.society.options import FileOptions
from dirichlet_cli.society.read.objects import Input, as_input
from dirichlet_cli.society.scan import scan
from dirichlet_cli.society.scanned import Goal, Scanned
from dirichlet_cli.tables.finding import DataFrame
from dirichlet_cli.tables.source import FilePath


def load(path: FilePath | DataFrame, **keywords: Unpack[FileKeywords]) -> Society:
    """Read the one society in a JSON file or a table."""
    with python_call(FileOptions, keywords) as call:
        return only(call.results([_run_load(as_input(path), call.options)]), "load_all")


def load_all(path: FilePath | DataFrame, **keywords: Unpack[FileKeywords]) -> list[Society]:
    """Read every society in a file: one for each question, or each line of JSON Lines."""
    with python_call(FileOptions, keywords) as call:
        return call.results([_run_load(as_input(path), call.options)])


def _run_load(given: Input, options: FileOptions) -> Run[Society]:
    run, societies, _ = scan(given, options, Goal.REPORTS)
    for society in societies:
        try:
            run.results.append(_as_model(society))
        except DaggError as error:
            run.faults.append(error.at(society.place))
    return run


def _as_model(society: Scanned) -> Society:
    heading, weighting = society.heading, society.weighting or "agents"
    fields = {
        "question": society.question,
        "round": society.round,
        "outcomes": heading.outcomes.labels,
        "prior": heading.known_prior and heading.known_prior.values,
        "scale": heading.scale,
        "types": [
            {"name": each.name, weighting: each.stated_weight, "p": each.p, "b": each.b, **each.stated}
            for each in society.reports
        ],
    }
    return validated(Society, fields)
