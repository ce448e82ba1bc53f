"""Coverage-guided fuzzing of the number grammar and the readers. It also holds the two paths to each other.

pip install atheris
python tests/fuzz_readers.py CORPUS_FOLDER examples -max_total_time=600 -timeout=20
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["dirichlet_cli"]):
    from helpers import run

    import dirichlet_cli.files.bulk.csv_columns
    import dirichlet_cli.files.bulk.json_columns
    import dirichlet_cli.pipeline.bulk  # noqa: F401
    from dirichlet_cli.errors import InputError
    from dirichlet_cli.pipeline.report import report
    from dirichlet_cli.rational import parse


def answers(data, large):
    options = {"prior": 1} if len(data) % 2 else {}
    aggregates = run(data, large, block=10**6, **options).results
    societies = run(data, large, job=report, block=10**6, **options).results
    return [(each.q, each.q_bounds, each.status, each.largest) for each in aggregates], [
        list(each.types) for each in societies
    ]


def one_input(data):
    with suppress(InputError):
        number = parse(data[:40].decode(errors="replace"))
        assert parse(str(number)) == number
    assert answers(data, large=False) == answers(data, large=True)


atheris.Setup(sys.argv, one_input)
atheris.Fuzz()
