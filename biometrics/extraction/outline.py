"""The outlines of the large things in a picture, to a fraction of a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.curves import (
    Floats,
    Points,
    enclosed_area,
    outward_normals,
    resample,
    smooth,
    to_points,
)
from biometrics.extraction.segmentation import Foreground

STEPS_PER_RADIUS = 50
"""Points lie a fiftieth of the palm's radius apart, under a millimetre, at any resolution."""
MAX_OBJECTS = 4
# A hand can be this much smaller than a sleeve or a stray patch beside it.
MIN_SHARE_OF_LARGEST = 0.15
MIN_AREA = 64
# How far to either side of the mask's edge the true edge is looked for, in palm radii.
EDGE_SEARCH = 0.04
EDGE_POWER = 2


@dataclass(frozen=True)
class Outline:
    """A closed curve, clockwise on screen, in the pixels of `Scan.pixels`."""

    points: Points
    radius: float
    """Of the largest circle that fits inside: for a hand, about half the width of the palm."""
    on_border: NDArray[np.bool_]
    """Where the curve follows the picture's frame and not the object."""


def trace(foreground: Foreground) -> list[Outline]:
    """The largest objects' outlines, largest first. Holes and specks are ignored."""
    borders, _ = cv2.findContours(foreground.mask(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    largest = sorted(borders, key=cv2.contourArea, reverse=True)[:MAX_OBJECTS]
    areas = [cv2.contourArea(border) for border in largest]
    return [
        _refine(np.asarray(border[:, 0], np.int32), foreground)
        for border, area in zip(largest, areas, strict=True)
        if area >= max(MIN_SHARE_OF_LARGEST * areas[0], MIN_AREA)
    ]


def sample(image: NDArray, places: Points) -> Floats:
    """Interpolate an image at a two-dimensional array of places."""
    pairs = places.astype(np.complex64, order="C").view(np.float32).reshape(*places.shape, 2)
    values = cv2.remap(image, pairs, np.empty(0), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return values.astype(np.float64)


def _refine(border: NDArray[np.int32], foreground: Foreground) -> Outline:
    """Move each point along its normal to where the level falls fastest.

    Unlike a threshold's crossing, that place stays put when the light or the skin's tone changes.
    """
    radius = _inscribed_radius(border)
    spacing = max(radius / STEPS_PER_RADIUS, 0.25)
    loop = to_points(border)
    loop = loop if enclosed_area(loop) > 0 else loop[::-1]
    loop = smooth(resample(loop, spacing), max(1.0, 1.2 / spacing))
    normals = outward_normals(loop)

    offsets = np.linspace(-1, 1, 11) * max(EDGE_SEARCH * radius, 2.5)
    profiles = sample(foreground.level, loop[:, None] + normals[:, None] * offsets)
    falls = np.maximum(profiles[:, :-1] - profiles[:, 1:], 0) ** EDGE_POWER + 1e-6
    shifts = falls @ ((offsets[1:] + offsets[:-1]) / 2) / falls.sum(axis=1)
    points = resample(smooth(loop + shifts * normals, 1.0), spacing)

    height, width = foreground.level.shape
    x, y = points.real, points.imag
    return Outline(points, radius, (x < 1) | (y < 1) | (x > width - 2) | (y > height - 2))


def _inscribed_radius(border: NDArray[np.int32]) -> float:
    """Found on a coarse drawing of the object, since it only sets the scale of later searches."""
    left, top, width, height = cv2.boundingRect(border)
    shrink = max(np.sqrt(width * height) / 120, 1)
    drawing = np.zeros((int(height / shrink) + 3, int(width / shrink) + 3), np.uint8)
    cv2.fillPoly(drawing, [((border[::2] - (left, top)) / shrink + 1.5).astype(np.int32)], (1,))
    return float(cv2.distanceTransform(drawing, cv2.DIST_L2, 5).max() * shrink)
