import numpy as np
import pytest

from biometrics.classifiers import PointVotes


def on_a_line(*distances):
    """A row whose points lie these distances from the probe's, which are all at the origin."""
    return [coordinate for distance in distances for coordinate in (distance, 0)]


# At the three positions the four nearest are, in order: a a b b; b a a b; c b b b.
STORED = [
    ("a", on_a_line(1, 2, 9)),
    ("a", on_a_line(2, 3, 9)),
    ("b", on_a_line(3, 1, 2)),
    ("b", on_a_line(4, 5, 3)),
    ("b", on_a_line(9, 9, 4)),
    ("c", on_a_line(9, 9, 1)),
]


@pytest.mark.parametrize(
    ("rule", "votes"), [("global", [4, 7, 1]), ("ranked", [12, 14, 4]), ("majority", [2, 1, 0])]
)
def test_each_rule_counts_a_worked_example(rule, votes):
    labels, rows = zip(*STORED, strict=True)
    shares = PointVotes(rule).fit(rows, labels).vote_shares([on_a_line(0, 0, 0)])
    assert shares[0] == pytest.approx(np.array(votes) / sum(votes))


@pytest.mark.parametrize("rule", ["global", "majority"])
@pytest.mark.parametrize("labels", ["aabb", "bbaa"])
def test_a_tie_goes_to_the_smaller_summed_distance(rule, labels):
    rows = [on_a_line(1), on_a_line(8), on_a_line(2), on_a_line(3)]
    assert PointVotes(rule).fit(rows, list(labels)).predict([on_a_line(0)]) == [labels[2]]


def test_the_index_finds_what_brute_force_finds_even_far_from_all_points():
    random = np.random.default_rng(0)
    stored, labels = random.normal(size=(200, 48, 2)), np.arange(200) // 4
    probes = random.normal(size=(6, 48, 2)) * np.array([1, 1, 1, 10, 1e3, 1e6])[:, None, None]
    knn = PointVotes().fit(stored.reshape(200, 96), labels)
    for probe, shares in zip(probes, knn.vote_shares(probes.reshape(6, 96)), strict=True):
        nearest = np.linalg.norm(stored - probe, axis=2).argsort(axis=0)[:4]
        assert shares * 192 == pytest.approx(np.bincount(labels[nearest].ravel(), minlength=50))


def test_with_one_person_enrolled_any_stranger_gets_every_vote():
    knn = PointVotes().fit([on_a_line(1), on_a_line(2)], ["a", "a"])
    assert knn.vote_shares([on_a_line(1000)]).tolist() == [[1]]
