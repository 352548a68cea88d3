from itertools import combinations

import numpy as np
import pytest

from biometrics.classifiers import codes


def book(code, classes, seed=0):
    return codes.code_book(code, classes, np.random.RandomState(seed))


def distance_by_counting(words):
    return min(int((a != b).sum()) for a, b in combinations(words, 2))


@pytest.mark.parametrize(
    ("bch", "distance"), [(codes.BCH_15_7, 5), (codes.BCH_31_6, 15), (codes.BCH_31_11, 11)]
)
def test_a_whole_bch_code_is_cyclic_and_has_its_designed_distance(bch, distance):
    words = bch.words(bch.capacity)
    assert codes.minimum_distance(words) == distance
    assert words[1:].sum(axis=1).min() == distance  # In a linear code, the lightest word's weight.
    assert set(map(tuple, np.roll(words, 1, axis=1))) == set(map(tuple, words))


@pytest.mark.parametrize(
    ("code", "outputs", "distance"),
    [("one-per-class", 50, 2), ("binary", 6, 1), ("bch-15-7", 14, 5), ("bch-31-6", 31, 15)],
)
def test_fifty_classes_get_the_papers_outputs_and_distances(code, outputs, distance):
    words = book(code, 50)
    assert words.shape == (50, outputs)
    assert distance_by_counting(words) == distance


def test_the_random_code_is_the_best_of_its_draws():
    random = np.random.RandomState(3)
    draws = [distance_by_counting(random.randint(2, size=(12, 50))) for _ in range(200)]
    assert distance_by_counting(book("random", 12, seed=3)) == max(draws) > min(draws)


@pytest.mark.parametrize(
    ("code", "classes", "distance"),
    [("bch-15-7", 128, 5), ("bch-15-7", 129, 11), ("bch-31-6", 64, 15), ("bch-31-6", 65, 11)],
)
def test_a_code_that_runs_out_of_words_gives_way_to_bch_31_11(code, classes, distance):
    assert distance_by_counting(book(code, classes)) == distance


def test_more_classes_than_any_bch_code_has_words_are_refused():
    with pytest.raises(ValueError, match="at most 2,048"):
        book("bch-15-7", 2049)


@pytest.mark.parametrize("code", codes.CODES)
@pytest.mark.parametrize("classes", [2, 3, 4, 17])
def test_words_are_distinct_and_no_column_is_constant(code, classes):
    words = book(code, classes)
    assert len(np.unique(words, axis=0)) == classes
    assert (words.min(axis=0) == -1).all()
    assert (words.max(axis=0) == 1).all()


@pytest.mark.parametrize(
    ("decoding", "expected"), [("mse", [0.59, 0.39]), ("mad", [0.5, 0.4]), ("hamming", [1, 0.5])]
)
def test_decodings_give_one_minus_the_mean_distance(decoding, expected):
    outputs, words = np.array([[0.9, -0.1]]), np.array([[1.0, -1.0], [1.0, 1.0]])
    assert codes.decode(outputs, words, decoding)[0] == pytest.approx(expected)
