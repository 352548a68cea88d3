"""An object's outline, to a fraction of a pixel."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.blobs import Blob, find_blobs
from biometrics.extraction.curves import Floats, Points, outward_normals, resample, sample, smooth
from biometrics.extraction.mending import FINGER_AREAS, cover_rings, find_seams, open_seams
from biometrics.extraction.notches import deepen_notches
from biometrics.extraction.segmentation import SKIN, Foreground

# A hand can be this much smaller than a sleeve or a stray patch beside it.
MIN_SHARE_OF_LARGEST = 0.15
MAX_OBJECTS = 4
# How far to either side of the mask's edge the true edge is looked for, in palm radii.
EDGE_SEARCH = 0.04
MIN_EDGE_SEARCH_PIXELS = 2.5
# The sensor, the smoothing of the level and interpolation spread any edge by this many pixels.
PIXEL_BLUR = 1.1


@dataclass(frozen=True)
class Outline:
    """A closed curve, clockwise on screen as it is traced."""

    points: Points
    centre: complex
    radius: float
    """Of the circle inside the palm, and so about half the palm's width."""
    on_frame: NDArray[np.bool_]
    """Where the curve follows the picture's frame and not the object."""
    on_seam: NDArray[np.bool_]
    """Where it runs between touching fingers."""
    contrast: Floats
    """How far the level falls across the edge at each point, as a share of skin's."""
    blur: float
    """The standard deviation of the picture's blur, in palm radii."""

    def reordered(self, order: NDArray[np.intp]) -> Self:
        return replace(
            self,
            points=self.points[order],
            on_frame=self.on_frame[order],
            on_seam=self.on_seam[order],
            contrast=self.contrast[order],
        )

    def enlarged(self, factor: int) -> Self:
        """From the pixels of a reduced picture to those of the image."""
        shift = (factor - 1) * (0.5 + 0.5j)
        return replace(
            self,
            points=self.points * factor + shift,
            centre=self.centre * factor + shift,
            radius=self.radius * factor,
        )


def trace(foreground: Foreground) -> list[Outline]:
    """The outlines of the largest objects, largest first. Holes and specks are ignored."""
    blobs = find_blobs(foreground)
    return [
        _trace(blob, blobs, foreground)
        for blob in blobs[:MAX_OBJECTS]
        if blob.area >= MIN_SHARE_OF_LARGEST * blobs[0].area and blob.is_compact
    ]


def _trace(blob: Blob, blobs: list[Blob], foreground: Foreground) -> Outline:
    if covered := cover_rings(foreground, blob, blobs):
        foreground, blob = covered, _again(blob, covered)
    if seams := find_seams(foreground, blob):
        foreground = open_seams(foreground, seams)
        blob = _again(blob, foreground)

    centre, radius = blob.palm
    reach = max(EDGE_SEARCH * radius, MIN_EDGE_SEARCH_PIXELS)
    points = resample(_snap_to_edge(blob.loop, foreground, reach), blob.spacing)
    points = deepen_notches(points, centre, radius, foreground.level)
    on_frame = _on_frame(points, foreground)
    on_seam = np.zeros(len(points), bool)
    for seam in seams:
        on_seam |= np.abs(points - seam[:, None]).min(axis=0) < reach
    profiles = _profiles(points, foreground, np.linspace(-reach, reach, 5))
    contrast = (profiles[:, :2].max(axis=1) - profiles[:, 2:].min(axis=1)) / SKIN
    blur = _blur(points, foreground, radius)
    return Outline(points, centre, radius, on_frame, on_seam, contrast, blur)


def _again(blob: Blob, mended: Foreground) -> Blob:
    """The same object in a mended mask, unless mending has cut a finger off it."""
    around = [other for other in find_blobs(mended) if other.contains(blob.palm[0])]
    same = min(around, key=lambda other: abs(other.area - blob.area), default=blob)
    lost = (blob.area - same.area) / blob.palm[1] ** 2
    return same if same.is_compact and lost < FINGER_AREAS[0] else blob


def _on_frame(points: Points, foreground: Foreground) -> NDArray[np.bool_]:
    height, width = foreground.level.shape
    left, top, right, bottom = foreground.margins
    x, y = points.real, points.imag
    return (
        (x < left + 0.8) | (y < top + 0.8) | (x > width - right - 1.8) | (y > height - bottom - 1.8)
    )


def _profiles(loop: Points, foreground: Foreground, offsets: NDArray, every: int = 1) -> Floats:
    """The level at these distances outwards from each point, or from every so many."""
    places = loop[::every, None] + outward_normals(loop)[::every, None] * offsets
    return sample(foreground.level, places).astype(np.float64)


def _snap_to_edge(loop: Points, foreground: Foreground, reach: float) -> Points:
    """Move each point along its normal to where the level falls fastest.

    Unlike a threshold's crossing, that place stays put when the light or the skin's tone changes.
    """
    offsets = np.linspace(-reach, reach, 11)
    falls = np.maximum(-np.diff(_profiles(loop, foreground, offsets)), 0) ** 2 + 1e-6
    shifts = falls @ ((offsets[1:] + offsets[:-1]) / 2) / falls.sum(axis=1)
    snapped = loop + shifts * outward_normals(loop) * ~_on_frame(loop, foreground)
    # Smoothing pulls tips and valleys in, so what it removed is smoothed too and put back.
    smoothed = smooth(snapped, 1.0)
    return smoothed + smooth(snapped - smoothed, 1.0)


def _blur(loop: Points, foreground: Foreground, radius: float) -> float:
    """Judged by the sharper edges in each of four directions, since movement blurs only one.

    A step that is blurred by a Gaussian is σ√(2π) times as high as it is steep.
    """
    every, step = 4, 0.03 * radius
    profiles = _profiles(loop, foreground, np.arange(-10, 11) * step, every)
    heights = profiles[:, :10].max(axis=1) - profiles[:, 10:].min(axis=1)
    slopes = np.maximum(-np.diff(profiles[:, 6:15]).min(axis=1), 1) / step
    sigmas = heights / slopes / np.sqrt(2 * np.pi)
    directions = np.rint(np.angle(outward_normals(loop)[::every]) * 4 / np.pi) % 4
    groups = (np.sort(sigmas[(directions == each) & (heights > SKIN / 3)]) for each in range(4))
    variances = [group[len(group) // 4] ** 2 for group in groups if len(group) >= 10]
    return float(np.sqrt(max(np.mean(variances or 0) - PIXEL_BLUR**2, 0)) / radius)
