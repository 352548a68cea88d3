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
CLOSED_HAND_LIKE = 0.3
# The area of a hand, with or without its forearm, and how much of its outline may be frame.
HAND_AREAS = (4.5, 16)
MAX_FRAME_SHARE = 0.35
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

    readings, refusals = [], []
    for foreground in segment(scan.pixels, binarisation):
        readings.append([outline.enlarged(scan.reduction) for outline in trace(foreground)])
        if digits := _likeliest_hand(readings[-1]):
            try:
                return _examine(digits, readings[-1], scan.reduction)
            except Unusable as refusal:
                if not refusals and refusal.problem not in WORTH_ANOTHER_READING:
                    raise
                refusals.append(refusal)
    raise refusals[0] if refusals else _diagnose(readings[0], scan.reduction)


def _likeliest_hand(outlines: list[Outline]) -> Digits | None:
    found = (choose_digits(outline, find_tips(outline)) for outline in outlines)
    hands = [digits for digits in found if digits and digits.oddness < HAND_LIKE]
    return min(hands, key=lambda digits: digits.oddness, default=None)


def _examine(digits: Digits, outlines: list[Outline], reduction: int) -> Anatomy:
    alike = [other for other in outlines if 0.5 < other.radius / digits.outline.radius < 2]
    if sum(map(count_fingers, alike)) >= TWO_HANDS_FINGERS:
        raise Unusable(Problem.TWO_HANDS, advice.TWO_HANDS)
    checks.check_picture(digits.outline, reduction)
    checks.check_fingertips(digits)
    checks.check_gaps(digits)
    anatomy = locate(digits)
    checks.check_outline(digits, anatomy)
    checks.check_palm(anatomy)
    return anatomy


def _diagnose(outlines: list[Outline], reduction: int) -> Unusable:
    """Why no five fingers were found."""
    for outline in filter(_may_be_hand, outlines):
        tips, stumps = find_tips(outline), _count_stumps(outline)
        if stumps and stumps + np.count_nonzero(~outline.on_frame[tips]) >= 3:
            return Unusable(Problem.FINGERTIPS_CUT_OFF, advice.cut_off())
        if not tips:
            continue
        checks.check_picture(outline, reduction)
        digits = choose_digits(outline, find_tips(outline, BUMP_WALK, BUMP_SPAN))
        if digits and (shallow := digits.gap_depths < -CLOSED_HAND_LIKE).any():
            return Unusable(Problem.FINGERS_TOUCHING, advice.spread(shallow))
        return Unusable(Problem.FINGERS_NOT_FOUND, advice.UNCLEAR)
    return Unusable(Problem.NO_HAND, advice.NO_HAND)


def _may_be_hand(outline: Outline) -> bool:
    area = enclosed_area(outline.points) / outline.radius**2
    return HAND_AREAS[0] < area < HAND_AREAS[1] and outline.on_frame.mean() < MAX_FRAME_SHARE


def _count_stumps(outline: Outline) -> int:
    """How often something as wide as a finger runs into the frame."""
    on_frame = np.roll(outline.on_frame, -outline.on_frame.argmin())
    changes = np.flatnonzero(np.diff(np.append(on_frame, False)))
    widths = (changes[1::2] - changes[::2]) / STEPS_PER_RADIUS
    return int(np.count_nonzero((widths > FINGER_WIDTHS[0]) & (widths < FINGER_WIDTHS[1])))
