from dataclasses import replace

import cv2
import numpy as np
import pytest

import biometrics
from biometrics.extraction import extract
from biometrics.matching import (
    DEFAULT_THRESHOLD,
    MATCHERS,
    Fused,
    Geometry,
    Template,
    crease_picture,
    identification_threshold,
    was_not_lifted,
)
from biometrics.matching import matcher as batching
from biometrics.scan import Scan
from tests.biometrics.matching.hands import DPI, cut_out, drawn, hand, template_of


@pytest.fixture(params=MATCHERS)
def matcher(request):
    return MATCHERS[request.param]()


def test_a_hand_matches_itself_and_nobody_else(matcher):
    gallery = [[hand(person)] for person in range(8)]
    matches = [matcher.scores(hand(person, 1), gallery) >= DEFAULT_THRESHOLD for person in range(8)]
    assert np.array_equal(matches, np.eye(8, dtype=bool))


def test_a_mirror_image_is_the_other_hand_and_scores_nothing(matcher):
    mirrored = template_of(drawn(0).pixels[:, ::-1].copy())
    assert matcher.score(mirrored, [hand(0)]) == 0
    assert matcher.pair_scores([mirrored, hand(0)])[0, 1] == 0
    assert matcher.explain(mirrored, [hand(0)]).parts == []
    assert matcher.score(mirrored, [hand(0), template_of(drawn(0, 1).pixels[:, ::-1].copy())]) > 40


@pytest.mark.parametrize("batch", [3, 512])
def test_a_score_is_the_same_in_either_direction_and_in_any_company(matcher, batch, monkeypatch):
    monkeypatch.setattr(batching, "PAIRS_BATCH", batch)
    monkeypatch.setattr(batching, "PROBE_BATCH", batch)
    hands = [hand(0, side="left"), *(hand(person, n) for person in range(4) for n in range(2))]
    alone = np.array([[matcher.score(a, [b]) for b in hands] for a in hands])
    assert alone == pytest.approx(alone.T, abs=0.01)
    assert matcher.pair_scores(hands) == pytest.approx(alone, abs=0.01)
    assert matcher.scores(hands[1], [[h] for h in hands]) == pytest.approx(alone[1], abs=0.01)


def test_four_samples_are_four_chances_of_a_false_match(matcher):
    explained = matcher.explain(hand(0, 1), [hand(1), hand(2), hand(0), hand(3)])
    assert explained.best_sample == 2
    assert explained.score == pytest.approx(matcher.score(hand(0, 1), [hand(0)]) - 6.02, abs=0.01)


def test_nobody_to_compare_with_gives_no_score(matcher):
    assert matcher.score(hand(0), []) == 0
    assert matcher.scores(hand(0), []).shape == (0,)
    assert matcher.pair_scores([]).shape == (0, 0)


@pytest.mark.parametrize("dpi", [None, DPI * 1.2, DPI * 4])
def test_a_wrong_or_missing_resolution_changes_no_decision(matcher, dpi):
    own, other = matcher.scores(hand(0, 1, dpi=dpi), [[hand(0)], [hand(1)]])
    assert own >= DEFAULT_THRESHOLD > other


def test_size_counts_only_where_both_scales_are_known():
    unknown = Geometry().score(hand(0, 1, dpi=None), [hand(0, dpi=None)])
    assert Geometry().score(hand(0, 1, dpi=None), [hand(0)]) == pytest.approx(unknown, abs=0.01)
    assert Geometry().score(hand(0, 1), [hand(0)]) > unknown + 1


def test_templates_of_two_extractor_versions_are_never_compared(matcher):
    with pytest.raises(ValueError, match="another extractor version"):
        matcher.score(hand(0), [replace(hand(0), version=0)])


@pytest.mark.parametrize(("grain", "edge"), [(0, 0), (0, 1.5), (3, 1), (8, 1)])
def test_a_cut_out_matches_neither_its_hand_nor_itself(grain, edge):
    paper = template_of(cut_out(drawn(0).pixels, grain, edge))
    assert Geometry().score(paper, [hand(0)]) >= DEFAULT_THRESHOLD
    assert Fused().scores(paper, [[hand(0)], [paper]]).max() < 5


@pytest.mark.parametrize("identity", range(4))
def test_the_blocks_of_a_jpeg_are_not_taken_for_creases(identity):
    tinted = cut_out(drawn(identity).pixels, edge=1)[..., None] * [0.65, 0.75, 1]
    tinted += np.random.default_rng(0).normal(0, 1, tinted.shape)
    jpeg = cv2.imencode(".jpg", tinted.round().astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    paper = Template.read(jpeg.tobytes())
    assert Fused().score(paper, [paper]) < 5


def test_the_right_outline_with_a_strangers_creases_does_not_match():
    forged = replace(hand(0), creases=hand(1).creases)
    assert Fused().score(forged, [hand(0)]) < DEFAULT_THRESHOLD


def test_a_plaster_costs_the_evidence_of_its_own_finger_only():
    pixels = drawn(0, 1).pixels.copy()
    found = extract(Scan(pixels))
    ends = (
        points[2].round().astype(int) for points in (found.landmarks.tips, found.landmarks.bases)
    )
    band, skin = np.zeros((2, *pixels.shape[:2]), np.uint8)
    cv2.line(band, *ends, (1,), round(found.landmarks.finger_widths[2] * 1.2))
    cv2.fillPoly(skin, [found.contour.round().astype(np.int32)], (1,))
    pixels[(band & skin) > 0] = np.median(pixels[skin > 0], axis=0)

    explained = Fused().explain(template_of(pixels), [hand(0)])
    parts = {part.name: part for part in explained.parts}
    assert explained.score >= DEFAULT_THRESHOLD
    assert parts.pop("middle").quality < 0.3
    assert all(part.evidence > 0 and part.quality > 0.5 for part in parts.values())


def test_a_strangers_creases_are_shown_as_speaking_against():
    assert all(part.evidence < 0 for part in Fused().explain(hand(1), [hand(0)]).parts[1:])


def test_a_template_is_small_and_survives_storage(matcher):
    stored = hand(0).to_bytes()
    again = Template.from_bytes(stored)
    assert len(stored) <= 16_000
    assert again.to_bytes() == stored
    assert np.array_equal(again.creases.fingers, hand(0).creases.fingers)
    assert matcher.score(hand(0, 1), [again]) == matcher.score(hand(0, 1), [hand(0)])


@pytest.mark.parametrize("length", [0, 3, 600, -1])
def test_a_cut_template_is_refused(length):
    with pytest.raises(ValueError, match="not a template"):
        Template.from_bytes(hand(0).to_bytes()[:length])


def test_the_threshold_rises_with_the_gallery():
    sizes = [0, 1, 100, 1000, 100_000]
    assert list(map(identification_threshold, sizes)) == pytest.approx([40, 40, 40, 50, 70])


def test_a_hand_that_stayed_down_is_noticed():
    first, second = (extract(Scan(drawn(0, n).pixels)) for n in range(2))
    assert was_not_lifted(first.points, first.points + 0.5, first.size)
    assert not was_not_lifted(first.points, second.points, first.size)


def test_creases_worked_back_from_a_template_resemble_those_of_its_scan():
    rebuilt, cropped, other = (
        cv2.imdecode(np.frombuffer(crease_picture(hand(0), scan), np.uint8), 0).clip(150, 220)
        for scan in (None, Scan(drawn(0).pixels), Scan(drawn(1).pixels))
    )
    own, strangers = (np.corrcoef(rebuilt.ravel(), p.ravel())[0, 1] for p in (cropped, other))
    assert own > strangers + 0.1


def test_the_library_works_from_its_top_level():
    probe, enrolled = (biometrics.Template.read(drawn(0, n).png()) for n in range(2))
    assert biometrics.Fused().score(probe, [enrolled]) >= biometrics.DEFAULT_THRESHOLD
    assert all(hasattr(biometrics, name) for name in biometrics.__all__)
    with pytest.raises(biometrics.Unusable):
        biometrics.Template.read(b"no image")
