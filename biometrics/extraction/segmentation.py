"""Tell hand from background."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.problems import Problem, Unusable

Pixels = NDArray[np.uint8]

BINARISATIONS = ("adaptive", "fixed", "otsu", "ridler-calvard")
SKIN = 150
"""Typical skin in a `Foreground`, where typical background is 0."""
PAPER_THRESHOLD = 0.25
# Fingers darken as they curve away from the glass. Halfway, where Otsu's threshold lies, cuts
# into dark skin; a third of the way keeps the whole finger.
EDGE = SKIN // 3
# Less contrast than this, in grey levels, is sensor noise and stray light.
MIN_CONTRAST = 12
MIN_REDNESS = 6
THUMBNAIL_SIDE = 100


@dataclass(frozen=True)
class Foreground:
    """How much each pixel looks like the hand."""

    level: Pixels

    def mask(self) -> Pixels:
        return np.asarray(cv2.threshold(self.level, EDGE, 1, cv2.THRESH_BINARY)[1], np.uint8)


def segment(pixels: Pixels, binarisation: str) -> Iterator[Foreground]:
    """Readings of the picture, the likeliest first. The caller stops at one that shows a hand."""
    if binarisation not in BINARISATIONS:
        raise ValueError(f"{binarisation!r} is not one of {', '.join(BINARISATIONS)}")
    planes = [pixels] if pixels.ndim == 2 else list(cv2.split(pixels))
    if max(np.ptp(_thumbnail(plane)) for plane in planes) < MIN_CONTRAST:
        raise Unusable(
            Problem.BLANK, "The picture is blank. Put the hand on the glass and scan again."
        )
    levels = _adaptive(planes) if binarisation == "adaptive" else [_global(pixels, binarisation)]
    for level in levels:
        yield Foreground(np.asarray(cv2.GaussianBlur(level, (3, 3), 0), np.uint8))


def _adaptive(planes: list) -> Iterator[Pixels]:
    red, blue = planes[0], planes[-1]
    on_light = _has_light_background(_thumbnail(planes[len(planes) // 2]))
    # Skin of every tone is brightest in red and darkest in blue.
    brightness = cv2.bitwise_not(blue) if on_light else red
    hand = _upper_class(_thumbnail(brightness))
    by_brightness = _stretch(brightness, hand)
    if len(planes) == 3:
        # Red minus green is near zero on shadows, grey cloth and yellow, green or blue things.
        redness = cv2.subtract(red, planes[1])
        small = _thumbnail(redness)
        skin = _upper_class(small)
        if skin.any() and np.median(small[skin]) - np.median(_border(small)) >= MIN_REDNESS:
            if on_light:
                yield _stretch(redness, skin)
            else:
                yield np.minimum(by_brightness, _stretch(redness, skin, gain=2))
                yield _stretch(redness, skin)
    yield by_brightness


def _global(pixels: Pixels, binarisation: str) -> Pixels:
    """One threshold on grey, as in the papers, which assume a dark background."""
    from skimage import filters  # Slow to import, and only studies come here.

    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if binarisation == "fixed":
        hand = grey >= PAPER_THRESHOLD * 255
    elif binarisation == "otsu":
        hand = grey > filters.threshold_otsu(grey)
    else:
        hand = grey > filters.threshold_isodata(grey)
    return hand * np.uint8(2 * EDGE)


def _thumbnail(plane: Pixels) -> Pixels:
    stride = max(max(plane.shape) // THUMBNAIL_SIDE, 1)
    sparse = np.ascontiguousarray(plane[::stride, ::stride])
    return np.asarray(cv2.medianBlur(sparse, 3), np.uint8)


def _border(plane: NDArray) -> NDArray:
    """A ring a little inside the frame, clear of a scanner's own rim."""
    inset = min(plane.shape) // 30
    return np.concatenate([plane[inset], plane[-1 - inset], plane[:, inset], plane[:, -1 - inset]])


def _upper_class(thumbnail: Pixels) -> NDArray[np.bool_]:
    return cv2.threshold(thumbnail, 0, 1, cv2.THRESH_OTSU)[1] > 0


def _has_light_background(thumbnail: Pixels) -> bool:
    return bool(_border(_upper_class(thumbnail)).mean() > 0.5)


def _stretch(plane: Pixels, hand: NDArray[np.bool_], gain: float = 1) -> Pixels:
    """Map the background's median to 0 and the hand's to `gain` × SKIN."""
    if hand.all() or not hand.any():
        return np.zeros_like(plane)
    small = _thumbnail(plane)
    background = float(np.median(small[~hand]))
    slope = gain * SKIN / max(float(np.median(small[hand])) - background, 1)
    return np.asarray(cv2.addWeighted(plane, slope, plane, 0, -slope * background), np.uint8)
