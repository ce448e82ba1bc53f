"""What a user would write without dagg: `baselines.py NAME FILE`. None of them checks its input."""

import sys


def imports():
    import gmpy2  # noqa: F401
    import pydantic
    import rich.table  # noqa: F401
    import typer  # noqa: F401

    class Report(pydantic.BaseModel):
        p: list[str]
        b: str


def score(path):
    import csv
    import json
    from fractions import Fraction

    import mpmath

    mpmath.mp.dps = 30
    with open(path) as file:  # noqa: PTH123
        for row in csv.DictReader(file):
            p = [Fraction(value) for name, value in row.items() if name.startswith("p_")]
            first, b = p[0] / sum(p), Fraction(row["b"])
            earned = mpmath.log(mpmath.mpf(first.numerator) / first.denominator)
            earned -= mpmath.mpf(b.numerator**2) / b.denominator**2
            print(json.dumps({"name": row.get("name"), "score": mpmath.nstr(earned, 15)}))


def pool(path):
    import pandas as pd

    forecasts = pd.read_csv(path)
    forecasts.groupby(["question", "outcome"], sort=False)["probability"].mean().to_csv(sys.stdout)


def learn(path):
    import warnings

    import numpy as np
    import pandas as pd
    from sklearn.linear_model import LogisticRegressionCV

    warnings.simplefilter("ignore")
    wide = pd.read_csv(path).pivot(index="question", columns=["forecaster", "outcome"], values="probability")
    truth = pd.read_csv(f"{path}.truth", index_col="question").loc[wide.index, "outcome"]
    print(LogisticRegressionCV().fit(np.log(wide.clip(lower=0.01)).to_numpy(), truth).C_)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
