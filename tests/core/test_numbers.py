from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given, strategies as st

from dirichlet_cli.core.errors import InputError
from dirichlet_cli.core.numbers import brief, digit_count, exact, parse


@pytest.mark.parametrize(
    ("text", "value", "places"),
    [
        ("3", 3, 0),
        ("+1/3", Fraction(1, 3), None),
        ("-4 / 6", Fraction(-2, 3), None),
        (" 0.250 ", Fraction(1, 4), 3),
        (".5", Fraction(1, 2), 1),
        ("2.5e-3", Fraction(1, 400), 4),
        ("1E+3", 1000, 0),
        ("12.5 %", Fraction(1, 8), 3),
        ("007", 7, 0),
        pytest.param("0." + "0" * 5000 + "1", Fraction(1, 10**5001), 5001, id="long"),
    ],
)
def test_numbers_are_read_exactly_and_written_back(text, value, places):
    for number in (parse(text), parse(str(parse(text)))):
        assert (number.value, number.places) == (value, places)


@pytest.mark.parametrize(
    "text",
    [
        "",
        ".",
        "1_0/3",
        "1/-3",
        "1/0",
        "0x10",
        "nan",
        "inf",
        "1e",
        "1/2/",
        "1.5/2",
        "١",
        "1 000",
        "--1",
        "1/2%",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        parse(text)


@pytest.mark.parametrize(
    "text", ["03-Jan", "Jan-55", "1/3/2027", "2027-01-03", "03. Mär", "2027-01-03 00:00:00"]
)
def test_a_date_is_named(text):
    with pytest.raises(InputError, match="spreadsheet"):
        parse(text)


@pytest.mark.parametrize("text", ["1e-10001", "1e" + "9" * 50, "1" * 1_000_001], ids=len)
def test_limits_are_named(text):
    with pytest.raises(InputError, match="limit"):
        parse(text)


def test_a_float_is_refused_where_it_is_not_what_it_prints():
    assert exact(0.5) == Fraction(1, 2)
    for inexact in (0.1, np.float32(0.1), True):
        with pytest.raises(InputError):
            exact(inexact)


@given(st.integers(0, 10**30) | st.integers(1, 60).map(lambda power: 10**power - 1))
def test_digits_are_counted(integer):
    assert digit_count(integer) == len(str(integer))


def test_a_long_number_is_abbreviated_with_its_length():
    assert brief(mpq(10**500, 3 * 10**500 + 1)) == "≈0.333333 (501/501 digits)"
