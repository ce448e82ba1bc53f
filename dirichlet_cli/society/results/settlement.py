"""Verdicts and settlements as JSON and CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from dirichlet_cli.output.files import csv_label, csv_line
from dirichlet_cli.society.engine.recovery import Report
from dirichlet_cli.society.engine.truthfulness import Counterexample, Verdict
from dirichlet_cli.society.results.aggregate_lines import origin_keys, reading_keys
from dirichlet_cli.society.results.summary import Settlement


def verdict_json(verdict: Verdict, with_prices: bool) -> dict[str, Any]:
    line = origin_keys(verdict.summary, with_file=False) if verdict.summary else {}
    line |= {
        "truthful": verdict.truthful,
        "rule": verdict.rule.name,
        "types": len(verdict.types),
        "deviations": verdict.deviations,
        "smallest_regret": verdict.smallest and verdict.smallest.regret,
        "stake": verdict.stake,
        "counterexample": verdict.counterexample and _counterexample_json(verdict.counterexample),
        "checked": verdict.scope,
        "tried": verdict.tried,
    }
    if with_prices:
        line["prices"] = [
            {"type": each.type, "regret": each.cheapest.regret if each.cheapest else "0"}
            for each in verdict.types
        ]
    return line | (reading_keys(verdict.summary) if verdict.summary else {})


def _counterexample_json(found: Counterexample) -> dict[str, Any]:
    return {
        "type": found.price.type,
        "counts": list(map(str, found.counts)),
        "truth": _report_json(found.truth),
        "lie": _report_json(found.lie),
        "kind": found.price.lie,
        "regret": found.price.regret,
    }


def _report_json(report: Report) -> dict[str, Any]:
    return {"p": list(map(str, report.p)), "b": str(report.b)}


def verdicts_csv(verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield csv_line(["question", "type", "honest_score", "cheapest_lie", "regret"])
    for verdict in verdicts:
        question = csv_label(verdict.summary.question if verdict.summary else None)
        for name, honest, cheapest in verdict.types:
            price = [csv_label(cheapest.lie), cheapest.regret] if cheapest else ["", "0"]
            yield csv_line([question, csv_label(name), honest, *price])


def scores_json(settlement: Settlement) -> Iterator[dict[str, Any]]:
    start = {} if settlement.question is None else {"question": settlement.question}
    for name, _, score, payment in settlement.types:
        yield start | {"name": name, "score": score} | ({} if payment is None else {"payment": payment})


def scores_csv(settlements: Sequence[Settlement]) -> Iterator[str]:
    with_question = any(each.question is not None for each in settlements)
    with_payment = settlements[0].types[0].payment is not None
    yield csv_line(["question"] * with_question + ["name", "score"] + ["payment"] * with_payment)
    for settlement in settlements:
        start = [csv_label(settlement.question)] * with_question
        for name, _, score, payment in settlement.types:
            yield csv_line([*start, csv_label(name), score, *([payment] if payment else [])])
