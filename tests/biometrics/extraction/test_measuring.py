import cv2
import numpy as np
import pytest

from biometrics.extraction import BINARISATIONS, MEASUREMENTS, Shape, extract
from biometrics.extraction.shape import THUMB_STATIONS
from biometrics.reading import read_scan
from tests.biometrics.extraction.pictures import (
    DPI,
    drawn,
    lengths,
    measured,
    on_finger,
    refusal,
    silhouette,
    with_line,
)


def assert_true_to(scan, hand, tolerance=0.01):
    assert lengths(hand) == pytest.approx(scan.truth.finger_lengths, rel=tolerance)


@pytest.mark.parametrize("rotation", range(0, 360, 15))
def test_either_hand_is_measured_within_one_per_cent_at_every_rotation(rotation):
    side = ("left", "right")[rotation % 2]
    scan = drawn(rotation // 15, side, rotation=rotation)
    hand = measured(scan.pixels)
    assert hand.side == side
    assert_true_to(scan, hand)
    assert hand.landmarks.tips == pytest.approx(scan.truth.tips, abs=2)
    assert hand.landmarks.valleys == pytest.approx(scan.truth.valleys, abs=2)


@pytest.mark.parametrize("skin", [0, 0.5, 1])
@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("background", ["dark", "light"])
def test_skin_colour_background_sleeve_and_ring_change_no_length(skin, grey, background):
    scan = drawn(1, skin=skin, grey=grey, background=background, sleeve=True, ring=True)
    assert_true_to(scan, measured(scan.pixels))


def shafts(stations):
    """The four fingers' stations, without the rounded tip and the flare of the web."""
    return stations[len(THUMB_STATIONS) :].reshape(4, -1)[:, 1:-2]


@pytest.mark.parametrize("dpi", [50, 150, 300, pytest.param(600, marks=pytest.mark.slow)])
def test_every_resolution_gives_the_same_millimetres(dpi):
    scan = drawn(2, dpi=dpi)
    hand = extract(read_scan(scan.jpeg(), dpi))
    usual = measured(drawn(2, dpi=100).pixels, 100)
    assert hand.measurements == pytest.approx(usual.measurements, rel=0.015)
    assert shafts(hand.shape.widths) == pytest.approx(shafts(usual.shape.widths), rel=0.02)
    assert hand.landmarks.tips == pytest.approx(scan.truth.tips, abs=dpi / 30)


def test_turning_or_mirroring_a_hand_changes_none_of_its_numbers():
    usual = measured(drawn().pixels)
    for other in drawn(rotation=37).pixels, drawn().pixels[:, ::-1]:
        hand = measured(other)
        assert hand.measurements == pytest.approx(usual.measurements, rel=0.01)
        assert hand.upright_points == pytest.approx(usual.upright_points, abs=1)
        assert shafts(hand.shape.bends) == pytest.approx(shafts(usual.shape.bends), abs=0.15)
        assert hand.shape.bends == pytest.approx(usual.shape.bends, abs=0.4)


def test_without_a_resolution_sizes_are_in_pixels():
    known, unknown = measured(drawn().pixels), measured(drawn().pixels, dpi=None)
    scale = 25.4 / DPI
    assert tuple(unknown.measurements) == MEASUREMENTS
    assert lengths(unknown) * scale == pytest.approx(lengths(known))
    assert unknown.measurements["area"] * scale**2 == pytest.approx(known.measurements["area"])
    assert (known.shape.absolute, unknown.shape.absolute) == (True, False)


def test_the_wrist_cut_makes_area_and_perimeter_independent_of_the_arm():
    whole = measured(drawn().pixels)
    without_arm = drawn().pixels[: int(whole.landmarks.wrist[:, 1].max()) + 10]
    for other in without_arm, drawn(sleeve=True).pixels:
        assert measured(other).measurements == pytest.approx(whole.measurements, rel=0.005)


def test_the_48_points_lie_on_the_contour():
    hand = measured(drawn().pixels)
    contour = hand.contour.astype(np.float32)
    assert hand.points.shape == (48, 2)
    assert max(abs(cv2.pointPolygonTest(contour, tuple(p), True)) for p in hand.points) < 0.5


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("size", [0.5, 1, 1.5])
def test_a_silhouette_among_stray_blobs_is_measured(inverted, size):
    scan = drawn(3, rotation=200)
    mask = np.pad(silhouette(scan.pixels), ((0, 0), (0, 330)))
    cv2.circle(mask, (mask.shape[1] - 160, 200), 150, 255, -1)
    mask = cv2.resize(~mask if inverted else mask, None, fx=size, fy=size)
    mask[np.random.default_rng(0).random(mask.shape) < 0.005] ^= 255
    assert_true_to(scan, measured(mask, DPI * size), 0.025)


def with_lit_corners(mask):
    mask = np.pad(mask, 150)
    y, x = np.indices(mask.shape) / np.reshape(mask.shape, (2, 1, 1)) - 0.5
    return np.where(x**2 + y**2 > 0.3, np.uint8(255), mask)


SURROUNDINGS = {
    "a thin border": lambda mask: np.pad(mask, 4, constant_values=255),
    "a wide border": lambda mask: np.pad(mask, 70, constant_values=255),
    "lit corners": with_lit_corners,
}


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("name", SURROUNDINGS)
def test_what_surrounds_a_silhouette_changes_no_length(name, inverted):
    mask = silhouette(drawn().pixels)
    surrounded = SURROUNDINGS[name](mask)
    hand = measured(~surrounded if inverted else surrounded)
    assert lengths(hand) == pytest.approx(lengths(measured(mask)), rel=0.005)


def test_a_silhouette_200_pixels_high_is_measured():
    size = 200 / len(drawn().pixels)
    small = cv2.resize(drawn().pixels, None, fx=size, fy=size, interpolation=cv2.INTER_AREA)
    assert_true_to(drawn(), measured(silhouette(small), DPI * size), 0.05)


@pytest.mark.parametrize("tone", [0, 255], ids=["a nick", "a speck"])
def test_a_blemish_on_a_silhouettes_edge_changes_no_width(tone):
    mask = silhouette(drawn().pixels)
    bare = measured(mask)
    hand = measured(with_line(mask, bare.points[18], bare.points[18], tone, 16))
    assert shafts(hand.shape.widths) == pytest.approx(shafts(bare.shape.widths), rel=0.05)


def test_a_body_wider_than_the_palm_is_not_taken_for_it():
    mask = np.pad(silhouette(drawn().pixels), ((0, 300), (0, 0)))
    arm = np.flatnonzero(mask[-301]).mean()
    cv2.circle(mask, (int(arm), len(mask) - 160), 150, 255, -1)
    assert_true_to(drawn(), measured(mask), 0.02)


@pytest.mark.parametrize("reach", [8, 30], ids=["into", "through"])
def test_a_black_ring_that_cuts_a_finger_is_bridged(reach):
    middle = on_finger(drawn(), 3, 0.25)
    ringed = with_line(drawn().pixels, *np.add(middle, [(-27, 5), (reach, -5)]), (20, 20, 20), 7)
    hand, bare = measured(ringed), measured(drawn().pixels)
    assert_true_to(drawn(), hand)
    assert hand.shape.widths == pytest.approx(bare.shape.widths, rel=0.1)


@pytest.mark.parametrize("colour", [(230, 220, 40), (30, 190, 110), (60, 110, 220)])
def test_a_coloured_peg_beside_a_finger_does_not_widen_it(colour):
    bare = measured(drawn().pixels)
    beside = bare.points[18] + (11, 0)
    hand = measured(with_line(drawn().pixels, beside, beside, colour, 22))
    assert hand.shape.widths == pytest.approx(bare.shape.widths, rel=0.04)


def test_fingers_that_touch_at_a_knuckle_are_followed_to_their_valley():
    scan = drawn(spread=0.7)
    joined = with_line(
        scan.pixels, on_finger(scan, 2, 0.4), on_finger(scan, 3, 0.4), (170, 120, 100), 12
    )
    assert measured(joined).landmarks.valleys == pytest.approx(scan.truth.valleys, abs=2)


@pytest.mark.parametrize("name", BINARISATIONS)
def test_each_binarisation_measures_a_light_hand_on_black(name):
    scan = drawn(skin=0)
    assert_true_to(scan, measured(scan.pixels, binarisation=name), 0.02)


def test_the_fixed_threshold_is_a_quarter_of_white():
    mask = silhouette(drawn().pixels) // 255
    assert_true_to(drawn(), measured(mask * 64, binarisation="fixed"), 0.02)
    assert_true_to(drawn(), measured(mask * 63), 0.02)
    assert refusal(mask * 63, binarisation="fixed").problem == "no_hand"


def test_an_unknown_binarisation_is_a_wrong_call():
    with pytest.raises(ValueError, match="ridler-calvard"):
        measured(drawn().pixels, binarisation="magic")


def test_a_shape_comes_back_from_its_bytes():
    shape = measured(drawn().pixels).shape
    np.testing.assert_equal(vars(Shape.from_bytes(shape.to_bytes())), vars(shape))
    with pytest.raises(ValueError, match="size"):
        Shape.from_bytes(shape.to_bytes()[:-4])
