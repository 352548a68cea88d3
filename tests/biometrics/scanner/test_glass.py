import cv2
import numpy as np
import pytest

from biometrics.scanner import check_glass


@pytest.fixture
def bed():
    """Letter size at 100 dpi, with sensor noise, a bright rim and a little dust."""
    random = np.random.default_rng(0)
    pixels = random.normal(24, 3, (1100, 850, 3)).astype(np.uint8)
    pixels[:, :12] = 200
    pixels[random.integers(1100, size=60), random.integers(850, size=60)] = 180
    return pixels


def test_a_clean_dark_bed_passes(bed):
    assert check_glass(bed, 100).advice == {}
    assert check_glass(np.ascontiguousarray(bed[..., 0]), 100).advice == {}


def test_greasy_fingerprints_are_found_and_placed(bed):
    for x in (600, 680, 760):
        cv2.ellipse(bed, (x, 180), (22, 32), 0, 0, 360, (62, 62, 62), cv2.FILLED)
    advice = check_glass(bed, 100).advice
    assert list(advice) == ["dirty_glass"]
    assert "top right" in advice["dirty_glass"]


def test_light_from_a_window_is_found_and_placed(bed):
    rows, columns = np.mgrid[:1100, :850]
    glow = 120 * np.exp(-((rows - 1100) ** 2 + columns**2) / 400**2)
    advice = check_glass(cv2.add(bed, np.dstack([glow.astype(np.uint8)] * 3)), 100).advice
    assert list(advice) == ["stray_light"]
    assert "bottom left" in advice["stray_light"]


def test_a_closed_lid_is_not_taken_for_stray_light(bed):
    assert list(check_glass(255 - bed, 100).advice) == ["lid_closed"]
