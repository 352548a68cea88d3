"""The features of the two papers: ten measurements, and 48 points."""

import numpy as np

from biometrics.extraction.anatomy import Anatomy
from biometrics.extraction.chain import encode
from biometrics.extraction.curves import Points, enclosed_area
from biometrics.extraction.landmarks import FINGERS, Side

DISTANCES = (*(f"{finger}_length" for finger in FINGERS), "p1_p2", "p2_thumb_valley", "p3_p1")
MEASUREMENTS = (*DISTANCES, "area", "perimeter")

FIRST_EDGE_POINT = 12
PAIRS_PER_FINGER = (2, 4, 4, 4, 4)
"""Pairs of edge points divide each finger's length into equal parts."""


def distance_lines(anatomy: Anatomy) -> Points:
    """8 × 2: the ends of each of DISTANCES."""
    p1, p2, p3 = anatomy.outer
    across = [[p1, p2], [p2, anatomy.valleys[0]], [p3, p1]]
    return np.vstack([np.column_stack([anatomy.tips, anatomy.bases]), across])


def measure(anatomy: Anatomy, unit_per_pixel: float, chain_step: float) -> dict[str, float]:
    distances = np.abs(np.diff(distance_lines(anatomy))[:, 0]) * unit_per_pixel
    area = abs(enclosed_area(anatomy.contour)) * unit_per_pixel**2
    # A chain's length varies by up to 8% with a line's slant, so the hand is traced upright.
    perimeter = encode(upright(anatomy.contour, anatomy), chain_step).perimeter * unit_per_pixel
    return dict(zip(MEASUREMENTS, [*distances.tolist(), area, perimeter], strict=True))


def place_points(anatomy: Anatomy) -> Points:
    """The 48 points: 5 tips, 4 valleys, P1 to P3, and 18 pairs of edge points."""
    edges = [
        finger.edges(np.arange(1, pairs + 1) * length / (pairs + 1)).T.ravel()
        for finger, length, pairs in zip(
            anatomy.fingers, anatomy.lengths, PAIRS_PER_FINGER, strict=True
        )
    ]
    return np.concatenate([anatomy.tips, anatomy.valleys, anatomy.outer, *edges])


def upright(points: Points, anatomy: Anatomy) -> Points:
    """Centre on these points' mean, turn the middle finger up, and mirror a left hand."""
    turned = (points - points.mean()) * (-1j / anatomy.fingers[2].axis)
    return -turned.conj() if anatomy.side is Side.LEFT else turned
