import os
import sys

import pytest
from helpers import path_for
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.set_int_max_str_digits(0)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=[False, True], ids=["small-file", "large-file"])
def large(request):
    return request.param


@pytest.fixture
def table(large, tmp_path):
    """Saves text as a file, to be read by one tokeniser and then by the other."""

    def save(text, name="forecasts.csv"):
        path = tmp_path / name
        path.write_bytes(text.encode())
        return path

    with path_for(large, block=40):
        yield save
