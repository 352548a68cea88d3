from dataclasses import replace

import pytest

from biometrics.extraction import extract
from biometrics.reading import read_scan
from frontend.recognition.overlay import lay_over
from frontend.templatetags.ui import odds
from tests.site import DPI, hand_image


def outline(identity, placement, dpi=DPI, **overrides):
    scan = read_scan(hand_image(identity, placement, **overrides))
    return extract(replace(scan, dpi=dpi)).as_json()


@pytest.mark.parametrize("side", ["left", "right"])
def test_turning_and_spreading_a_hand_is_not_marked_but_another_hand_is(side):
    enrolled = outline(1, 0, side=side, rotation=0, spread=0.9)
    own = lay_over(outline(1, 1, side=side, rotation=140, spread=1.1), enrolled)
    other = lay_over(outline(2, 1, side=side), enrolled)
    assert other.gaps.count("M") > max(4 * own.gaps.count("M"), 30)
    assert all(abs(finger.length) < 3 for finger in own.fingers[1:])


def test_size_shows_only_where_both_scales_are_known():
    enrolled = outline(1, 0)
    assert lay_over(outline(1, 0, dpi=80), enrolled).fingers[2].length == pytest.approx(25, abs=0.1)
    unscaled = lay_over(outline(1, 0, dpi=None), enrolled)
    assert (unscaled.true_size, unscaled.gaps) == (False, "")


def test_a_score_is_put_as_odds():
    expected = ["1 in 100", "1 in 10,000", "1 in 32,000", "1 in a billion"]
    assert [odds(score) for score in (20, 40, 45, 4000)] == expected
