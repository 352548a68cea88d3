import numpy as np
import pytest

from biometrics.extraction.chain import encode
from tests.biometrics.extraction.pictures import drawn, measured


def test_a_rectangle_is_walked_counter_clockwise_from_its_top_left():
    chain = encode(np.array([0, 3, 3 + 2j, 2j]), 1)
    assert str(chain) == "6600022444"
    assert chain.perimeter == 10


def test_odd_codes_count_the_root_of_two_and_steps_are_scaled():
    chain = encode(np.array([4, 8 + 4j, 4 + 8j, 4j]), 2)
    assert str(chain) == "55771133"
    assert chain.perimeter == pytest.approx(16 * np.sqrt(2))


def test_the_walk_round_a_hand_passes_its_tips_and_ends_on_its_start():
    scan = drawn(rotation=37)
    walk = measured(scan.pixels).chain.positions()
    assert np.array_equal(walk[0], walk[-1])
    assert np.linalg.norm(walk[:, None] - scan.truth.tips, axis=2).min(axis=0).max() < 1.5
