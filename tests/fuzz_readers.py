"""Coverage-guided fuzzing of the number grammar and the readers. It also holds the two paths to each other.

make fuzz FUZZ_SECONDS=60
.venv/bin/python tests/fuzz_readers.py .venv/crash-…   # tries a saved input again
"""

import sys
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["dirichlet_cli"]):
    from helpers import path_for, report, run, written

    import dirichlet_cli.society.screen.long_columns
    import dirichlet_cli.society.screen.screen  # noqa: F401
    from dirichlet_cli.core.errors import DaggWarning, InputError
    from dirichlet_cli.core.numbers import parse
    from dirichlet_cli.forecasts.jobs.pool import pool
    from dirichlet_cli.society.results.reports import ReportsDescription
    from dirichlet_cli.tables.source import Source


def answers(data, large):
    options = {"prior": 1, "relaxed": len(data) % 4 == 1} if len(data) % 2 else {}
    aggregates = run(data, large, block=10**6, **options).results
    societies = run(data, large, job=report, block=10**6, prior=options.get("prior"))
    pooled = None
    with suppress(InputError), path_for(large, 10**6):
        pooled = dict(pool(Source.of_bytes("in", data)))
    found = [(each.q, each.q_bounds, each.status, each.largest) for each in aggregates]
    return found, written(ReportsDescription([societies]), "json"), pooled


def one_input(data):
    with suppress(InputError):
        number = parse(data[:40].decode(errors="replace"))
        assert parse(str(number)) == number
    assert answers(data, large=False) == answers(data, large=True)


warnings.simplefilter("ignore", DaggWarning)
atheris.Setup(sys.argv, one_input)
atheris.Fuzz()
