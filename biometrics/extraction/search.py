"""Find the one hand in a picture, or say why there is none."""

from biometrics.extraction.fingertips import MAX_CANDIDATES, Digits, choose_digits, find_tips
from biometrics.extraction.outline import trace
from biometrics.extraction.segmentation import Pixels, segment
from biometrics.problems import Problem, Unusable


def find_hand(pixels: Pixels, binarisation: str) -> Digits:
    for foreground in segment(pixels, binarisation):
        for outline in trace(foreground):
            tips = find_tips(outline)
            if 5 <= len(tips) <= MAX_CANDIDATES:
                digits = choose_digits(outline, tips)
                if digits.oddness < 0.25:
                    return digits
    raise Unusable(Problem.FINGERS_NOT_FOUND, "Spread all five fingers and scan again.")
