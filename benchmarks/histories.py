#!/usr/bin/env python3
"""Brier scores on the last 30% of real histories, after training on the first 70%.

The folder holds NAME.csv (long) and NAME.truth.csv for each history. Where NAME.published.csv holds a
published ensemble, it is compared with a backtest on the questions that both cover.
"""

import argparse
import statistics
import warnings
from hashlib import sha256
from pathlib import Path

import polars as pl

import dirichlet_cli as dagg

FLOOR = 0.01


def in_order(truth: pl.DataFrame) -> pl.DataFrame:
    if "date" in truth.columns and not truth["date"].has_nulls():
        return truth.sort("date", maintain_order=True)
    return truth.sort(pl.Series([sha256(question.encode()).hexdigest() for question in truth["question"]]))


def losses(pooled: dagg.Pooled, truth: pl.DataFrame) -> dict[str, float]:
    return {
        question: sum((share - (label == outcome)) ** 2 for label, share in pooled[question].items())
        for question, outcome in truth.select("question", "outcome").rows()
        if question in pooled
    }


def held_out(forecasts: Path, truth: pl.DataFrame) -> dict[str, float]:
    cut = int(0.7 * len(truth))
    pooled = {method: dagg.pool(forecasts, method, floor=FLOOR) for method in ("mean", "median", "geometric")}
    for method, floor in (("independent", FLOOR), ("auto", None)):
        pooled[method] = dagg.pool(forecasts, model=dagg.learn(forecasts, truth[:cut], method, floor=floor))
    return {method: statistics.fmean(losses(each, truth[cut:]).values()) for method, each in pooled.items()}


def against_published(forecasts: Path, truth: pl.DataFrame, published: Path, gap: int) -> str:
    predictions = dagg.backtest(forecasts, truth, ["auto", "median"], gap=gap).predictions
    scored = {name: losses(each, truth) for name, each in predictions.items()}
    scored["published"] = losses(dagg.pool(published), truth)
    shared = scored["auto"].keys() & scored["published"].keys()
    scores = (f"{name} {statistics.fmean(own[each] for each in shared):.4f}" for name, own in scored.items())
    return f"  backtest with a gap of {gap} days, {len(shared):,} questions: {', '.join(scores)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gap", type=int, default=14)
    options = parser.parse_args()
    warnings.simplefilter("ignore", dagg.DaggWarning)
    skills = []
    for path in sorted(options.folder.glob("*.truth.csv")):
        name, truth = path.name.removesuffix(".truth.csv"), in_order(pl.read_csv(path, infer_schema=False))
        forecasts, published = path.with_name(f"{name}.csv"), path.with_name(f"{name}.published.csv")
        briers = held_out(forecasts, truth)
        skills.append(1 - briers["auto"] / briers["mean"])
        scores = (f"{method} {brier:.4f}" for method, brier in briers.items())
        print(name, *scores, f"skill {skills[-1]:+.1%}")
        if published.exists():
            print(against_published(forecasts, truth, published, options.gap))
    print(f"average skill of auto: {statistics.fmean(skills):.1%}")


if __name__ == "__main__":
    main()
