from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biometrics.matching import Parameters, search
from biometrics.matching.search import SearchIndex, search_vector
from tests.biometrics.matching.hands import DPI, cut_out, drawn, hand, template_of


@cache
def vector(person, side="right"):
    return search_vector([hand(person, side=side)], Parameters.shipped())


def index_of(people):
    index = SearchIndex(Parameters.shipped())
    for person in people:
        index.put(person, vector(person))
    return index


@pytest.mark.parametrize("long_list", [3, 10_000])
def test_the_right_hand_comes_first(long_list, monkeypatch):
    monkeypatch.setattr(search, "LONG_LIST", long_list)
    monkeypatch.setattr(search, "BLOCK", 5)
    index = index_of(range(12))
    assert [index.shortlist(hand(person, 1), 1)[0] for person in range(12)] == list(range(12))


@pytest.mark.parametrize("dpi", [None, 3 * DPI])
def test_resolution_does_not_matter(dpi):
    index = index_of(range(12))
    assert index.shortlist(hand(0, 1, dpi=dpi), 5) == index.shortlist(hand(0, 1), 5)


def test_a_silhouette_is_found_by_its_shape():
    assert index_of(range(12)).shortlist(template_of(cut_out(drawn(5, 1).pixels)), 1) == [5]


def test_only_the_probes_side_and_group_are_searched():
    index = index_of(range(4))
    index.put(9, vector(0, "left"))
    assert index.shortlist(hand(0, side="left"), 10) == [9]
    assert sorted(index.shortlist(hand(0, 1), 10, among={1, 2, 9, 77})) == [1, 2]
    assert index.shortlist(hand(0, 1), 10, among=()) == []


@given(st.lists(st.tuples(st.integers(0, 20), st.none() | st.integers(0, 3)), max_size=60))
def test_the_index_follows_any_run_of_enrolments_and_erasures(changes):
    index, expected = index_of(()), {}
    for key, person in changes:
        if person is None:
            index.remove(key)
            expected.pop(key, None)
        else:
            index.put(key, vector(person))
            expected[key] = person
    found = index.shortlist(hand(0, 1), 100)
    own = {key for key, person in expected.items() if person == 0}
    assert len(index) == len(expected)
    assert sorted(found) == sorted(expected)
    assert set(found[: len(own)]) == own


def test_several_samples_make_one_vector_of_the_same_length():
    both = search_vector([hand(0), hand(0, 1)], Parameters.shipped())
    assert (both.shape, both.dtype) == (vector(0).shape, np.float32)
