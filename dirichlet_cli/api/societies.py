"""The jobs on societies."""

import os
import pathlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict, TypeVar, Unpack

from pydantic import ValidationError

from dirichlet_cli.api.runs import Path, in_own_context, results
from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.job import Input, Run
from dirichlet_cli.core.labels import by_label
from dirichlet_cli.core.workers import Workers
from dirichlet_cli.output.files import json_line
from dirichlet_cli.society.engine.rules import Rule
from dirichlet_cli.society.engine.truthfulness import Verdict
from dirichlet_cli.society.jobs import aggregate as aggregating
from dirichlet_cli.society.jobs import load as loading
from dirichlet_cli.society.jobs import recover as recovering
from dirichlet_cli.society.jobs import report as reporting
from dirichlet_cli.society.jobs import score as scoring
from dirichlet_cli.society.jobs import simulate as simulating
from dirichlet_cli.society.jobs import verify_truthful as verifying
from dirichlet_cli.society.models import Counts, Setting, Society, Type, faults_of
from dirichlet_cli.society.options import Options
from dirichlet_cli.society.results.summary import Aggregate, Recovery, Settlement
from dirichlet_cli.tables.source import Source

_Result = TypeVar("_Result")

Given = Society | Mapping[str, Any] | Path


class FileKeywords(TypedDict, total=False):
    """The options of the same names on the command line."""

    prior: Any
    scale: Any
    ignore: Iterable[str]
    encoding: str
    exact_labels: bool


class Keywords(FileKeywords, total=False):
    exact: bool
    rounded_to: int
    relaxed: bool
    cap: Any
    skip_unreachable: bool
    normalize: bool


class AggregateKeywords(Keywords, total=False):
    interval: Any
    combine: bool
    jobs: int
    scheduler: str


@in_own_context
def load(path: Path, **options: Unpack[FileKeywords]) -> Society:
    """Read the one society in a JSON or CSV file."""
    return only(results(loading.load(path, Options.of(**options))), "load_all")


@in_own_context
def load_all(path: Path, **options: Unpack[FileKeywords]) -> list[Society]:
    """Read every society in a file: one for each question, or each line of JSON Lines."""
    return results(loading.load(path, Options.of(**options)))


@in_own_context
def aggregate(society: Given | Iterable[Given], **options: Unpack[AggregateKeywords]) -> Aggregate:
    """The exact q of a society, given as a model, a dictionary or a path, or as several to combine."""
    return only(results(_aggregated(society, **options)), "aggregate_all")


@in_own_context
def aggregate_all(
    societies: Given | Iterable[Given], **options: Unpack[AggregateKeywords]
) -> list[Aggregate]:
    """The exact q of each question of each input, in order of first appearance."""
    return results(_aggregated(societies, **options))


@in_own_context
def plot(societies: Given | Iterable[Given], path: Path, **options: Unpack[AggregateKeywords]) -> None:
    """Draw q, its intervals and the reports, as PNG or SVG. It needs the plot extra."""
    from dirichlet_cli.society.results.aggregate_plot import plot_aggregates

    options.setdefault("interval", "0.95")
    plot_aggregates(results(_aggregated(societies, with_reports=True, **options)), pathlib.Path(path))


def _aggregated(
    given: Any, *, jobs: int | None = None, scheduler: str | None = None, **keywords: Any
) -> Run[Aggregate]:
    own = {name: keywords.pop(name) for name in ("interval", "combine", "with_reports") if name in keywords}
    inputs = list(
        map(
            as_input,
            [given]
            if isinstance(given, Society | Mapping | str) or not isinstance(given, Iterable)
            else given,
        )
    )
    if not inputs:
        raise InputError("no society was given", "give at least one")
    whole: Run[Aggregate] = Run("")
    for run in aggregating.aggregate(
        inputs, Options.of(**keywords), workers=Workers.of(jobs, scheduler), **own
    ):
        whole.absorb(run)
        whole.results += run.results
    return whole


@in_own_context
def recover(society: Given, **options: Unpack[Keywords]) -> Recovery:
    """The counts behind each report of a society."""
    return only(results(recovering.recover(as_input(society), Options.of(**options))), "recover_all")


@in_own_context
def recover_all(societies: Given, **options: Unpack[Keywords]) -> list[Recovery]:
    """The counts behind each report, for each question."""
    return results(recovering.recover(as_input(societies), Options.of(**options)))


@in_own_context
def report(
    counts: Sequence[Any] | Mapping[str, Any], prior: Any, *, name: str | None = None, agents: Any = None
) -> Type:
    """The report of an agent who has seen `counts`. Its p is keyed by outcome if they are."""
    given = _as_source(Counts, {"types": [{"counts": counts, "agents": agents}]})
    [society] = results(reporting.report(given, Options.of(prior=prior)))
    [(_, (shares, b))] = society.types()
    p = dict(zip(society.outcomes, shares, strict=True)) if isinstance(by_label(counts), Mapping) else shares
    return Type.model_validate({"name": name, "agents": agents, "p": p, "b": b})


@in_own_context
def verify_truthful(
    society: Given | None = None,
    *,
    rule: str | Rule = "two-sample",
    up_to: int = verifying.DEFAULT_UP_TO,
    deviations: int = verifying.DEFAULT_DEVIATIONS,
    seed: int = 0,
    p: Any = None,
    b: Any = None,
    type_name: str | None = None,
    **options: Unpack[Keywords],
) -> list[Verdict]:
    """Search for a lie that pays: in each society, or else in every type up to `up_to` observations."""
    inquiry = verifying.Inquiry.of(rule, deviations, seed, p, b, type_name)
    if society is None:
        return results(verifying.verify_every_type(up_to, Options.of(**options), inquiry))
    return results(verifying.verify(as_input(society), Options.of(**options), inquiry))


@in_own_context
def score(
    society: Given,
    samples: Sequence[str] | Mapping[str, Sequence[str]] | Path,
    *,
    rule: str = "two-sample",
    stake: Any = None,
    base: Any = None,
    precision: int = 15,
    normalize: bool = False,
    **options: Unpack[FileKeywords],
) -> list[Settlement]:
    """Each society's scores and payments. `samples` is a pair, or a pair for each question."""
    contract = scoring.Contract.of(samples, rule, stake, base, precision, options.get("encoding"))
    return results(scoring.score(as_input(society), Options.of(normalize=normalize, **options), contract))


@in_own_context
def simulate(
    *,
    outcomes: int | Sequence[str] | None = None,
    types: int = 10,
    observations: int | tuple[int, int] = (1, 100),
    prior: Any = None,
    rounded_to: int | None = None,
    seed: int = 0,
) -> Society:
    """A society of honest agents, drawn from the model."""
    drawn = simulating.simulate(
        outcomes=outcomes,
        types=types,
        observations=observations,
        prior=prior,
        rounded_to=rounded_to,
        seed=seed,
    )
    members = [{"name": entry.name, "agents": 1, "p": p, "b": b} for entry, (p, b) in drawn.types()]
    return Society.model_validate({"outcomes": drawn.outcomes, "prior": drawn.prior.values, "types": members})


def as_input(given: Given) -> Input:
    return given if isinstance(given, str | os.PathLike) else _as_source(Society, given)


def _as_source(model: type[Setting], given: object) -> Source:
    """A model goes through the pipeline as its own file would, screen and all."""
    try:
        valid = model.model_validate(given)
    except ValidationError as error:
        raise faults_of(error)[0] from None
    return Source.of_bytes(
        model.__name__.lower(), json_line(valid.model_dump(mode="json", exclude_none=True)).encode()
    )


def only(several: list[_Result], function_for_all: str) -> _Result:
    if len(several) > 1:
        raise InputError(f"there are {len(several):,} societies", f"call {function_for_all}")
    return several[0]
