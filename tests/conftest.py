import os
import sys

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.set_int_max_str_digits(0)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=[False, True], ids=["small-file", "large-file"])
def large(request):
    return request.param


@pytest.fixture(params=[10**7, 0], ids=["small-file", "large-file"])
def table(request, tmp_path, monkeypatch):
    """Saves text as a file, to be read by one tokeniser and then by the other."""
    monkeypatch.setattr("dirichlet_cli.files.source.LARGE", request.param)
    monkeypatch.setattr("dirichlet_cli.files.table.BLOCK", 40)

    def save(text, name="forecasts.csv"):
        path = tmp_path / name
        path.write_bytes(text.encode())
        return path

    return save
