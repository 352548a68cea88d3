"""Plane geometry on complex numbers: a point is x + iy, so turning it is one multiplication."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Points = NDArray[np.complex128]


def to_points(pairs: NDArray[np.floating] | NDArray[np.integer]) -> Points:
    return pairs[..., 0] + 1j * pairs[..., 1].astype(np.float64)


def to_pairs(points: ArrayLike) -> Floats:
    """The same points as [x, y], along a new last axis."""
    points = np.asarray(points, np.complex128)
    return np.stack([points.real, points.imag], axis=-1)


def unit(vector: complex) -> complex:
    return vector / (abs(vector) or 1)


def enclosed_area(loop: Points) -> float:
    """Positive for a loop that runs clockwise on screen."""
    return float(np.vdot(loop, _ahead(loop, 1)).imag / 2)


def resample(loop: Points, spacing: float) -> Points:
    """Points at equal distances round a closed curve."""
    closed = np.append(loop, loop[0])
    travelled = np.append(0, np.cumsum(np.abs(np.diff(closed))))
    count = max(round(travelled[-1] / spacing), 3)
    return np.interp(np.arange(count) * (travelled[-1] / count), travelled, closed)


def smooth(loop: Points, sigma: float) -> Points:
    """Gaussian smoothing round a closed curve; `sigma` counts points."""
    reach = int(3 * sigma) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    wrapped = loop.take(np.arange(-reach, len(loop) + reach), mode="wrap")
    # Real convolutions are several times faster than a complex one.
    x, y = (
        np.convolve(part, kernel / kernel.sum(), "valid") for part in (wrapped.real, wrapped.imag)
    )
    return x + 1j * y


def outward_normals(loop: Points) -> Points:
    """Unit normals of a loop that runs clockwise on screen."""
    tangents = _ahead(loop, 1) - _ahead(loop, -1)
    return tangents * (-1j / np.maximum(np.abs(tangents), 1e-9))


def summit(curve: Points, heights: Floats, softness: float) -> complex:
    """The highest place on a curve, averaged over all that comes within `softness` of it.

    On a broad, flat top the single highest point jumps about with the noise. This doesn't.
    """
    weights = np.maximum(heights - (heights.max() - softness), 0)
    position = weights @ np.arange(len(curve)) / weights.sum()
    before = min(int(position), len(curve) - 2)
    return complex(curve[before] + (position - before) * (curve[before + 1] - curve[before]))


def peaks(heights: Floats, apart: int, most: int) -> list[int]:
    """Indices of the highest positive values round a loop, highest first, none near another."""
    heights, found = heights.copy(), list[int]()
    while len(found) < most and heights[peak := int(heights.argmax())] > 0:
        found.append(peak)
        heights.put(np.arange(peak - apart, peak + apart + 1), 0, mode="wrap")
    return found


def chords(loop: Points, steps: int) -> tuple[Points, Points]:
    """From each point to the points so many steps behind it and ahead of it."""
    return _ahead(loop, -steps) - loop, _ahead(loop, steps) - loop


def sample(image: NDArray, places: Points) -> NDArray:
    """Interpolate an image at a two-dimensional array of places."""
    pairs = places.astype(np.complex64, order="C").view(np.float32).reshape(*places.shape, 2)
    return cv2.remap(image, pairs, np.empty(0), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _ahead(loop: Points, steps: int) -> Points:
    """What np.roll does, in a quarter of its time."""
    steps %= len(loop)
    return np.concatenate((loop[steps:], loop[:steps]))
