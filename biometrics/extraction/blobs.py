"""The large things in a mask, and where a palm would lie in each."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.curves import Points, enclosed_area, resample, smooth, to_points
from biometrics.extraction.segmentation import Foreground

STEPS_PER_RADIUS = 50
"""Points lie a fiftieth of the palm's radius apart, under a millimetre, at any resolution."""
MAX_BLOBS = 8
MIN_AREA = 64
# A hand and forearm have some 35 radii of outline. Far more is noise, or a pattern.
MAX_PERIMETER = 150
# A sleeve's widest part can be twice the palm's, and a finger is a quarter of it.
MIN_SHARE_OF_WIDEST = 0.45
FINGER_REACH = 2.6


@dataclass(frozen=True)
class Blob:
    """One connected part of a mask, with its holes filled."""

    border: NDArray[np.int32]
    area: float

    @cached_property
    def palm(self) -> tuple[complex, float]:
        """Centre and radius of the inscribed circle that has most outline around it.

        The largest circle may lie in a sleeve, but only the palm's has fingers. It is found on a
        coarse drawing, since it only sets the scale of later searches.
        """
        left, top, width, height = cv2.boundingRect(self.border)
        shrink = max(np.sqrt(width * height) / 120, 1)
        drawing = np.zeros((int(height / shrink) + 3, int(width / shrink) + 3), np.uint8)
        corners = (self.border - (left, top)) / shrink + 1
        cv2.fillPoly(drawing, [np.rint(corners).astype(np.int32)], (1,))
        room = cv2.distanceTransform(drawing, cv2.DIST_L2, 5)
        widest = float(room.max())
        nearby = cv2.dilate(room, np.ones((int(widest) | 1,) * 2, np.uint8))
        rows, columns = np.nonzero((room == nearby) & (room >= MIN_SHARE_OF_WIDEST * widest))
        centres, radii = columns + 1j * rows, room[rows, columns]
        outline = to_points(corners[:: len(corners) // 300 + 1])
        around = np.abs(outline - centres[:, None]) < FINGER_REACH * radii[:, None]
        best = (around.sum(axis=1) / np.sqrt(radii)).argmax()
        return (centres[best] - 1 - 1j) * shrink + left + 1j * top, float(radii[best] * shrink)

    @property
    def spacing(self) -> float:
        return self.palm[1] / STEPS_PER_RADIUS

    @property
    def is_compact(self) -> bool:
        return len(self.border) < MAX_PERIMETER * self.palm[1]

    def contains(self, point: complex) -> bool:
        return cv2.pointPolygonTest(self.border, (point.real, point.imag), measureDist=False) >= 0

    def filled(self, shape: tuple[int, ...]) -> NDArray:
        return cv2.fillPoly(np.zeros(shape, np.uint8), [self.border], (255,))

    @cached_property
    def loop(self) -> Points:
        """The border without its pixel steps, clockwise on screen."""
        loop = to_points(self.border)
        loop = loop if enclosed_area(loop) > 0 else loop[::-1]
        return smooth(resample(loop, self.spacing), max(1.0, 1.2 / self.spacing))


def find_blobs(foreground: Foreground) -> list[Blob]:
    """Largest first, without specks."""
    # A scanner's bright rim may surround the hand, so nested borders count.
    borders, _ = cv2.findContours(foreground.mask(), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    areas = np.array([-cv2.contourArea(border, oriented=True) for border in borders])
    return [
        Blob(np.asarray(borders[index][:, 0], np.int32), areas[index])
        for index in np.argsort(-areas)[:MAX_BLOBS].tolist()
        if areas[index] >= MIN_AREA
    ]
