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

STATIONS = np.linspace(0.05, 1, 14)
"""Where a finger is measured, as fractions of its length from the tip."""
# The thumb's web slides about, so its stations go by the mean length of the other fingers.
THUMB_STATIONS = np.linspace(0.055, 0.49, 6)
# A finger swings about its knuckle, this many mean finger lengths below its base.
KNUCKLE_DEPTH = 0.27
# A bump strays this many mean finger lengths, about 1 mm, from the median of the edge around it.
# That reaches so many thirds of a station each way.
MAX_BUMP, BUMP_REACH = 0.015, 6
AXIS_SPAN = (0.15, 0.8)
STATION_COUNTS = (len(THUMB_STATIONS), *[len(STATIONS)] * 4)
DISTANCES = 15
_SIZES = [sum(STATION_COUNTS), sum(STATION_COUNTS), DISTANCES]


@dataclass(frozen=True)
class Shape:
    """In millimetres if `absolute`, otherwise in pixels. A left hand is mirrored."""

    widths: NDArray[np.float32]
    """At each station of each finger in turn, from the thumb to the little finger."""
    bends: NDArray[np.float32]
    """How far the finger's middle lies from its straight axis there."""
    distances: NDArray[np.float32]
    """Six from a tip down to a valley, six across the bases, and three between knuckles."""
    absolute: bool

    def to_bytes(self) -> bytes:
        values = self.widths, self.bends, self.distances, np.array(self.absolute)
        return np.concatenate(values, axis=None).astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        values = np.frombuffer(data, "<f4").reshape(sum(_SIZES) + 1)
        widths, bends, distances, absolute = np.split(values, np.cumsum(_SIZES))
        return cls(widths, bends, distances, bool(absolute[0]))


def describe(anatomy: Anatomy, mm_per_pixel: float | None) -> Shape:
    lengths = anatomy.lengths[1:]
    usual = lengths.mean()
    thumb = _edges(anatomy.fingers[:1], THUMB_STATIONS, np.array([usual]), MAX_BUMP * usual)
    fingers = _edges(anatomy.fingers[1:], STATIONS, lengths, MAX_BUMP * usual)
    first, second = np.hstack([*thumb, *fingers])

    def scaled(values: Floats) -> NDArray[np.float32]:
        return (values * (mm_per_pixel or 1)).astype(np.float32)

    return Shape(
        widths=scaled(np.abs(first - second)),
        bends=scaled((first + second) / (2 if anatomy.side is Side.LEFT else -2)),
        distances=scaled(_distances(anatomy)),
        absolute=mm_per_pixel is not None,
    )


def _edges(fingers: list[Finger], stations: Floats, lengths: Floats, tolerance: float) -> Floats:
    """Fingers × 2 × stations: the edges' offsets, each averaged over its station's stretch."""
    thirds = stations[0] + (stations[1] - stations[0]) * np.arange(-1, 3 * len(stations) - 1) / 3
    pairs = zip(fingers, lengths, strict=True)
    edges = np.array([finger.offsets(thirds * length) for finger, length in pairs])
    _bridge_bumps(edges.reshape(-1, len(thirds)), tolerance)
    # A bump had also turned the finger's axis, so a straight line is fitted again.
    shaft = (thirds > AXIS_SPAN[0] * thirds[-1]) & (thirds < AXIS_SPAN[1] * thirds[-1])
    level = shaft / shaft.sum()
    along = thirds - thirds @ level
    tilt = along * shaft / (along**2 @ shaft)
    middles = (edges[:, :1] + edges[:, 1:]) / 2
    edges -= middles @ (level[:, None] + tilt[:, None] * along)
    return edges.reshape(len(fingers), 2, -1, 3).sum(axis=3) / 3


def _bridge_bumps(edges: Floats, tolerance: float) -> None:
    """Take out what stands out from an edge or cuts into it: a ring, a peg, a speck of a mask."""
    places = np.arange(edges.shape[1])
    around = edges.take(places[:, None] + np.arange(-BUMP_REACH, BUMP_REACH + 1), 1, mode="clip")
    bumps = np.abs(edges - np.sort(around)[..., BUMP_REACH]) > tolerance
    bumps[:, :3] = False  # The tip's own curve.
    for row in np.flatnonzero(bumps.any(axis=1)):
        sound = ~np.convolve(bumps[row], np.ones(5, bool), "same")
        edges[row] = np.interp(places, places[sound], edges[row, sound])


def _distances(anatomy: Anatomy) -> Floats:
    (_, v1, v2, v3), (p1, p2, _) = anatomy.valleys, anatomy.outer
    _, index, middle, ring, little = anatomy.fingers
    flanks = [(index, v1), (middle, v1), (middle, v2), (ring, v2), (ring, v3), (little, v3)]
    lengths, axes = anatomy.lengths[1:], np.array([each.axis for each in anatomy.fingers[1:]])
    knuckles = anatomy.tips[1:] - axes * (lengths + KNUCKLE_DEPTH * lengths.mean())
    across = [v1 - v2, v2 - v3, v1 - v3, p1 - p2, p1 - v3, p2 - v1]
    return np.abs([*(f.depth_of(valley) for f, valley in flanks), *across, *np.diff(knuckles)])
