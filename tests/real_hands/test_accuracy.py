"""The published error rates, as bars that no change may fall below."""

from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest

from biometrics.evaluation.metrics import equal_error_rate
from biometrics.matching import DEFAULT_THRESHOLD, MATCHERS, Fused, Geometry, Parameters, best_of
from biometrics.matching.fitting import fit, left_out_table
from biometrics.matching.samples import pair_kinds, splits
from biometrics.matching.search import SearchIndex, search_vector
from biometrics.matching.validation import cross_validate
from handweb.enrolment.verdicts import SAME_HAND
from tests.real_hands.sets import samples_of

pytestmark = pytest.mark.needs("hands")
slow = pytest.mark.slow

# The highest EER, false match rate and false non-match rate.
BARS = {
    ("flatbed", "fused"): (0.005, 0, 2 / 42),
    ("flatbed", "geometry"): (0.01, 0, 9 / 42),
    ("camera", "fused"): (0.001, 0, 0.01),
    ("camera", "geometry"): (0.015, 0, 0.25),
    ("white", "fused"): (0.005, 0, 0.02),
    ("white", "geometry"): (0.025, 0, 0.27),
}
SILHOUETTE_BARS = {"flatbed": (0.055, 0, 0.25), "camera": (0.025, 0.0001, 0.31)}


def table_of(matcher, samples):
    return matcher.pair_scores([sample.template for sample in samples])


def rates(table, samples):
    genuine, impostors = (table[kind] for kind in pair_kinds(samples))
    eer = equal_error_rate(genuine, impostors)
    matched, missed = impostors >= DEFAULT_THRESHOLD, genuine < DEFAULT_THRESHOLD
    print(
        f"{len(samples)} of {samples[0].source}: EER {eer:.2%}, false matches {matched.sum()}/"
        f"{matched.size} (highest {impostors.max():.1f}), non-matches {missed.sum()}/{missed.size}"
    )
    return eer, matched.mean(), missed.mean()


def grey(pixels):
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def half_as_bright(pixels):
    return pixels // 2


def out_of_focus(pixels):
    return cv2.GaussianBlur(pixels, (0, 0), 2.5)


def silhouette(pixels):
    red = cv2.GaussianBlur(pixels[..., 0], (0, 0), 1)
    return 255 * (red > 0.75 * cv2.threshold(red, 0, 255, cv2.THRESH_OTSU)[0]).astype(np.uint8)


@pytest.mark.parametrize("method", MATCHERS)
@pytest.mark.parametrize("name", ["flatbed", "white", pytest.param("camera", marks=slow)])
def test_the_shipped_parameters_meet_the_bars(name, method):
    samples = samples_of(name)
    found = rates(table_of(MATCHERS[method](), samples), samples)
    assert np.less_equal(found, BARS[name, method]).all(), found


@slow
def test_people_left_out_of_the_fit_meet_them_too():
    tables = cross_validate(samples_of("flatbed") + samples_of("camera"))
    for (name, method), table in tables.items():
        found = rates(table, samples_of(name))
        assert np.less_equal(found, BARS[name, method]).all(), (name, method, found)


@slow
def test_geometry_knows_the_silhouettes_of_people_left_out_of_the_fit():
    fits = [
        (Geometry(fit(kept)).pair_scores, {sample.person for sample in left_out})
        for kept, left_out in splits(samples_of("flatbed") + samples_of("camera"))
    ]
    for name, bars in SILHOUETTE_BARS.items():
        masks = [
            replace(s, template=s.template.without_scale()) for s in samples_of(name, silhouette)
        ]
        scorers = [(score, {s for s in masks if s.person in people}) for score, people in fits]
        found = rates(left_out_table(masks, scorers), masks)
        assert len(masks) >= 0.96 * len(samples_of(name))
        assert np.less_equal(found, bars).all(), (name, found)


@pytest.mark.parametrize("name", ["flatbed", "white", pytest.param("camera", marks=slow)])
def test_any_two_scans_of_a_hand_pass_as_one_hand_at_enrolment(name):
    samples = samples_of(name)
    assert table_of(Fused(), samples)[pair_kinds(samples)[0]].min() >= SAME_HAND


@slow
def test_the_shipped_parameters_are_those_of_the_current_code():
    fresh = fit(samples_of("flatbed") + samples_of("camera"))
    for matcher in MATCHERS.values():
        shipped = table_of(matcher(), samples_of("flatbed"))
        assert table_of(matcher(fresh), samples_of("flatbed")) == pytest.approx(shipped, 0.03, 1)


@pytest.mark.parametrize("method", MATCHERS)
def test_scores_overstate_no_rate_on_an_unseen_source_with_several_samples(method):
    samples = samples_of("white")
    table = table_of(MATCHERS[method](), samples)
    hands = np.array([f"{s.person} {s.template.side}" for s in samples])
    different = pair_kinds(samples)[1]
    different |= different.T
    scores = np.concatenate(
        [best_of(table[different[hands == hand][0]][:, hands == hand]) for hand in set(hands)]
    )
    for threshold in (10, 20, 30):
        assert np.mean(scores >= threshold) <= 10 ** (-threshold / 10)


def test_no_left_hand_scores_against_a_right():
    samples = samples_of("white")
    table = table_of(Fused(), samples)
    pairs = combinations(enumerate(samples), 2)
    crossed = [table[i, j] for (i, a), (j, b) in pairs if a.template.side != b.template.side]
    assert len(crossed) > 1000
    assert max(crossed) == 0


@pytest.mark.parametrize("change", [grey, half_as_bright])
def test_a_poorer_flatbed_scan_loses_at_most_one_more_pair(change):
    def matched(samples):
        matches = table_of(Fused(), samples) >= DEFAULT_THRESHOLD
        return [matches[kind].sum() for kind in pair_kinds(samples)]

    genuine, impostors = matched(samples_of("flatbed", change))
    assert genuine >= matched(samples_of("flatbed"))[0] - 1
    assert impostors == 0


def test_a_grey_scan_matches_the_same_hand_in_colour():
    colour, plain = samples_of("flatbed"), samples_of("flatbed", grey)
    table = table_of(Fused(), colour + plain)[: len(colour), len(colour) :]
    assert np.less_equal(rates(table, colour), BARS["flatbed", "fused"]).all()


def test_blur_does_not_make_strangers_alike():
    samples = samples_of("flatbed", out_of_focus)
    assert table_of(Fused(), samples)[pair_kinds(samples)[1]].max() < 30


def test_silhouettes_serve_geometry_and_never_fused():
    samples = samples_of("flatbed", silhouette)
    shapes = [sample.template.without_scale() for sample in samples]
    _, false_matches, false_non_matches = rates(Geometry().pair_scores(shapes), samples)
    assert false_matches == 0
    assert false_non_matches <= 0.25
    real = [sample.template for sample in samples_of("flatbed")]
    assert Fused().pair_scores(shapes + real)[: len(shapes)].max() < 5


@pytest.mark.parametrize("name", ["flatbed", pytest.param("camera", marks=slow)])
def test_narrowing_to_two_loses_nobody(name):
    samples, parameters = samples_of(name), Parameters.shipped()
    first = {sample.person: at for at, sample in reversed(list(enumerate(samples)))}
    index = SearchIndex(parameters)
    for at in first.values():
        index.put(at, search_vector([samples[at].template], parameters))
    assert all(first[s.person] in index.shortlist(s.template, 2) for s in samples)
