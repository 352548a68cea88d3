"""Tell hand from background."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

BINARISATIONS = ("adaptive", "fixed", "otsu", "ridler-calvard")
SKIN = 150
"""Typical skin in a `Foreground`, where typical background is 0."""
PAPER_THRESHOLD = 0.25
# Fingers darken as they curve away from the glass. Halfway, where Otsu's threshold lies, cuts
# into dark skin; a quarter of the way keeps the whole finger.
DARK_EDGE, OTHER_DARK_EDGES = 0.25, (0.5, 0.15)
# Shadows on a light ground are nearly as dark as skin, and take on some of its colour.
LIGHT_EDGES, LIGHT_GREY_EDGES = (0.45, 0.6, 0.25), (0.6, 0.45)
# A silhouette's edge lies halfway. The others heal its cracks, or open its narrow gaps.
SILHOUETTE_EDGES = (0.5, 0.25, 0.7)
# How far its pixels stray from its two tones on average, as a share of their difference.
MAX_SILHOUETTE_SHADING = 0.015
# Less contrast than this, in grey levels, is sensor noise and stray light.
MIN_CONTRAST = 12
MIN_REDNESS = 6
THUMBNAIL_SIDE = 100
# No hand fills this share of a whole row or column.
SOLID = 0.98


@dataclass(frozen=True)
class Foreground:
    """One reading of a picture."""

    level: Pixels
    """How much each pixel looks like the hand."""
    threshold: float
    """The hand is where the level is higher."""
    brightness: Pixels
    """The picture itself, in which the line between touching fingers is dark."""
    margins: tuple[int, int, int, int] = (0, 0, 0, 0)
    """So many pixels at the left, top, right and bottom are a border drawn round the picture."""

    def mask(self) -> Pixels:
        return np.asarray(
            cv2.threshold(self.level, self.threshold, 1, cv2.THRESH_BINARY)[1], np.uint8
        )


def is_blank(pixels: Pixels) -> bool:
    tones = (_tones(np.asarray(plane, np.uint8)) for plane in cv2.split(_thumbnail(pixels)))
    return all(light - dark < MIN_CONTRAST for dark, light in tones)


def segment(pixels: Pixels, binarisation: str) -> Iterator[Foreground]:
    """Readings of the picture, the likeliest first. The caller stops at one that shows a hand."""
    if binarisation not in BINARISATIONS:
        raise ValueError(f"{binarisation!r} is not one of {', '.join(BINARISATIONS)}")
    planes = [np.asarray(plane, np.uint8) for plane in cv2.split(pixels)]
    adaptive = binarisation == "adaptive"
    for level, share in _adaptive(planes) if adaptive else [(_global(pixels, binarisation), 0.5)]:
        smoothed = np.asarray(cv2.GaussianBlur(level, (3, 3), 0), np.uint8)
        yield _without_border(Foreground(smoothed, share * SKIN, planes[0]))


def _without_border(foreground: Foreground) -> Foreground:
    """A border of the hand's own tone would join its wrist, and enclose it."""
    if foreground.level[[0, 0, -1, -1], [0, -1, 0, -1]].min() <= foreground.threshold:
        return foreground
    columns, rows = (foreground.mask().mean(axis=axis) < SOLID for axis in (0, 1))
    left, top, right, bottom = (
        int(run.argmax()) for run in (columns, rows, columns[::-1], rows[::-1])
    )
    inside = np.s_[top : len(rows) - bottom, left : len(columns) - right]
    level = np.zeros_like(foreground.level)
    level[inside] = foreground.level[inside]
    return replace(foreground, level=level, margins=(left, top, right, bottom))


def _adaptive(planes: Sequence[Pixels]) -> Iterator[tuple[Pixels, float]]:
    """Levels, each with the share of the way from background to skin at which the hand begins."""
    # Skin of every tone is brightest in red and darkest in blue.
    red, blue = planes[0], planes[-1]
    small = _thumbnail(planes[len(planes) // 2])
    is_on_dark = _border(_upper_class(small)).mean() < 0.5
    if len(planes) == 1 and _is_silhouette(small):
        for plane in (red, ~red) if is_on_dark else (~red, red):
            yield from product([_stretch(plane)], SILHOUETTE_EDGES)
    elif is_on_dark:
        yield _without_pegs(_stretch(red), planes), DARK_EDGE
        if (redness := _redness(planes)) is not None:
            yield np.minimum(_stretch(red), _stretch(redness, gain=2)), 1 / 3
            yield _stretch(redness), 1 / 3
        yield from product([_stretch(red)], OTHER_DARK_EDGES)
        # A hand that fills much of the picture's border hides which is the background.
        yield _stretch(~blue), 0.5
    elif (redness := _redness(planes)) is not None:
        yield from product([_stretch(redness)], LIGHT_EDGES)
    else:
        yield from product([_stretch(~blue)], LIGHT_GREY_EDGES)
        yield _stretch(red), 0.5


def _is_silhouette(thumbnail: Pixels) -> bool:
    dark, light = _tones(thumbnail)
    strays = np.minimum(np.abs(thumbnail - dark), np.abs(thumbnail - light))
    return bool(strays.mean() < MAX_SILHOUETTE_SHADING * (light - dark))


def _redness(planes: Sequence[Pixels]) -> Pixels | None:
    """Red minus green, if anything stands out by it. It is near zero on shadows and grey cloth."""
    if len(planes) == 1:
        return None
    redness = np.asarray(cv2.subtract(planes[0], planes[1]), np.uint8)
    small = _thumbnail(redness)
    skin = small[_upper_class(small)]
    stands_out = len(skin) and np.median(skin) - np.median(_border(small)) >= MIN_REDNESS
    return redness if stands_out else None


def _without_pegs(level: Pixels, planes: Sequence[Pixels]) -> Pixels:
    """Darken what is green, yellow or blue, as skin isn't under any usual light."""
    if len(planes) == 1:
        return level
    red, green, blue = planes
    too_green = cv2.subtract(green, cv2.addWeighted(red, 0.6, blue, 0.4, 6))
    too_blue = cv2.addWeighted(blue, 1, red, -1, -12)
    return np.asarray(cv2.addWeighted(level, 1, cv2.max(too_green, too_blue), -8, 0), np.uint8)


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
    return hand * np.uint8(SKIN)


def _thumbnail(pixels: Pixels) -> Pixels:
    """A sparse sample without the outermost part, where a scanner's own rim shows."""
    stride = max(max(pixels.shape[:2]) // THUMBNAIL_SIDE, 1)
    inset = min(pixels.shape[:2]) // 30
    sparse = pixels[inset : -inset or None : stride, inset : -inset or None : stride]
    return np.asarray(cv2.medianBlur(np.ascontiguousarray(sparse), 3), np.uint8)


def _border(plane: NDArray) -> NDArray:
    return np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])


def _upper_class(thumbnail: Pixels) -> NDArray[np.bool_]:
    return thumbnail > cv2.threshold(thumbnail, 0, 1, cv2.THRESH_OTSU)[0]


def _tones(thumbnail: Pixels) -> tuple[float, float]:
    """The medians of the darker and of the lighter pixels."""
    up_to = np.bincount(thumbnail.ravel()).cumsum()
    darker = thumbnail.size - np.count_nonzero(_upper_class(thumbnail))
    dark, light = up_to.searchsorted([max(darker / 2, 1), (darker + thumbnail.size) / 2])
    return float(dark), float(light)


def _stretch(plane: Pixels, gain: float = 1) -> Pixels:
    """Map the darker tone to 0, and the lighter to `gain` × SKIN."""
    dark, light = _tones(_thumbnail(plane))
    slope = gain * SKIN / max(light - dark, MIN_REDNESS)
    return np.asarray(cv2.addWeighted(plane, slope, plane, 0, -slope * dark), np.uint8)
