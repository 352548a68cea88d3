"""From five rough fingertips to exact landmarks and the wrist cut."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from biometrics.extraction.curves import Floats, Points, summit, to_pairs, unit
from biometrics.extraction.fingers import SHAFT, Finger, deepest_point, fit_fingers
from biometrics.extraction.fingertips import Digits
from biometrics.extraction.landmarks import Landmarks, Side

# A landmark is the average of the outline within this many palm radii of its extreme.
SOFTNESS = 0.02
# The middle of a finger's end is judged at these depths, in palm radii.
TIP_DEPTHS = np.array([0.05, 0.1, 0.15])
# Fingers swing, so the palm's axis is taken at this angle to the line through their outer valleys.
PALM_AXIS = np.radians(78)
# The wrist cut lies this many palm widths (P1–P2) below the base of the middle finger: across the
# heel of the hand, above where sleeves, bracelets and the shadow of a raised wrist begin.
WRIST_DEPTH = 1.05
# If the outline ends sooner, the cut lies this share of that depth above its end.
HEEL = 0.03


@dataclass(frozen=True)
class Anatomy:
    """A hand's parts as complex points, in the image's pixels."""

    side: Side
    contour: Points
    """From the wrist cut on the thumb's side, round the fingers, to its other end."""
    fingers: list[Finger]
    tips: Points
    valleys: Points
    outer: Points

    @property
    def base_ends(self) -> Points:
        """5 × 2: the valley or outer point on each side of a finger, the thumb's side first."""
        (p1, p2, p3), (v0, v1, v2, v3) = self.outer, self.valleys
        return np.array([[p3, v0], [p2, v1], [v1, v2], [v2, v3], [v3, p1]])

    @property
    def bases(self) -> Points:
        return self.base_ends.mean(axis=1)

    @property
    def lengths(self) -> Floats:
        return np.abs(self.tips - self.bases)

    @cached_property
    def finger_widths(self) -> Floats:
        pairs = zip(self.fingers, self.lengths, strict=True)
        return np.array([finger.widths(SHAFT * length).mean() for finger, length in pairs])

    @property
    def palm_width(self) -> float:
        return abs(self.outer[0] - self.outer[1])

    def depths(self, points: Points) -> Floats:
        """How far towards the wrist these lie from the base of the middle finger."""
        return _depths(points, self.valleys, self.side)

    def landmarks(self) -> Landmarks:
        return Landmarks(
            tips=to_pairs(self.tips),
            valleys=to_pairs(self.valleys),
            outer=to_pairs(self.outer),
            wrist=to_pairs(self.contour[[0, -1]]),
            bases=to_pairs(self.bases),
            axes=to_pairs([finger.axis for finger in self.fingers]),
            finger_widths=self.finger_widths,
        )


def locate(digits: Digits) -> Anatomy:
    points, tips = digits.outline.points, digits.tips
    softness = SOFTNESS * digits.outline.radius
    fingers = fit_fingers(digits)
    valleys = np.array(
        [
            deepest_point(points[start:stop], *pair, softness)
            for (start, stop), pair in zip(pairwise(tips), pairwise(fingers), strict=True)
        ]
    )
    little, thumb = tips[4] - digits.valleys[3], digits.valleys[0] - tips[0]
    # The hand's outer edges curve round their valleys, so the usual softness would reach too far.
    outer = [
        _nearest(points[tips[4] : tips[4] + little * 3 // 2], valleys[3], softness / 6),
        _nearest(points[digits.valleys[0] : tips[1]], valleys[1], softness),
        _nearest(points[max(tips[0] - thumb * 3 // 2, 0) : tips[0]], valleys[0], softness / 6),
    ]
    # Clockwise on screen, a left palm with its fingers up comes to the thumb first.
    side = Side.LEFT if digits.clockwise else Side.RIGHT
    depths = _depths(points, valleys, side)
    p3, p1 = (int(np.abs(points - outer[number]).argmin()) for number in (2, 0))
    return Anatomy(
        side=side,
        contour=_cut_wrist(points, depths, p3, p1, WRIST_DEPTH * abs(outer[0] - outer[1])),
        fingers=fingers,
        tips=np.array([_tip(finger, digits.outline.radius) for finger in fingers]),
        valleys=valleys,
        outer=np.array(outer),
    )


def _depths(points: Points, valleys: Points, side: Side) -> Floats:
    turn = PALM_AXIS if side is Side.LEFT else -PALM_AXIS
    upwards = unit(valleys[1] - valleys[3]) * np.exp(1j * turn)
    return ((valleys[1:3].mean() - points) / upwards).real


def _tip(finger: Finger, radius: float) -> complex:
    """Where the middle of the finger's rounded end meets the outline."""
    middle = finger.offsets(TIP_DEPTHS * radius).mean()
    first, second = finger.flanks
    cap = np.append(first[12:0:-1], second[:13])
    cap = cap[np.argsort(cap.imag)]
    return finger.origin - finger.axis * complex(np.interp(middle, cap.imag, cap.real), middle)


def _nearest(curve: Points, point: complex, softness: float) -> complex:
    return summit(curve, -np.abs(curve - point), softness)


def _cut_wrist(points: Points, depths: Floats, p3: int, p1: int, wanted: float) -> Points:
    """Keep the outline above the wanted depth, or above its lowest part if it ends sooner."""
    around = np.append(np.arange(p1, len(points)), np.arange(p3 + 1))
    # A thumb that is stretched out sideways starts lower than that, and stays whole.
    depth = min(max(wanted, depths[p3]), depths[around].max() - HEEL * wanted)
    below = np.flatnonzero(depths[around] >= depth)
    last, first = around[below[0]], around[below[-1]]
    kept = np.arange(first, last + 1 + (len(points) if last <= first else 0)) % len(points)
    contour = points[kept]
    for end, inner in ((0, 1), (-1, -2)):
        outside, inside = depths[kept[end]], depths[kept[inner]]
        share = np.clip((outside - depth) / max(outside - inside, 1e-9), 0, 1)
        contour[end] += share * (contour[inner] - contour[end])
    return contour
