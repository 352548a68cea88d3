import numpy as np
import pytest
from scipy import stats

from biometrics.matching import best_of, false_match_rate
from biometrics.matching.calibration import LEVELS, Calibration, Impostors
from biometrics.matching.fusion import PARTS, Fusion


def independent(raw):
    return Impostors(raw, np.arange(len(raw)))


@pytest.mark.parametrize("strangers", [stats.norm, stats.gumbel_r, stats.logistic])
@pytest.mark.parametrize("score", [10, 20, 30, 40])
def test_fits_bound_the_true_false_match_rate(strangers, score):
    fits = [
        Calibration.fit([independent(strangers.rvs(size=5000, random_state=n))]) for n in range(50)
    ]
    true = strangers.sf([np.interp(score, LEVELS, fit.thresholds) for fit in fits])
    # Far out, a tail that is exactly exponential leaves the extrapolation no room to spare.
    is_tight = score > fits[0].measured_up_to + 10 and strangers is not stats.norm
    assert np.mean(true <= false_match_rate(score)) >= (0.6 if is_tight else 0.88)
    assert score > 20 or np.median(true) > false_match_rate(score) / 2


def test_the_bound_holds_against_several_samples():
    singles = -10 * np.log10(np.random.default_rng(0).random((200_000, 4)))
    assert np.mean(best_of(singles) >= 20) == pytest.approx(0.01, rel=0.1)


def test_repeated_scans_of_few_people_vouch_for_no_more():
    raw = np.random.default_rng(0).normal(size=500)
    repeated = Calibration.fit([Impostors(raw.repeat(40), np.arange(500).repeat(40))])
    assert repeated.measured_up_to <= Calibration.fit([independent(raw)]).measured_up_to + 1 < 20


def test_the_worst_condition_decides():
    random = np.random.default_rng(0)
    usual, worse = random.normal(size=20_000), random.normal(2, size=500)
    calibration = Calibration.fit([independent(usual), independent(worse)])
    assert np.mean(calibration.score(random.normal(2, size=100_000)) >= 20) <= 0.01


def test_scores_are_finite_and_never_fall():
    calibration = Calibration.fit([independent(np.random.default_rng(0).normal(size=1000).round())])
    scores = calibration.score(np.array([-np.inf, *np.linspace(-10, 1000, 5000)]))
    assert scores[0] == 0
    assert np.isfinite(scores).all()
    assert (np.diff(scores) >= 0).all()


def test_a_small_site_can_raise_the_threshold_and_never_lower_it():
    random = np.random.default_rng(0)
    shipped = Calibration.fit([independent(random.normal(size=20_000))])
    at_forty = np.array([5.0])
    lower, higher = (shipped.refit([independent(random.normal(m, size=300))]) for m in (-2, 2))
    assert lower.score(at_forty) == pytest.approx(shipped.score(at_forty), abs=0.01)
    assert higher.score(at_forty) < shipped.score(at_forty) - 10


def test_too_few_pairs_are_refused():
    with pytest.raises(ValueError, match="too few pairs"):
        Calibration.fit([independent(np.arange(20.0))])


def test_fusion_gives_no_weight_to_a_part_that_tells_nothing():
    random = np.random.default_rng(0)
    lift = np.array([3, 3, 3, 3, 3, 0])[:, None]
    fusion = Fusion.fit(random.normal(size=(6, 500)) + lift, random.normal(size=(6, 5000)))
    assert fusion.weights[-1] < 0.1 < 0.35 < fusion.weights[:-1].min()


def test_hiding_a_part_makes_strangers_score_no_higher():
    strangers = np.random.default_rng(0).normal(size=(len(PARTS), 100_000))
    fusion = Fusion.fit(strangers[:, :500] + 5, strangers)
    whole = fusion.evidence(strangers, np.ones((len(PARTS), 1))).sum(axis=0)
    for hidden in np.eye(len(PARTS)):
        partial = fusion.evidence(strangers, 1 - hidden[:, None]).sum(axis=0)
        assert np.quantile(partial, 0.99) == pytest.approx(np.quantile(whole, 0.99), abs=0.1)
