"""Each finger in a frame of its own, so that swinging it changes nothing."""

from dataclasses import dataclass

import numpy as np

from biometrics.extraction.curves import Floats, Points, summit, unit
from biometrics.extraction.fingertips import Digits

# The part of a finger, as fractions of its free length from the tip, through which its axis is
# fitted: past the rounding of the tip and short of the flare of the web.
SHAFT = np.linspace(0.15, 0.75, 16)


@dataclass(frozen=True)
class Finger:
    """Depth runs along the axis, from the level of the finger's very end towards the palm."""

    origin: complex
    axis: complex
    """Unit vector towards the tip."""
    flanks: tuple[Points, Points]
    """The thumb's side and then the other, as depth + i × offset, with depth never falling."""

    def edges(self, depths: Floats) -> Points:
        """The two edge points at each depth (2 × N), in the picture."""
        return self.origin - self.axis * (depths + 1j * self.offsets(depths))

    def offsets(self, depths: Floats) -> Floats:
        """How far the two edges lie from the axis at each depth (2 × N), with opposite signs."""
        return np.array([np.interp(depths, flank.real, flank.imag) for flank in self.flanks])

    def widths(self, depths: Floats) -> Floats:
        first, second = self.offsets(depths)
        return np.abs(first - second)

    def depth_of(self, point: complex) -> float:
        return ((self.origin - point) / self.axis).real


def fit_fingers(digits: Digits) -> list[Finger]:
    """Thumb first."""
    fingers = []
    for number, tip in enumerate(digits.tips):
        # The thumb's web lies far below the index finger's base, so it says nothing of its length.
        beside = digits.valleys[number - 1 if number > 1 else number : number + 1]
        reach = min(abs(valley - tip) for valley in beside)
        start = digits.valleys[number - 1] if number else max(tip - reach * 3 // 2, 0)
        stop = digits.valleys[number] if number < 4 else tip + reach * 3 // 2
        fingers.append(_fit(digits.outline.points[start : stop + 1], tip - start, reach))
    return fingers


def deepest_point(gap: Points, first: Finger, second: Finger, softness: float) -> complex:
    """The bottom of the gap between two fingers, along the line that halves their angle."""
    return summit(gap, -(gap / unit(first.axis + second.axis)).real, softness)


def _fit(curve: Points, tip: int, reach: int) -> Finger:
    base = (curve[max(tip - reach * 3 // 4, 0)] + curve[: tip + reach * 3 // 4 + 1][-1]) / 2
    free_length = abs(curve[tip] - base) * 4 / 3
    finger = _frame(curve, curve[tip], unit(curve[tip] - base))
    depths = SHAFT * free_length
    mean_depth = (depths[0] + depths[-1]) / 2
    centred = depths - mean_depth
    for _ in range(2):
        middle = np.add(*finger.offsets(depths)) / 2
        slope = middle @ centred / (centred @ centred)
        origin = finger.origin - finger.axis * 1j * (
            middle.sum() / len(middle) - slope * mean_depth
        )
        finger = _frame(curve, origin, finger.axis * unit(1 + 1j * slope))
    return finger


def _frame(curve: Points, origin: complex, axis: complex) -> Finger:
    local = (origin - curve) / axis
    end = int(local.real.argmin())
    overshoot = local[end].real
    first, second = (
        np.maximum.accumulate(flank.real) - overshoot + 1j * flank.imag
        for flank in (local[end::-1], local[end:])
    )
    return Finger(origin - axis * overshoot, axis, (first, second))
