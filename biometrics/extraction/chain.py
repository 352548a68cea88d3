"""Freeman's eight-direction chain code."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.curves import Floats, Points, to_pairs

MOVES = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])
"""[dx, dy] of each code: 0 is east, and the codes turn counter-clockwise on screen."""
_CODES = np.zeros((3, 3), np.uint8)
_CODES[MOVES[:, 0], MOVES[:, 1]] = np.arange(8)


@dataclass(frozen=True)
class Chain:
    """A walk round the hand's border pixels, counter-clockwise, that ends where it starts."""

    start: Floats
    codes: NDArray[np.uint8]
    step: float
    """How many of the image's pixels one move east covers."""

    @property
    def perimeter(self) -> float:
        """In the image's pixels: a step for each even code, and √2 steps for each odd one."""
        diagonal = np.count_nonzero(self.codes & 1)
        return float(self.step * (len(self.codes) + (np.sqrt(2) - 1) * diagonal))

    def positions(self) -> Floats:
        """[x, y] before each move, and after the last."""
        return self.start + self.step * np.cumsum(np.vstack([(0, 0), MOVES[self.codes]]), axis=0)

    def __str__(self) -> str:
        return (self.codes + ord("0")).tobytes().decode()


def encode(contour: Points, step: float) -> Chain:
    """Draw a closed contour on a grid of `step` pixels, and trace the drawing's border."""
    cells = np.rint(to_pairs(contour) / step).astype(np.int32)
    left, top, width, height = cv2.boundingRect(cells)
    drawing = np.zeros((height, width), np.uint8)
    cv2.fillPoly(drawing, [cells], (1,), offset=(-left, -top))
    borders, _ = cv2.findContours(drawing, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    border = np.asarray(max(borders, key=len)[:, 0], np.int32)
    moves = np.roll(border, -1, axis=0) - border
    start = np.add(border[0], (left, top)) * float(step)
    return Chain(start, _CODES[moves[:, 0], moves[:, 1]], step)
