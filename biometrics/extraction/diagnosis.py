"""What to say of a picture in which no hand could be measured. Lengths are in palm radii."""

import numpy as np

from biometrics.extraction import advice
from biometrics.extraction.blobs import STEPS_PER_RADIUS
from biometrics.extraction.checks import check_picture
from biometrics.extraction.curves import enclosed_area
from biometrics.extraction.fingertips import (
    BUMP_SPAN,
    BUMP_WALK,
    choose_digits,
    count_fingers,
    find_tips,
)
from biometrics.extraction.mending import FINGER_WIDTHS
from biometrics.extraction.outline import Outline
from biometrics.problems import Problem, Unusable
from biometrics.scan import Scan

# The logarithm of the share of its usual depth under which a gap is called closed.
CLOSED_DEPTH = -0.35
# A hand, with or without its forearm: its area, its outline, and how much of that may be frame.
HAND_AREAS, MAX_PERIMETER, MAX_FRAME_SHARE = (4, 16), 50, 0.3
# Of the picture's shorter side. Anything smaller that isn't plainly a hand is a smudge.
MIN_SHARE_OF_PICTURE = 0.06
# Of its area. Noise is bright all over.
MAX_SHARE_OF_PICTURE = 0.7
# A wrist in shadow reaches the frame in shreds, whose edges are fainter than this.
MIN_STUMP_CONTRAST = 0.45


def diagnose(outlines: list[Outline], scan: Scan, complaint: Unusable | None) -> Unusable:
    """The first cause that applies. `complaint` is what a check said of five fingers."""
    hands = [
        outline
        for outline in outlines
        if may_be_hand(outline, scan) and (find_tips(outline) or _count_stumps(outline) > 1)
    ]
    # Blur and the frame hide fingers, so they come before any complaint about those.
    for outline in hands:
        try:
            check_picture(outline, scan.reduction)
        except Unusable as refusal:
            return refusal
        # Beside four whole fingers, several stumps are only a bracelet or a frayed cuff.
        stumps, whole = _count_stumps(outline), count_fingers(outline)
        if (stumps > 1 and whole < 4) or (stumps == 1 and whole in (3, 4)):
            return Unusable(Problem.FINGERTIPS_CUT_OFF, advice.cut_off())
    if complaint:
        return complaint
    if not hands:
        return Unusable(Problem.NO_HAND, advice.NO_HAND)
    digits = choose_digits(hands[0], find_tips(hands[0], BUMP_WALK, BUMP_SPAN))
    if digits and (closed := digits.gap_depths < CLOSED_DEPTH).any():
        return Unusable(Problem.FINGERS_TOUCHING, advice.spread(closed))
    return Unusable(Problem.FINGERS_NOT_FOUND, advice.UNCLEAR)


def may_be_hand(outline: Outline, scan: Scan) -> bool:
    """Whether an object has a hand's bulk, unlike noise, stray light or a smudge."""
    area = abs(enclosed_area(outline.points))
    return bool(
        HAND_AREAS[0] < area / outline.radius**2 < HAND_AREAS[1]
        and area < MAX_SHARE_OF_PICTURE * np.prod(scan.size)
        and len(outline.points) < MAX_PERIMETER * STEPS_PER_RADIUS
        and outline.radius > MIN_SHARE_OF_PICTURE * min(scan.size)
        and outline.on_frame.mean() < MAX_FRAME_SHARE
    )


def _count_stumps(outline: Outline) -> int:
    """How often something as wide as a finger, and with edges as clear, runs into the frame."""
    on_frame, sides = outline.on_frame, np.arange(3, 13)
    starts = np.flatnonzero(on_frame & ~np.roll(on_frame, 1))
    stumps = 0
    for start in starts:
        length = np.roll(on_frame, -start).argmin()
        edges = outline.contrast.take([start - sides, start + length + sides], mode="wrap")
        is_clear = edges.mean(axis=1).min() > MIN_STUMP_CONTRAST
        stumps += bool(is_clear and FINGER_WIDTHS[0] < length / STEPS_PER_RADIUS < FINGER_WIDTHS[1])
    return stumps
