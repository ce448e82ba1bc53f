"""Writes one of the suite's inputs: `inputs.py NAME FOLDER SEED`. Sizes are part of the name."""

import random
import sys
from pathlib import Path

import numpy as np
import polars as pl
from gmpy2 import mpq, mpz
from race import SHAPES, header, multi_limb

Array = np.ndarray


def fractions(tops: Array, bottoms: Array) -> pl.Series:
    common = np.gcd(tops, bottoms)
    return pl.Series(tops // common).cast(str) + "/" + pl.Series(bottoms // common).cast(str)


def society(form: str, types: int, outcomes: int, rng: np.random.Generator) -> pl.DataFrame:
    counts = rng.multinomial(
        rng.integers(0, 100 if form == "six-places" else 1000, types), rng.dirichlet([3] * outcomes)
    )
    unit = 2 if form == "half-prior" else 1
    alpha, weight, names = unit * counts + 1, rng.integers(1, 100, types), header(outcomes)
    total = alpha.sum(axis=1)
    table = pl.DataFrame({"mass": fractions(weight, np.full(types, weight.sum()))})
    if form.endswith("counts"):
        return table.with_columns(pl.Series(f"c_{i + 1}", column) for i, column in enumerate(counts.T))
    terms = [
        *((column, total) for column in alpha.T),
        ((alpha**2).sum(axis=1) + unit * total, total * (total + unit)),
    ]
    if form == "stated":
        p = rng.multinomial(100 - outcomes, rng.dirichlet([30] * outcomes, types)) + 1
        columns = [*(p.T / 100), ((p**2).sum(axis=1) // 100 + rng.integers(1, 4, types)) / 100]
    elif form.endswith("sizes"):
        p = rng.multinomial(1000, rng.dirichlet([3] * outcomes, types))
        columns, names[-1] = [*(p.T / 1000), rng.integers(1, 200, types)], "n"
    elif form == "six-places":
        columns = [(top / bottom).round(6) for top, bottom in terms]
    elif form == "bare-decimals":
        columns = [top / bottom for top, bottom in terms]
    else:
        columns = [fractions(*pair) for pair in terms]
    return table.with_columns(pl.Series(name, cells) for name, cells in zip(names[1:], columns, strict=True))


def with_big_rows(table: pl.DataFrame, rng: random.Random) -> pl.DataFrame:
    rows, cells = np.arange(0, len(table), 100), []
    for _ in rows:
        alpha = [mpz(1 + rng.randrange(10**30)) for _ in table.columns[2:]]
        total = sum(alpha)
        b = mpq(sum(a * a for a in alpha) + total, total * (total + 1))
        cells.append([*(str(mpq(a, total)) for a in alpha), str(b)])
    columns = zip(table.get_columns()[1:], zip(*cells, strict=True), strict=True)
    return table.with_columns(column.clone().scatter(rows, list(own)) for column, own in columns)


def as_long(table: pl.DataFrame, value: str, by_type: bool) -> pl.DataFrame:
    shared = [name for name in ("name", "b", "n") if name in table.columns]
    rows = table.drop("mass").with_row_index()
    rows = rows.unpivot(index=["index", *shared], variable_name="outcome", value_name=value)
    return (rows.sort("index", maintain_order=True) if by_type else rows).drop("index")


def write_society(path: Path, form: str, types: int, outcomes: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    table = society(form, types, outcomes, rng)
    is_long = form.startswith(("long", "melted"))
    if is_long or form in ("names", "quoted", "named-counts"):
        table.insert_column(0, ("agent " + pl.Series(rng.permutation(types)).cast(str)).alias("name"))
    if form in ("bare-decimals", "lines"):
        table = table.select("mass", pl.concat_list(table.columns[1:-1]).alias("p"), "b")
        parts = table.drop("mass").iter_slices(50) if form == "lines" else [table]
        path.write_text("".join(f'{{"types":{part.write_json()}}}\n' for part in parts))
        return
    if is_long:
        table = as_long(table, "count" if form == "long-counts" else "p", by_type=form.startswith("long"))
    table = with_big_rows(table, random.Random(seed)) if form == "some-big" else table
    table.write_csv(
        path,
        separator=";" if form == "semicolons" else ",",
        line_terminator="\r\n" if form == "semicolons" else "\n",
        quote_style="always" if form == "quoted" else "necessary",
        float_scientific=False if form == "six-places" else None,
    )


def write_history(path: Path, form: str, questions: int, forecasters: int, seed: int) -> None:
    """Forecasters who share some of their noise. In a sparse history each answers 10 questions."""
    rng = np.random.default_rng(seed)
    question, who = np.divmod(
        np.arange(questions * forecasters if form == "history" else 10 * forecasters), forecasters
    )
    if form == "sparse":
        question = (rng.integers(questions, size=forecasters)[who] + 37 * question) % questions
    logits = rng.normal(size=(questions, 3))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    noise = rng.normal(size=(len(who), 3)) * rng.uniform(0.3, 1.5, forecasters)[who, None]
    odds = np.exp((0.7 * logits + rng.normal(0, 0.3, logits.shape))[question] + noise)
    outcomes = pl.Series(["home", "draw", "away"])
    pl.DataFrame(
        {
            "question": "q" + pl.Series(question.repeat(3)).cast(str),
            "forecaster": "f" + pl.Series(who.repeat(3)).cast(str),
            "outcome": outcomes.gather(np.tile(range(3), len(who))),
            "probability": (odds / odds.sum(axis=1, keepdims=True)).ravel().round(6),
        }
    ).write_csv(path)
    names = "q" + pl.Series(range(questions)).cast(str)
    pl.DataFrame({"question": names, "outcome": outcomes.gather(truth)}).write_csv(f"{path}.truth")


def write(name: str, folder: Path, seed: int) -> None:
    form, *sizes = name.split("_")
    numbers, path = list(map(int, sizes)), folder / name
    if not numbers:
        baseline, own = SHAPES[form].write(folder, seed)
        path.hardlink_to(own)
        baseline.rename(f"{path}.baseline")
        own.unlink(missing_ok=True)
    elif form == "digits":
        multi_limb(numbers[0], 8, 10 ** numbers[1], unlike_masses=False)(folder, seed)[0].rename(path)
    elif form in ("history", "sparse"):
        write_history(path, form, *numbers, seed)
    elif form == "files":
        path.mkdir()
        for number in range(numbers[0]):
            write_society(path / f"{number}.csv", "plain", 4, 3, seed + number)
    else:
        write_society(path, form, *numbers, seed)


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
