"""The expected values are bob.measure 6.1.1's, on the very same scores."""

from statistics import NormalDist

import numpy as np
import pytest

from biometrics.evaluation import metrics


def scores(seed, genuine, impostor, gap, places):
    random = np.random.RandomState(seed)  # Unlike Generator's, its stream never changes.
    return random.normal(gap, 1, genuine).round(places), random.normal(0, 1, impostor).round(places)


FEW, MANY = scores(0, 40, 700, 3, 6), scores(1, 500, 20000, 2, 6)
TIED, APART = scores(2, 200, 3000, 1.5, 1), scores(3, 30, 30, 8, 6)


@pytest.mark.parametrize(
    ("pair", "eer", "dcf"),
    [
        (FEW, 0.05, 0.018785714),
        (MANY, 0.14425, 0.06779),
        (TIED, 0.219666667, 0.0864),
        (APART, 0, 0),
    ],
)
def test_eer_and_minimum_dcf_agree_with_bob(pair, eer, dcf):
    assert metrics.equal_error_rate(*pair) == pytest.approx(eer)
    assert metrics.minimum_dcf(*pair, metrics.Costs(genuine_prior=0.1)) == pytest.approx(dcf)
    assert metrics.minimum_dcf(*pair, metrics.Costs(1.8, 0.2)) == pytest.approx(dcf)


def test_a_score_on_the_threshold_matches_as_it_does_in_bob():
    _, fmr, fnmr = metrics.error_rates(*TIED, [0.5, 1, 2])
    assert fmr == pytest.approx([0.317666667, 0.161333333, 0.025])
    assert fnmr == pytest.approx([0.165, 0.285, 0.655])


@pytest.mark.parametrize(
    "deviates",
    [(0.440742, -2.512144), (-1.000849, -1.089349), (-2.326348, 0.237847), (-3.6153, 1.911036)],
)
def test_the_det_curve_passes_through_bobs_points(deviates):
    _, fmr, fnmr = metrics.det_curve(*MANY)
    across, up = map(NormalDist().cdf, deviates)
    assert np.hypot(fmr - across, fnmr - up).min() < 1e-6


def test_the_cmc_agrees_with_bob():
    random = np.random.RandomState(9)
    table, mates = random.normal(size=(200, 8)), random.randint(8, size=200)
    table[np.arange(200), mates] += 1.5
    found = metrics.cmc(metrics.ranks(table, mates), 8)
    assert found == pytest.approx([0.545, 0.73, 0.83, 0.89, 0.94, 0.965, 0.99, 1])


def test_a_matcher_that_scores_everyone_alike_ranks_last():
    assert metrics.ranks(np.ones((2, 5)), [0, 4]).tolist() == [5, 5]


def test_a_threshold_for_a_rate_admits_no_more_than_that_rate():
    threshold = metrics.threshold_for_fmr(TIED[1], 0.01)
    assert 0 < np.mean(TIED[1] >= threshold) <= 0.01 < np.mean(TIED[1] >= threshold - 0.05)
