"""Where a hand lies on the glass, and drawing there at any resolution."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.synthetic.curves import Points, heading
from biometrics.synthetic.pose import Pose

LETTER = np.array([215.9, 279.4])
MARGIN = 8.0
WRIST_SHOWN = 25.0
FRACTION_BITS = 4
"""OpenCV draws at sub-pixel positions, given as fixed-point integers."""

Pixels = NDArray
"""Of 8 bits, which OpenCV's annotations can't say."""


@dataclass(frozen=True)
class Bed:
    size: Points
    """Width and height in millimetres."""
    turn: Points
    origin: Points

    def pixels_at(self, dpi: float) -> tuple[int, int]:
        width, height = np.rint(self.size * dpi / 25.4)
        return int(width), int(height)

    def locate(self, points: Points, size: tuple[int, int]) -> Points:
        """From the hand's frame to an image of the bed, whose pixels' centres are whole numbers."""
        return (points @ self.turn + self.origin) * (size / self.size) - 0.5

    def fill(self, image: Pixels, polygons: Iterable[Points], value: float) -> Pixels:
        for polygon in polygons:
            cv2.fillPoly(image, [self._fixed(polygon, image)], (value,), shift=FRACTION_BITS)
        return image

    def stroke(self, image: Pixels, lines: Points, value: float, width: float) -> None:
        thickness = max(1, round(width * image.shape[1] / self.size[0]))
        fixed = list(self._fixed(lines, image))
        cv2.polylines(image, fixed, False, (value,), thickness, cv2.LINE_AA, FRACTION_BITS)

    def _fixed(self, points: Points, image: Pixels) -> NDArray[np.int32]:
        located = self.locate(points, (image.shape[1], image.shape[0]))
        return np.rint(located * 2**FRACTION_BITS).astype(np.int32)


def place_on_bed(pose: Pose, rotation: float, mirrored: bool, random: np.random.Generator) -> Bed:
    """Somewhere on a letter-size bed, which grows if the hand wouldn't fit at this rotation."""
    turn = np.array([heading(90 - rotation), heading(-rotation)]) * [1, -1]
    if mirrored:
        turn[0] *= -1
    wrist = pose.on_arm(np.array([[-1, WRIST_SHOWN], [1, WRIST_SHOWN]]))
    heel = pose.on_palm(np.array([[-46.0, 20], [-48, 60]]))
    shown = np.concatenate([wrist, heel, *(finger.outline for finger in pose.fingers)]) @ turn
    low, high = shown.min(axis=0) - MARGIN, shown.max(axis=0) + MARGIN
    size = np.maximum(LETTER, np.ceil((high - low) / 2.54) * 2.54)
    return Bed(size, turn, random.uniform(0.1, 0.9, 2) * (size - (high - low)) - low)
