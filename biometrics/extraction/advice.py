"""What the operator is told when a picture can't be used."""

from collections.abc import Iterable

from biometrics.extraction.landmarks import FINGERS

BLANK = "The picture is blank. Put the hand on the glass, palm down, and scan again."
NO_HAND = (
    "No open hand was found. Lay one hand flat with the fingers spread, against a plain "
    "background that is much darker or lighter than the skin."
)
TWO_HANDS = "There are two hands in the picture. Scan one hand, and keep the other out of view."
TOO_SMALL = (
    "The hand is too small in the picture to measure. Scan at 50 dpi or more, bring the camera "
    "closer, or use the original file and not a thumbnail."
)
BLURRED = (
    "The picture is blurred. Rest the hand on the glass and keep it still until the scan ends, "
    "or focus the camera."
)
PALM_CUT_OFF = "Part of the palm is cut off. Move the hand in until the wrist is in the picture."
UNCLEAR = (
    "The five fingers can't all be made out. Lay the hand flat, spread the fingers and thumb, and "
    "clear away shadows and anything that touches them."
)


def cut_off(fingers: Iterable[bool] = ()) -> str:
    """Names the fingers that are marked, thumb first, if it is known which they are."""
    return (
        f"The edge of the picture cuts off {_named(fingers) or 'fingertips'}. "
        "Move the hand towards the middle, so that every fingertip shows."
    )


def spread(gaps: Iterable[bool]) -> str:
    """Names the fingers beside each gap that is marked, from thumb–index to ring–little."""
    closed = [False, *gaps, False]
    fingers = [closed[number] or closed[number + 1] for number in range(5)]
    which = "all five fingers" if sum(fingers) > 3 else _named(fingers)
    return f"Fingers are touching. Spread {which} apart, and scan again."


def _named(marked: Iterable[bool]) -> str:
    names = [name for name, is_marked in zip(FINGERS, marked, strict=False) if is_marked]
    parts = ["the thumb"] if "thumb" in names else []
    if fingers := names[len(parts) :]:
        listed = " and ".join(filter(None, [", ".join(fingers[:-1]), fingers[-1]]))
        parts.append(f"the {listed} finger{'s' if len(fingers) > 1 else ''}")
    return " and ".join(parts)
