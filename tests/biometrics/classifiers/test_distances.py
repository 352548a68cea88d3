import numpy as np
import pytest

from biometrics.classifiers import NearestReference

# References (2, 12) and (6, 22); pooled σ is √2 and √8.
ROWS, LABELS = [[1, 10], [3, 14], [5, 20], [7, 24]], ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    ("distance", "expected"),
    [
        ("absolute", 3 + 4),
        ("euclidean", 5),
        ("weighted-absolute", 3 / 2**0.5 + 4 / 8**0.5),
        ("weighted-euclidean", (9 / 2 + 16 / 8) ** 0.5),
        ("d1", 3 / 7 + 4 / 28),
    ],
)
def test_each_distance_gives_a_worked_example(distance, expected):
    similarity = NearestReference(distance).fit(ROWS, LABELS).similarity([[5, 16]])
    assert similarity[0, 0] == pytest.approx(-expected)


def test_with_one_scan_each_weighting_changes_nothing():
    weighted = NearestReference("weighted-absolute").fit([[1, 10], [5, 20]], ["a", "b"])
    assert weighted.similarity([[2, 12]]).tolist() == [[-3, -11]]


def test_a_pinned_coordinate_does_not_outweigh_the_others():
    rows = np.column_stack([ROWS, [0, 1e-9, 1e-6, 1e-6]])
    assert NearestReference("weighted-euclidean").fit(rows, LABELS).predict([[2, 12, 1e-6]]) == "a"
