"""The numbers by which one hand's outline is compared with another's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.anatomy import Anatomy
from biometrics.extraction.curves import to_pairs
from biometrics.extraction.landmarks import Side
from biometrics.extraction.measurements import upright

STATIONS = np.linspace(0.06, 0.83, 12)
"""Where a finger is measured, as fractions of its length from the tip."""


@dataclass(frozen=True)
class Shape:
    """In millimetres if `absolute`, otherwise in pixels. A left hand is mirrored."""

    widths: NDArray[np.float32]
    """5 × 12: each finger's width at each of STATIONS."""
    bends: NDArray[np.float32]
    """5 × 12: how far the finger's middle lies from its straight axis there."""
    frame: NDArray[np.float32]
    """17 × 2: tips, valleys, outer points and a point down each axis, middle finger up."""
    absolute: bool

    def to_bytes(self) -> bytes:
        values = [self.widths, self.bends, self.frame, [self.absolute]]
        return np.concatenate(values, axis=None).astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        count = 5 * len(STATIONS)
        widths, bends, frame, absolute = np.split(
            np.frombuffer(data, "<f4"), [count, 2 * count, -1]
        )
        return cls(
            widths.reshape(5, -1), bends.reshape(5, -1), frame.reshape(-1, 2), bool(absolute[0])
        )


def describe(anatomy: Anatomy, mm_per_pixel: float | None) -> Shape:
    scale = mm_per_pixel or 1
    fingers, lengths = anatomy.fingers, anatomy.lengths
    offsets = np.array(
        [finger.offsets(STATIONS * length) for finger, length in zip(fingers, lengths, strict=True)]
    )
    offsets *= scale if anatomy.side is Side.LEFT else -scale
    roots = anatomy.tips - lengths * np.array([finger.axis for finger in fingers])
    frame = upright(np.concatenate([anatomy.tips, anatomy.valleys, anatomy.outer, roots]), anatomy)
    return Shape(
        widths=np.abs(offsets[:, 0] - offsets[:, 1]).astype(np.float32),
        bends=offsets.mean(axis=1).astype(np.float32),
        frame=to_pairs(frame * scale).astype(np.float32),
        absolute=mm_per_pixel is not None,
    )
