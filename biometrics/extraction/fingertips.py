"""Find the five fingers on an outline, roughly, and tell the thumb from the little finger.

Lengths are in palm radii.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.blobs import STEPS_PER_RADIUS
from biometrics.extraction.curves import Floats, Points, chords, peaks
from biometrics.extraction.mending import FINGER_WIDTHS
from biometrics.extraction.outline import Outline

# Walk so far both ways from a tip, and the walkers end up at most this many times as far apart.
# A right angle, such as the corner of a sleeve, gives 1.41.
FINGER_WALK, MAX_SPAN = 0.6, 1.3
# The end of a finger that lies against its neighbours is only a bump.
BUMP_WALK, BUMP_SPAN = 0.25, 1.75
MAX_TIP_ANGLE = np.radians(150)
MAX_TIPS = 10
# From the middle finger, as seen from the palm's centre. Further round lie the wrist's corners.
MAX_BEARINGS = np.radians([120, 60, 1, 60, 90])

# Rounded means of real hands, thumb first: from each valley to the tips on both its sides, between
# valleys, and from the palm's centre to each tip.
TYPICAL_FLANKS = np.array([1.35, 2.5, 1.7, 1.85, 1.9, 1.7, 1.95, 1.35])
TYPICAL_DISTANCES = np.array([*TYPICAL_FLANKS, 1.35, 0.52, 0.52, 2.25, 2.95, 3.05, 2.9, 2.55])


@dataclass(frozen=True)
class Digits:
    """An outline that starts at the wrist and reaches the thumb first, with indices into it."""

    outline: Outline
    clockwise: bool
    tips: list[int]
    valleys: list[int]
    proportions: Floats
    """The logarithm of each of TYPICAL_DISTANCES on this hand, over its typical value."""

    @property
    def oddness(self) -> float:
        return float(self.proportions.std())

    @property
    def gap_depths(self) -> Floats:
        """For each gap between fingers, the logarithm of its depth over the typical depth."""
        return self.proportions[: len(TYPICAL_FLANKS)].reshape(4, 2).mean(axis=1)


def find_tips(outline: Outline, walk: float = FINGER_WALK, span: float = MAX_SPAN) -> list[int]:
    """The indices of everything that sticks out like a finger, in order round the outline."""
    steps = round(walk * STEPS_PER_RADIUS)
    behind, ahead = chords(outline.points, steps)
    narrow = np.abs(ahead - behind) < span * walk * outline.radius
    # A valley is as narrow as a tip, but turns the other way.
    near_behind, near_ahead = chords(outline.points, STEPS_PER_RADIUS // 4)
    convex = np.angle(near_ahead.conj() * near_behind) % (2 * np.pi) < MAX_TIP_ANGLE
    return sorted(peaks(np.abs(ahead + behind) * (narrow & convex), steps * 3 // 2, MAX_TIPS))


def count_fingers(outline: Outline) -> int:
    """Only what is as long, straight and wide as a finger, as threads and frayed cuffs aren't."""
    tips = find_tips(outline)
    behind, ahead = (
        side[tips] / outline.radius for side in chords(outline.points, STEPS_PER_RADIUS)
    )
    span, reach = np.abs(ahead - behind), np.abs(ahead + behind) / 2
    return int(
        np.count_nonzero((span > FINGER_WIDTHS[0]) & (span < FINGER_WIDTHS[1]) & (reach > 0.8))
    )


def choose_digits(outline: Outline, tips: list[int]) -> Digits | None:
    """The five of these tips, and the direction round them, that look most like a hand."""
    if len(tips) < 5:
        return None
    count = len(outline.points)
    twice = np.tile(outline.points, 2)
    zigzags = _zigzags(twice, tips)
    corners = twice[zigzags]
    lines = [np.diff(corners), np.diff(corners[:, 1::2]), corners[:, ::2] - outline.centre]
    proportions = np.log(np.abs(np.hstack(lines)) / outline.radius / TYPICAL_DISTANCES + 1e-3)
    # Absolute deviations, so that one closed gap doesn't outweigh all the rest.
    misfits = np.abs(proportions - np.median(proportions, 1, keepdims=True)).sum(axis=1)
    rays = corners[:, ::2] - outline.centre
    misfits[(np.abs(np.angle(rays * rays[:, 2:3].conj())) > MAX_BEARINGS).any(axis=1)] = np.inf
    if misfits[choice := misfits.argmin()] == np.inf:
        return None
    best = zigzags[choice]

    direction = 1 if best[0] < best[-1] else -1
    wrist = (best[0] + best[-1] - direction * count) // 2
    indices = ((best - wrist) * direction).tolist()
    return Digits(
        outline.reordered((wrist + direction * np.arange(count)) % count),
        clockwise=direction == 1,
        tips=indices[::2],
        valleys=indices[1::2],
        proportions=proportions[choice],
    )


def _zigzags(twice: Points, tips: list[int]) -> NDArray[np.intp]:
    """Tips and valleys in turn, for every five tips, first tip and direction, over two laps."""

    @cache
    def valley(start: int, stop: int) -> int:
        gap = twice[start + 1 : stop]
        return start + 1 + int((np.abs(gap - twice[start]) + np.abs(gap - twice[stop])).argmax())

    laps = [*tips, *(tip + len(twice) // 2 for tip in tips)]
    clockwise = np.array(
        [
            [first, *(index for a, b in pairwise((first, *rest)) for index in (valley(a, b), b))]
            for number, first in enumerate(tips)
            for rest in combinations(laps[number + 1 : number + len(tips)], 4)
        ]
    )
    return np.vstack([clockwise, clockwise[:, ::-1]])
