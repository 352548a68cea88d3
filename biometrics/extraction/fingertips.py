"""Find the five fingers on an outline, roughly, and tell the thumb from the little finger."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from biometrics.extraction.curves import Points
from biometrics.extraction.outline import STEPS_PER_RADIUS, Outline

# Walk this many palm radii both ways from a tip, and the two walkers end up at most so far apart.
# The short walk rejects corners (a right angle gives 0.85); the long one, pegs and other bumps.
SHORT_WALK, SHORT_SPAN = 0.6, 0.76
LONG_WALK, LONG_SPAN = 1.0, 1.2
MAX_CANDIDATES = 9

# From each valley to the tips on both sides, then between valleys, thumb first, in palm radii.
TYPICAL_DISTANCES = np.array([1.4, 2.6, 1.8, 1.95, 1.95, 1.75, 1.95, 1.4, 1.35, 0.52, 0.52])


@dataclass(frozen=True)
class Digits:
    """An outline that starts at the wrist and reaches the thumb first, with indices into it."""

    points: Points
    on_border: np.ndarray
    radius: float
    clockwise: bool
    tips: list[int]
    valleys: list[int]
    oddness: float
    """How far the proportions are from a typical hand's, as a root mean square of log ratios."""


def find_tips(outline: Outline) -> list[int]:
    """The indices of everything that sticks out like a finger, in order round the outline."""
    points = outline.points
    short, long = (round(walk * STEPS_PER_RADIUS) for walk in (SHORT_WALK, LONG_WALK))
    behind, ahead = np.roll(points, short) - points, np.roll(points, -short) - points
    span = np.abs(ahead - behind) / outline.radius
    long_span = np.abs(np.roll(points, long) - np.roll(points, -long)) / outline.radius
    convex = (ahead.conj() * behind).imag > 0
    reach = np.where(convex & (span < SHORT_SPAN) & (long_span < LONG_SPAN), abs(ahead + behind), 0)

    tips = []
    while len(tips) < 2 * MAX_CANDIDATES and reach[tip := int(reach.argmax())] > 0:
        tips.append(tip)
        reach.put(np.arange(tip - long, tip + long), 0, mode="wrap")
    return sorted(tips)


def choose_digits(outline: Outline, tips: list[int]) -> Digits:
    """The five of these tips, and the direction round them, that look most like a hand."""
    readings = (
        digits for five in combinations(tips, 5) for digits in _both_ways(outline, np.array(five))
    )
    return min(readings, key=lambda digits: digits.oddness)


def _both_ways(outline: Outline, tips: np.ndarray) -> list[Digits]:
    count = len(outline.points)
    gaps = (np.roll(tips, -1) - tips) % count
    wrist = tips[gaps.argmax()] + gaps.max() // 2
    points, on_border = np.roll(outline.points, -wrist), np.roll(outline.on_border, -wrist)
    tips = np.sort((tips - wrist) % count)
    valleys = np.array([a + _farthest_from_ends(points[a : b + 1]) for a, b in pairwise(tips)])
    return [
        _digits(points, on_border, outline.radius, True, tips, valleys),
        _digits(
            points[::-1],
            on_border[::-1],
            outline.radius,
            False,
            count - 1 - tips[::-1],
            count - 1 - valleys[::-1],
        ),
    ]


def _farthest_from_ends(curve: Points) -> int:
    return int((np.abs(curve - curve[0]) + np.abs(curve - curve[-1])).argmax())


def _digits(
    points: Points,
    on_border: np.ndarray,
    radius: float,
    clockwise: bool,
    tips: np.ndarray,
    valleys: np.ndarray,
) -> Digits:
    zigzag = points[np.sort(np.append(tips, valleys))]
    distances = np.abs(np.append(np.diff(zigzag), np.diff(points[valleys])))
    oddness = float(np.log(np.maximum(distances, 1) / TYPICAL_DISTANCES).std())
    return Digits(points, on_border, radius, clockwise, tips.tolist(), valleys.tolist(), oddness)
