import sys

import pytest
from hypothesis import settings

sys.set_int_max_str_digits(0)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=[False, True], ids=["small-file", "large-file"])
def large(request):
    return request.param
