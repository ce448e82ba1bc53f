import itertools
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dirichlet_cli.errors import InputError
from dirichlet_cli.files.bulk import codebook
from dirichlet_cli.files.bulk.cells import Cells
from dirichlet_cli.files.bulk.numbers import FRACTION, read_numbers
from dirichlet_cli.rational import brief, digit_count, exact, parse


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


def in_bulk(texts):
    return read_numbers(Cells.of(texts, bytes.decode), decimal_comma=False)


NEAR_NUMBERS = st.text("0123456789/.eE-+% é", max_size=12) | st.from_regex(
    r"0{0,26}[0-9]{0,22}([./]0{0,9}[0-9]{0,22})?([eE][+-]?[0-9]{1,4}|%)?", fullmatch=True
)


@settings(max_examples=400)
@given(st.lists(NEAR_NUMBERS, min_size=1, max_size=8))
@example([str(2**64 + 1), f"1/{2**64 + 3}", "0" * 24 + "123", "1." + "0" * 19 + "5", "1.e5", "1e-1000"])
def test_the_bulk_grammar_agrees_wherever_it_reads(texts):
    read = in_bulk(texts)
    for text, top, bottom, places, readable in zip(
        texts, read.top, read.bottom, read.places, read.readable, strict=True
    ):
        if readable:
            number = parse(text)
            assert (number.numerator, number.denominator) == (
                int(top),
                int(bottom) * 10 ** max(int(places), 0),
            )
            assert number.places == (None if places == FRACTION else places)


def test_the_bulk_grammar_reads_the_common_forms():
    texts = ["7", "2/7", "0.25", ".5", "25%", "1.5e-07", "0.00012345678901234567", "9.999999999999999999e-01"]
    assert in_bulk(texts).readable.all()


def test_floats_in_bulk_are_the_nearest_doubles():
    rng = random.Random(0)
    texts = [f"{rng.random() ** 3:.{rng.randrange(1, 20)}g}" for _ in range(20_000)]
    texts += [f"{rng.getrandbits(63)}/{rng.getrandbits(52) + 1}" for _ in range(2000)]
    numbers = in_bulk(texts)
    values, is_right = numbers.nearest_floats()
    right = np.flatnonzero(is_right & numbers.readable)
    assert len(right) > 0.9 * len(texts)
    assert values[right].tolist() == [float(Fraction(texts[index])) for index in right]


@pytest.mark.parametrize("slot_bits", [1, 4, 18])
def test_a_codebook_never_confuses_two_cells(slot_bits, monkeypatch):
    monkeypatch.setattr(codebook, "_SLOT_BITS", slot_bits)
    rng, numbers = random.Random(slot_bits), defaultdict(itertools.count().__next__)
    book = codebook.Codebook(numbers.__getitem__)
    for longest in (3, 20, 9, 200, 8, 17) * 3:
        texts = [
            "ab\0" * (size // 3) + rng.choice(["", "\0", "é", "\\"])
            for size in rng.choices(range(longest), k=300)
        ]
        assert book.numbers(Cells.of(texts, bytes.decode)).tolist() == [numbers[text] for text in texts]
