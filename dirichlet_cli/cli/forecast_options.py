"""Arguments and options that the commands on forecasts share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dirichlet_cli.cli.options import STANDARD_INPUT

Forecasts = Annotated[
    Path | None,
    Argument(
        metavar="FORECASTS",
        readable=False,
        help=f"A CSV, Parquet or Arrow table, or a hubverse folder. {STANDARD_INPUT}",
    ),
]
Truth = Annotated[
    Path | None,
    Option(
        "--truth",
        metavar="FILE",
        readable=False,
        help="The columns question, outcome and, if known, date. A hub needs none.",
    ),
]
Percent = Annotated[bool, Option("--percent", help="Read 25 as 25%.")]
Where = Annotated[
    list[str] | None,
    Option(
        "--where", metavar="COLUMN=VALUE", help="Keep only such rows. Repeat it for more values or columns."
    ),
]

Floor = Annotated[
    str | None,
    Option("--floor", metavar="P", help="Raise probabilities to this under a logarithm; by default 0.001."),
]
Trim = Annotated[
    str | None, Option("--trim", metavar="SHARE", help="What trimmed drops at each end; by default 0.1.")
]
BaseRate = Annotated[
    str | None,
    Option("--base-rate", metavar="RATES", help="For bayes: rain=0.3,sun=0.7, or the chance of yes."),
]
Epsilon = Annotated[
    str | None,
    Option("--epsilon", metavar="E", help="The excess loss that strong aims for; by default 0.01."),
]
Gamma = Annotated[
    str | None,
    Option("--gamma", metavar="G", help="For weak: likelihood ratios lie within 1 + G; by default 0.1."),
]

Signals = Annotated[
    int | None, Option("--signals", metavar="M", help="How many signals a forecaster may get.")
]
Missing = Annotated[
    str | None, Option("--missing", metavar="SHARE", help="The chance that a forecaster skips a question.")
]
