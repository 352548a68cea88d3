import csv
from collections import Counter
from functools import cache

import cv2
import numpy as np
import pytest

from biometrics.extraction import extract
from biometrics.problems import Problem, Unusable
from biometrics.reading import read_scan
from biometrics.scan import Scan
from tests.needs import HANDS

pytestmark = pytest.mark.needs("hands")
slow = pytest.mark.slow


def outcome(scan):
    try:
        return extract(scan)
    except Unusable as refusal:
        return refusal.problem


def outcomes(name):
    with (HANDS / name / "labels.csv").open() as file:
        return [
            (row, outcome(read_scan(HANDS / name / row["file"]))) for row in csv.DictReader(file)
        ]


@cache
def flatbed():
    scans = (read_scan(path) for path in sorted((HANDS / "flatbed").glob("*.tif")))
    return [(scan.pixels, extract(scan)) for scan in scans]


def upright():
    return [(pixels, hand) for pixels, hand in flatbed() if hand.landmarks.axes[2, 1] < -0.8]


def finger_lengths(hand):
    return np.array(list(hand.measurements.values())[1:5])


def test_every_flatbed_scan_shows_a_right_hand():
    assert [hand.side for _, hand in flatbed()] == ["right"] * 45


@slow
def test_at_most_one_per_cent_of_the_photographs_are_refused():
    sides = Counter(getattr(found, "side", None) for _, found in outcomes("camera"))
    assert sides["right"] >= 0.99 * sides.total()
    assert sides["left"] == 0


@slow
def test_on_white_no_side_is_wrong_and_dark_skin_is_refused_no_more_than_fair():
    found = outcomes("white")
    assert all(hand.side == row["hand"] for row, hand in found if not isinstance(hand, Problem))
    refused = {
        skin: np.mean([isinstance(hand, Problem) for row, hand in found if row["skin"] == skin])
        for skin in ("fair", "medium", "dark")
    }
    print(refused, Counter(getattr(hand, "side", hand) for _, hand in found))
    assert max(refused.values()) < 0.65
    assert refused["dark"] < refused["fair"] + 0.1


CHANGES = {
    "grey": (1, lambda pixels: cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)),
    "half as bright": (1, lambda pixels: pixels // 2),
    "turned and mirrored": (1, lambda pixels: cv2.transpose(pixels)),
    "50 dpi": (
        5 / 6,
        lambda p: cv2.resize(p, None, fx=5 / 6, fy=5 / 6, interpolation=cv2.INTER_AREA),
    ),
    "100 dpi": (
        5 / 3,
        lambda p: cv2.resize(p, None, fx=5 / 3, fy=5 / 3, interpolation=cv2.INTER_CUBIC),
    ),
}


@slow
@pytest.mark.parametrize("change", CHANGES)
def test_another_copy_of_a_scan_gives_the_same_finger_lengths(change):
    scale, changed = CHANGES[change]
    ratios = [
        finger_lengths(extract(Scan(changed(p)))) / finger_lengths(hand) for p, hand in flatbed()
    ]
    errors = np.abs(np.array(ratios) / scale - 1)
    print(np.median(errors), errors.max())
    assert np.median(errors) < 0.003
    assert errors.max() < 0.035


SPOILT = {
    Problem.BLURRED: lambda pixels, _: cv2.GaussianBlur(pixels, (0, 0), 6),
    Problem.TWO_HANDS: lambda pixels, _: np.hstack([pixels, pixels[:, ::-1]]),
    Problem.TOO_SMALL: lambda pixels, _: pixels[::7, ::7].copy(),
    Problem.FINGERTIPS_CUT_OFF: lambda pixels, hand: pixels[int(hand.contour[:, 1].min()) + 25 :],
}


@slow
def test_a_fingertip_that_runs_a_centimetre_off_the_glass_is_refused():
    def shortened(pixels, hand):
        on_glass = np.arange(len(pixels))[:, None, None] > hand.contour[:, 1].min() + 24
        return np.where(on_glass, pixels, np.uint8(20))

    assert {outcome(Scan(shortened(*each))) for each in upright()} == {Problem.FINGERTIPS_CUT_OFF}


@slow
@pytest.mark.parametrize("problem", SPOILT)
def test_a_spoilt_scan_is_refused_for_its_own_cause(problem):
    assert {outcome(Scan(SPOILT[problem](*each))) for each in upright()} == {problem}
