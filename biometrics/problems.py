"""Why a file or a hand can't be used, and what the operator should do about it."""

from enum import StrEnum


class Problem(StrEnum):
    """The codes that commands, the API and reports give for a refusal."""

    # The file
    NOT_AN_IMAGE = "not_an_image"
    TRUNCATED = "truncated"
    SEVERAL_PAGES = "several_pages"
    TOO_LARGE = "too_large"
    # The picture
    BLANK = "blank"
    NO_HAND = "no_hand"
    TWO_HANDS = "two_hands"
    TOO_SMALL = "too_small"
    BLURRED = "blurred"
    # The placement
    FINGERTIPS_CUT_OFF = "fingertips_cut_off"
    PALM_CUT_OFF = "palm_cut_off"
    FINGERS_TOUCHING = "fingers_touching"
    FINGERS_NOT_FOUND = "fingers_not_found"


class Unusable(Exception):
    """A scan was refused. `advice` names the cause and says what to do, in a sentence or two."""

    def __init__(self, problem: Problem, advice: str) -> None:
        super().__init__(problem, advice)
        self.problem = problem
        self.advice = advice

    def __str__(self) -> str:
        return self.advice
