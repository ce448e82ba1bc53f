"""How far q would move without each type."""

from fractions import Fraction

import oracle
from helpers import dagg, recover, result_of
from hypothesis import given, strategies as st

import dirichlet_cli as api

PRIOR = [2, Fraction(1, 3), 1]
TYPES = st.tuples(st.lists(st.integers(0, 30), min_size=3, max_size=3), st.integers(1, 4))


@given(st.lists(TYPES, min_size=1, max_size=5), st.booleans())
def test_the_shift_is_that_of_pooling_the_others(types, large):
    counts, agents = map(list, zip(*types, strict=True))
    q = oracle.pooled(counts, PRIOR, agents)
    recovery = result_of(oracle.society_csv(counts, PRIOR, agents=agents), large, job=recover)
    for at, member in enumerate(recovery.types):
        without = oracle.pooled(counts, PRIOR, [*agents[:at], 0, *agents[at + 1 :]])
        shift = tuple(new - old for new, old in zip(without, q, strict=True))
        assert (member.q_shift, member.influence) == (shift, max(map(abs, shift)))


def test_it_is_unknown_where_q_is(recwarn):
    assert {member.influence for member in api.recover("examples/two-places.csv", rounded_to=2).types} == {
        None
    }


def test_the_table_shows_it():
    assert "rain -0.344" in dagg("recover", "examples/weather.json").stdout
