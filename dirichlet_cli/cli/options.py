"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


STANDARD_INPUT = "- is standard input, as is no file when input is piped."

Files = Annotated[
    list[Path] | None,
    Argument(metavar="FILE", readable=False, help=f"Societies as JSON, JSON Lines or CSV. {STANDARD_INPUT}"),
]
File = Annotated[
    Path | None,
    Argument(metavar="FILE", readable=False, help=f"JSON, JSON Lines or CSV. {STANDARD_INPUT}"),
]

Prior = Annotated[
    str | None,
    Option(
        "--prior",
        metavar="PRIOR",
        help="The prior that the agents used: 1, or 2,1, or rain=2,sun=1.",
    ),
]
Scale = Annotated[
    str | None, Option("--scale", metavar="H", help="The number of agents in all. Overrides the file.")
]
Normalize = Annotated[bool, Option("--normalize", help="Divide the masses by their sum.")]
Ignore = Annotated[
    list[str] | None,
    Option("--ignore", metavar="NAME", help="Leave out this column or key. Repeat it, or use commas."),
]
ExactLabels = Annotated[
    bool, Option("--exact-labels", help="Take labels as written, even those that look alike or name a total.")
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The input's encoding, if it is not UTF-8.")
]

Exact = Annotated[bool, Option("--exact", help="Take every decimal as written, never as rounded.")]
RoundedTo = Annotated[
    int | None,
    Option("--rounded-to", metavar="N", help="Take every decimal of p and b as rounded to N places."),
]
Relaxed = Annotated[
    bool, Option("--relaxed", help="Take reports as stated beliefs, whose counts need not be whole.")
]
Cap = Annotated[
    str | None, Option("--cap", metavar="N", help="Scale any type's counts down to N observations.")
]
SkipUnreachable = Annotated[
    bool, Option("--skip-unreachable", help="Leave out unreachable types, with their share of the scale.")
]

OutputFormat = Annotated[
    Format | None,
    Option("--format", case_sensitive=False, help="By default a table, or what the extension of -o says."),
]
DataFormat = Annotated[
    Literal["json", "csv"] | None,
    Option("--format", case_sensitive=False, help="By default JSON, or what the extension of -o says."),
]
OutputFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", readable=False, help="Write to this file, whole or not at all."),
]
Timing = Annotated[bool, Option("--timing", help="Add the seconds of each phase to JSON output.")]
Plot = Annotated[
    Path | None,
    Option(
        "--plot",
        metavar="FILE",
        readable=False,
        help="Draw the result, as .png or .svg. Needs the plot extra.",
    ),
]
Rule = Annotated[
    str, Option("--rule", metavar="RULE", help="The scoring rule: two-sample, brier, log or linear.")
]
Seed = Annotated[
    int, Option("--seed", metavar="N", help="The same seed gives the same output on one version of numpy.")
]
