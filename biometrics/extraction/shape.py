"""The numbers by which one hand's outline is compared with another's.

All are taken along or across a finger's own axis, or between places that a swinging finger hardly
moves, so that a different spread changes them little.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.anatomy import Anatomy
from biometrics.extraction.curves import Floats
from biometrics.extraction.fingers import Finger
from biometrics.extraction.landmarks import Side

STATIONS = np.linspace(0.06, 0.92, 13)
"""Where a finger is measured, as fractions of its length from the tip."""
# The thumb's web slides about, so its stations go by the mean length of the other fingers.
THUMB_STATIONS = np.linspace(0.055, 0.49, 6)
# A finger swings about its knuckle, this many mean finger lengths below its base.
KNUCKLE_DEPTH = 0.27
DISTANCES = 15
_SIZES = [4 * len(STATIONS), 4 * len(STATIONS), len(THUMB_STATIONS), DISTANCES]


@dataclass(frozen=True)
class Shape:
    """In millimetres if `absolute`, otherwise in pixels. A left hand is mirrored."""

    widths: NDArray[np.float32]
    """4 × 13: the width of each finger, from index to little, at each of STATIONS."""
    bends: NDArray[np.float32]
    """4 × 13: how far the finger's middle lies from its straight axis there."""
    thumb_widths: NDArray[np.float32]
    distances: NDArray[np.float32]
    """Six from a tip down to a valley, six across the bases, and three between knuckles."""
    absolute: bool

    def to_bytes(self) -> bytes:
        values = self.widths, self.bends, self.thumb_widths, self.distances, np.array(self.absolute)
        return np.concatenate(values, axis=None).astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        values = np.frombuffer(data, "<f4").reshape(sum(_SIZES) + 1)
        widths, bends, thumb_widths, distances, absolute = np.split(values, np.cumsum(_SIZES))
        return cls(
            widths.reshape(4, -1), bends.reshape(4, -1), thumb_widths, distances, bool(absolute[0])
        )


def describe(anatomy: Anatomy, mm_per_pixel: float | None) -> Shape:
    thumb, *fingers = anatomy.fingers
    lengths = anatomy.lengths[1:]
    pairs = zip(fingers, lengths, strict=True)
    edges = np.array([_edges(finger, STATIONS * length) for finger, length in pairs])
    thumb_edges = _edges(thumb, THUMB_STATIONS * lengths.mean())

    def scaled(values: Floats) -> NDArray[np.float32]:
        return (values * (mm_per_pixel or 1)).astype(np.float32)

    return Shape(
        widths=scaled(np.abs(edges[:, 0] - edges[:, 1])),
        bends=scaled(edges.mean(axis=1) * (1 if anatomy.side is Side.LEFT else -1)),
        thumb_widths=scaled(np.abs(thumb_edges[0] - thumb_edges[1])),
        distances=scaled(_distances(anatomy)),
        absolute=mm_per_pixel is not None,
    )


def _edges(finger: Finger, depths: Floats) -> Floats:
    """Both edges' offsets, each averaged over the stretch that its station stands for."""
    third = (depths[1] - depths[0]) / 3
    return finger.offsets(depths + np.array([[-third], [0], [third]])).mean(axis=1)


def _distances(anatomy: Anatomy) -> Floats:
    (_, v1, v2, v3), (p1, p2, _) = anatomy.valleys, anatomy.outer
    _, index, middle, ring, little = anatomy.fingers
    flanks = [(index, v1), (middle, v1), (middle, v2), (ring, v2), (ring, v3), (little, v3)]
    lengths, axes = anatomy.lengths[1:], np.array([each.axis for each in anatomy.fingers[1:]])
    knuckles = anatomy.tips[1:] - axes * (lengths + KNUCKLE_DEPTH * lengths.mean())
    across = [v1 - v2, v2 - v3, v1 - v3, p1 - p2, p1 - v3, p2 - v1]
    return np.abs([*(f.depth_of(valley) for f, valley in flanks), *across, *np.diff(knuckles)])
