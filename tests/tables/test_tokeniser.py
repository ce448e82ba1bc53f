"""Numbers and labels in bulk agree with those read one by one."""

import itertools
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from helpers import in_bulk
from hypothesis import example, given, settings, strategies as st

from dirichlet_cli.core.numbers import parse
from dirichlet_cli.tables.tokeniser import codebook
from dirichlet_cli.tables.tokeniser.cells import Cells
from dirichlet_cli.tables.tokeniser.numbers import FRACTION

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
