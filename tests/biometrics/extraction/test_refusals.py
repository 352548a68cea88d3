import json
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biometrics.extraction import BINARISATIONS, advice
from biometrics.problems import Problem, Unusable
from tests.biometrics.extraction.pictures import (
    drawn,
    lengths,
    measured,
    refusal,
    silhouette,
    with_gap_closed,
)
from tests.needs import ROOT

BED = (660, 510, 3)


def noise(mean, spread):
    return np.random.default_rng(0).normal(mean, spread, BED).clip(0, 255).astype(np.uint8)


def empty_bed():
    bed = noise(25, 4)
    bed[:, -8:] = 110
    return bed


def below_the_tips(pixels):
    return int(drawn().truth.tips[:, 1].min()) + pixels


SPOILT = {
    "black": (Problem.BLANK, lambda hand: hand * 0),
    "white": (Problem.BLANK, lambda hand: hand | 255),
    "an empty bed with a rim": (Problem.BLANK, lambda _: empty_bed()),
    "noise": (Problem.NO_HAND, lambda _: noise(128, 90)),
    "a disc": (
        Problem.NO_HAND,
        lambda _: cv2.circle(empty_bed(), (250, 300), 150, (200, 150, 130), -1),
    ),
    "two hands": (Problem.TWO_HANDS, lambda hand: np.hstack([hand, hand[:, ::-1]])),
    "two joined arms": (
        Problem.TWO_HANDS,
        lambda hand: np.pad(np.hstack([hand, hand]), ((0, 9), (0, 0), (0, 0)), constant_values=160),
    ),
    "a thumbnail": (Problem.TOO_SMALL, lambda hand: hand[::10, ::10]),
    "a distant hand": (
        Problem.TOO_SMALL,
        lambda hand: np.pad(hand[::6, ::6], ((90,), (90,), (0,))),
    ),
    "out of focus": (Problem.BLURRED, lambda hand: cv2.GaussianBlur(hand, (0, 0), 5)),
    "far out of focus": (Problem.BLURRED, lambda hand: cv2.GaussianBlur(hand, (0, 0), 15)),
    "moved": (Problem.BLURRED, lambda hand: cv2.blur(hand, (1, 25))),
    "tips outside": (Problem.FINGERTIPS_CUT_OFF, lambda hand: hand[below_the_tips(12) :]),
    "fingers outside": (Problem.FINGERTIPS_CUT_OFF, lambda hand: hand[below_the_tips(130) :]),
    "tips off the glass": (
        Problem.FINGERTIPS_CUT_OFF,
        lambda hand: np.pad(hand[below_the_tips(25) :], ((50, 0), (0, 0), (0, 0))),
    ),
    "tips under a border": (
        Problem.FINGERTIPS_CUT_OFF,
        lambda hand: np.pad(silhouette(hand)[below_the_tips(12) :], 5, constant_values=255),
    ),
    "heel outside": (
        Problem.PALM_CUT_OFF,
        lambda hand: hand[: int(drawn().truth.valleys[0, 1]) + 20],
    ),
    "a thumb missing": (
        Problem.FINGERS_NOT_FOUND,
        lambda hand: cv2.circle(hand.copy(), drawn().truth.tips[0].astype(int), 125, (0, 0, 0), -1),
    ),
}


@pytest.mark.parametrize("name", SPOILT)
def test_a_spoilt_picture_is_refused_for_its_own_cause(name):
    problem, spoil = SPOILT[name]
    assert refusal(spoil(drawn().pixels)).problem == problem


def test_the_finger_that_is_cut_off_is_named():
    thumb_outside = drawn().pixels[:, : int(drawn().truth.tips[0, 0]) - 15]
    assert "cuts off the thumb." in refusal(thumb_outside).advice


@pytest.mark.parametrize("share", [0.35, 0.8])
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("gap", "named"), [(1, "index and middle"), (2, "middle and ring"), (3, "ring and little")]
)
def test_the_fingers_that_touch_are_named(gap, named, side, share):
    refused = refusal(with_gap_closed(drawn(side=side, spread=0.7), gap, share))
    assert refused.problem == Problem.FINGERS_TOUCHING
    assert f"Spread the {named} fingers" in refused.advice


@pytest.mark.parametrize("identity", range(4))
def test_a_closed_hand_is_refused_and_a_nearly_closed_one_is_measured(identity):
    assert "spread" in refusal(drawn(identity, spread=0).pixels).advice.lower()
    scan = drawn(identity, spread=0.6)
    assert lengths(measured(scan.pixels)) == pytest.approx(scan.truth.finger_lengths, rel=0.02)


def test_advice_lists_fingers_in_plain_words():
    assert "the thumb and the index finger apart" in advice.spread([True, False, False, False])
    assert "the index, middle and ring fingers apart" in advice.spread([False, True, True, False])
    assert "all five fingers" in advice.spread([True] * 4)


def test_the_manual_explains_every_code():
    manual = (ROOT / "docs" / "extraction.md").read_text()
    assert [problem for problem in Problem if f"`{problem}`" not in manual] == []


places = st.tuples(st.integers(0, BED[1]), st.integers(0, BED[0]))
colours = st.tuples(*[st.integers(0, 255)] * 3)
crops = st.builds(slice, st.integers(0, 250), st.integers(251, 700), st.integers(1, 3))


@given(
    start=st.sampled_from([np.copy, silhouette, np.invert, np.zeros_like, lambda _: noise(90, 60)]),
    strokes=st.lists(st.tuples(places, places, colours, st.integers(1, 60)), max_size=12),
    rows=crops,
    columns=crops,
    binarisation=st.sampled_from(BINARISATIONS),
)
@pytest.mark.filterwarnings("error")
def test_any_picture_gives_finite_numbers_or_a_named_refusal(
    start, strokes, rows, columns, binarisation
):
    pixels = start(drawn().pixels)
    for stroke in strokes:
        cv2.line(pixels, *stroke)
    with suppress(Unusable):
        hand = measured(pixels[rows, columns], binarisation=binarisation)
        json.dumps(hand.as_json(), allow_nan=False)
        assert np.isfinite(np.frombuffer(hand.shape.to_bytes(), "<f4")).all()
