"""Everything that is read from one scan."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biometrics.extraction.chain import Chain, encode
from biometrics.extraction.creases import Creases
from biometrics.extraction.curves import Floats, to_points
from biometrics.extraction.landmarks import Landmarks, Side
from biometrics.extraction.measurements import DISTANCES, FIRST_EDGE_POINT, PAIRS_PER_FINGER
from biometrics.extraction.shape import Shape


@dataclass(frozen=True)
class Hand:
    """Points are [x, y] in the image's pixels, whose centres lie at whole numbers."""

    side: Side
    size: tuple[int, int]
    """Width and height of the image."""
    reduction: int
    mm_per_pixel: float | None
    contour: Floats
    """From the wrist cut on the thumb's side, round the fingers, to the cut's other end."""
    landmarks: Landmarks
    measurements: dict[str, float]
    """In mm and mm² where the scale is known, otherwise in pixels."""
    lines: Floats
    """8 × 2 × 2: the ends of the measurements that are distances."""
    points: Floats
    upright_points: Floats
    """The 48 points centred, middle finger up, a left hand mirrored, in the measurements' unit."""
    shape: Shape
    creases: Creases

    @cached_property
    def chain(self) -> Chain:
        """The contour's chain code, as the hand lies in the image."""
        return encode(to_points(self.contour), self.reduction)

    def as_json(self) -> dict[str, Any]:
        pairs = self.points[FIRST_EDGE_POINT:].reshape(-1, 2, 2)
        scale = self.mm_per_pixel or 1
        widths = [
            [
                {"line": _rounded(line), "value": _rounded(np.hypot(*(line[0] - line[1])) * scale)}
                for line in finger
            ]
            for finger in np.split(pairs, np.cumsum(PAIRS_PER_FINGER)[:-1])
        ]
        return {
            "size": list(self.size),
            "side": self.side.value,
            "unit": "mm" if self.mm_per_pixel else "px",
            "mm_per_pixel": self.mm_per_pixel,
            "contour": _rounded(np.vstack([self.contour[:-1:2], self.contour[-1]])),
            "tips": _rounded(self.landmarks.tips),
            "valleys": _rounded(self.landmarks.valleys),
            "outer": _rounded(self.landmarks.outer),
            "wrist": _rounded(self.landmarks.wrist),
            "points": _rounded(self.points),
            "chain_code": str(self.chain),
            "chain_start": _rounded(self.chain.start),
            "chain_step": self.chain.step,
            "measurements": {name: _rounded(value) for name, value in self.measurements.items()},
            "measurement_lines": dict(zip(DISTANCES, _rounded(self.lines), strict=True)),
            "widths": widths,
        }


def _rounded(values: ArrayLike) -> Any:
    return np.round(np.asarray(values), 2).tolist()
