"""Find the one hand in a picture, or say why there is none. Lengths are in palm radii."""

import numpy as np

from biometrics.extraction import advice, checks
from biometrics.extraction.anatomy import Anatomy, locate
from biometrics.extraction.blobs import STEPS_PER_RADIUS
from biometrics.extraction.curves import enclosed_area
from biometrics.extraction.fingertips import (
    BUMP_SPAN,
    BUMP_WALK,
    Digits,
    choose_digits,
    count_fingers,
    find_tips,
)
from biometrics.extraction.mending import FINGER_WIDTHS
from biometrics.extraction.outline import Outline, trace
from biometrics.extraction.segmentation import is_blank, segment
from biometrics.problems import Problem, Unusable
from biometrics.scan import Scan

# Looser than any hand that is accepted, so that a badly placed one is told what is wrong with it.
HAND_LIKE = 0.3
# Among the many bumps of noise, five can be that hand-like by chance, but not this.
PLAINLY_A_HAND = 0.12
# The logarithm of the share of its usual depth under which a gap is called closed.
CLOSED_DEPTH = -0.35
# A hand, with or without its forearm: its area, its outline, and how much of that may be frame.
HAND_AREAS, MAX_PERIMETER, MAX_FRAME_SHARE = (4, 16), 50, 0.3
# Of the picture's shorter side. Anything smaller that isn't plainly a hand is a smudge.
MIN_SHARE_OF_PICTURE = 0.06
# Of its area. Noise is bright all over.
MAX_SHARE_OF_PICTURE = 0.7
# Two hands show this many fingers even if their thumbs meet.
TWO_HANDS_FINGERS = 8
# A ring or a shadow may cause these, so another reading of the picture may do better.
WORTH_ANOTHER_READING = (Problem.FINGERS_TOUCHING, Problem.FINGERS_NOT_FOUND, Problem.PALM_CUT_OFF)


def find_hand(scan: Scan, binarisation: str) -> Anatomy:
    """Read the picture in one way after another, until one shows a hand that passes every check."""
    if min(scan.pixels.shape[:2]) < 3 * checks.MIN_RADIUS:
        raise Unusable(Problem.TOO_SMALL, advice.TOO_SMALL)
    if is_blank(scan.pixels):
        raise Unusable(Problem.BLANK, advice.BLANK)

    readings: list[list[Outline]] = []
    refusals: list[Unusable] = []
    for foreground in segment(scan.pixels, binarisation):
        readings.append([outline.enlarged(scan.reduction) for outline in trace(foreground)])
        if digits := _likeliest_hand(readings[-1]):
            _check_alone(digits, readings[-1])
            try:
                return _examine(digits, scan.reduction)
            except Unusable as refusal:
                if digits.oddness > PLAINLY_A_HAND and not _may_be_hand(digits.outline, scan):
                    continue
                if not refusals and refusal.problem not in WORTH_ANOTHER_READING:
                    raise
                refusals.append(refusal)
    hands = [
        outline
        for outline in readings[0]
        if _may_be_hand(outline, scan) and (find_tips(outline) or _count_stumps(outline) > 1)
    ]
    for outline in hands:
        _check_unmeasured(outline, scan.reduction)
    raise refusals[0] if refusals else _diagnose(hands)


def _likeliest_hand(outlines: list[Outline]) -> Digits | None:
    found = (choose_digits(outline, find_tips(outline)) for outline in outlines)
    hands = [digits for digits in found if digits and digits.oddness < HAND_LIKE]
    return min(hands, key=lambda digits: digits.oddness, default=None)


def _check_alone(digits: Digits, outlines: list[Outline]) -> None:
    alike = [other for other in outlines if 0.5 < other.radius / digits.outline.radius < 2]
    if sum(map(count_fingers, alike)) >= TWO_HANDS_FINGERS:
        raise Unusable(Problem.TWO_HANDS, advice.TWO_HANDS)


def _examine(digits: Digits, reduction: int) -> Anatomy:
    checks.check_picture(digits.outline, reduction)
    checks.check_fingertips(digits)
    anatomy = locate(digits)
    checks.check_rounded(digits, anatomy)
    checks.check_gaps(digits)
    checks.check_outline(digits, anatomy)
    checks.check_palm(digits, anatomy)
    return anatomy


def _may_be_hand(outline: Outline, scan: Scan) -> bool:
    """Whether an object has a hand's bulk, unlike noise, stray light or a smudge."""
    area = abs(enclosed_area(outline.points))
    return bool(
        HAND_AREAS[0] < area / outline.radius**2 < HAND_AREAS[1]
        and area < MAX_SHARE_OF_PICTURE * np.prod(scan.size)
        and len(outline.points) < MAX_PERIMETER * STEPS_PER_RADIUS
        and outline.radius > MIN_SHARE_OF_PICTURE * min(scan.size)
        and outline.on_frame.mean() < MAX_FRAME_SHARE
    )


def _check_unmeasured(outline: Outline, reduction: int) -> None:
    """The causes that hide fingers, and so come before any complaint about the fingers."""
    checks.check_picture(outline, reduction)
    stumps = _count_stumps(outline)
    if stumps > 1 or (stumps and count_fingers(outline) in (3, 4)):
        raise Unusable(Problem.FINGERTIPS_CUT_OFF, advice.cut_off())


def _diagnose(hands: list[Outline]) -> Unusable:
    """Why no five fingers were found."""
    if not hands:
        return Unusable(Problem.NO_HAND, advice.NO_HAND)
    digits = choose_digits(hands[0], find_tips(hands[0], BUMP_WALK, BUMP_SPAN))
    if digits and (closed := digits.gap_depths < CLOSED_DEPTH).any():
        return Unusable(Problem.FINGERS_TOUCHING, advice.spread(closed))
    return Unusable(Problem.FINGERS_NOT_FOUND, advice.UNCLEAR)


def _count_stumps(outline: Outline) -> int:
    """How often something as wide as a finger runs into the frame."""
    on_frame = np.roll(outline.on_frame, -outline.on_frame.argmin())
    changes = np.flatnonzero(np.diff(np.append(on_frame, False)))
    widths = (changes[1::2] - changes[::2]) / STEPS_PER_RADIUS
    return int(np.count_nonzero((widths > FINGER_WIDTHS[0]) & (widths < FINGER_WIDTHS[1])))
