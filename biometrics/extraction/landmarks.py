"""The named places on a hand's outline."""

from dataclasses import dataclass
from enum import StrEnum

from biometrics.extraction.curves import Floats

FINGERS = ("thumb", "index", "middle", "ring", "little")


class Side(StrEnum):
    """Which hand it is, given that its palm faces the sensor."""

    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Landmarks:
    """Points are [x, y] in the image's pixels. Rows that stand for fingers put the thumb first."""

    tips: Floats
    """5 × 2: the middle of each finger's rounded end."""
    valleys: Floats
    """4 × 2: the bottom of each gap, from thumb–index to ring–little."""
    outer: Floats
    """3 × 2: P1, P2 and P3, across the little finger, the index and the thumb from a valley."""
    wrist: Floats
    """2 × 2: the ends of the wrist cut, the thumb's side first."""
    bases: Floats
    """5 × 2: midway between the two valleys or outer points beside each finger."""
    axes: Floats
    """5 × 2: unit vectors along the middle of each finger, towards its tip."""
    finger_widths: Floats
    """Five widths, each the mean over the finger's shaft."""
