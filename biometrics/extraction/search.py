"""Find the one hand in a picture, or say why there is none."""

from biometrics.extraction import advice, checks
from biometrics.extraction.anatomy import Anatomy, locate
from biometrics.extraction.diagnosis import diagnose, may_be_hand
from biometrics.extraction.fingertips import Digits, choose_digits, count_fingers, find_tips
from biometrics.extraction.outline import Outline, trace
from biometrics.extraction.segmentation import is_blank, segment
from biometrics.problems import Problem, Unusable
from biometrics.scan import Scan

# Looser than any hand that is accepted, so that a badly placed one is told what is wrong with it.
HAND_LIKE = 0.3
# Among the many bumps of noise, five can be that hand-like by chance, but not this.
PLAINLY_A_HAND = 0.12
# Two hands show this many fingers even if their thumbs meet.
TWO_HANDS_FINGERS = 8
# A stray patch, such as a lit corner, can have so many spikes that pass for fingers.
STRAY_SPIKES = 2
# A ring or a shadow may cause these, so another reading of the picture may do better.
WORTH_ANOTHER_READING = (Problem.FINGERS_TOUCHING, Problem.FINGERS_NOT_FOUND, Problem.PALM_CUT_OFF)


def find_hand(scan: Scan, binarisation: str) -> Anatomy:
    """Read the picture in one way after another, until one shows a hand that passes every check."""
    if min(scan.pixels.shape[:2]) < 3 * checks.MIN_RADIUS:
        raise Unusable(Problem.TOO_SMALL, advice.TOO_SMALL)
    if is_blank(scan.pixels):
        raise Unusable(Problem.BLANK, advice.BLANK)

    readings: list[list[Outline]] = []
    complaint = None
    for foreground in segment(scan.pixels, binarisation):
        readings.append([outline.enlarged(scan.reduction) for outline in trace(foreground)])
        if digits := _likeliest_hand(readings[-1]):
            _check_alone(digits, readings[-1])
            try:
                return _examine(digits, scan.reduction)
            except Unusable as refusal:
                if digits.oddness > PLAINLY_A_HAND and not may_be_hand(digits.outline, scan):
                    continue
                if not complaint and refusal.problem not in WORTH_ANOTHER_READING:
                    raise
                complaint = complaint or refusal
    raise diagnose(readings[0], scan, complaint)


def _likeliest_hand(outlines: list[Outline]) -> Digits | None:
    found = (choose_digits(outline, find_tips(outline)) for outline in outlines)
    hands = [digits for digits in found if digits and digits.oddness < HAND_LIKE]
    return min(hands, key=lambda digits: digits.oddness, default=None)


def _check_alone(digits: Digits, outlines: list[Outline]) -> None:
    alike = [other for other in outlines if 0.5 < other.radius / digits.outline.radius < 2]
    if (
        sum(count for count in map(count_fingers, alike) if count > STRAY_SPIKES)
        >= TWO_HANDS_FINGERS
    ):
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
