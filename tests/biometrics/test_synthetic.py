import io

import numpy as np
import pytest
from PIL import Image

from biometrics.extraction import extract
from biometrics.reading import read_scan
from biometrics.synthetic import SyntheticHand, is_synthetic


def test_the_same_arguments_give_the_same_picture_and_another_placement_another():
    first = SyntheticHand(1).scan(1, dpi=50).pixels
    assert np.array_equal(first, SyntheticHand(1).scan(1, dpi=50).pixels)
    assert not np.array_equal(first, SyntheticHand(1).scan(2, dpi=50).pixels)


def test_lengths_vary_far_less_within_a_person_than_between_people():
    lengths = np.array(
        [
            [SyntheticHand(person).scan(n, dpi=30).truth.finger_lengths for n in range(3)]
            for person in range(8)
        ]
    )
    assert lengths.std(axis=1).mean() * 4 < lengths.mean(axis=1).std(axis=0).mean()


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_truth_is_where_the_picture_shows_it(side):
    scan = SyntheticHand(2, side).scan(1, rotation=130)
    hand = extract(read_scan(scan.png(), scan.dpi))
    assert hand.side == side
    assert np.abs(hand.landmarks.tips - scan.truth.tips).max() < 4
    assert np.abs(hand.landmarks.valleys - scan.truth.valleys).max() < 8


def test_a_look_changes_the_picture_and_not_the_truth():
    hand = SyntheticHand(3)
    pale, dark = hand.scan(1, dpi=50, skin=0), hand.scan(1, dpi=50, skin=1)
    assert np.array_equal(pale.truth.tips, dark.truth.tips)
    assert pale.pixels.max() > 1.4 * dark.pixels.max()
    assert np.median(hand.scan(1, dpi=50, background="light").pixels) > 200
    assert hand.scan(1, dpi=50, grey=True, ring=True, sleeve=True).pixels.ndim == 2


def test_files_say_that_they_are_synthetic():
    scan = SyntheticHand(1).scan(1, dpi=50)
    Image.fromarray(scan.pixels).save(unmarked := io.BytesIO(), "PNG")
    assert is_synthetic(scan.png())
    assert is_synthetic(scan.jpeg())
    assert not is_synthetic(unmarked.getvalue())


def test_a_hand_is_left_or_right():
    with pytest.raises(ValueError, match="left or right"):
        SyntheticHand(1, "both")
