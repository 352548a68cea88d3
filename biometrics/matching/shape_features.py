"""A shape as one row of numbers that its size doesn't change, and the views of that row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.landmarks import FINGERS
from biometrics.extraction.shape import DISTANCES, STATION_COUNTS, Shape

# The row holds the logarithms of the widths and of the distances, and then the bends.
_WIDTHS = sum(STATION_COUNTS)
_SIZES = _WIDTHS + DISTANCES
_LENGTH = _SIZES + _WIDTHS
IS_LOG_SIZE = np.arange(_LENGTH) < _SIZES
"""The features to which a change of scale adds the same number."""
# A finger's mean width and its taper belong to the hand's proportions, and the rest is its own.
COARSE_TERMS = 2


def features(shapes: Sequence[Shape]) -> NDArray[np.float32]:
    """A row for each shape."""
    parts = [part for shape in shapes for part in (shape.widths, shape.distances, shape.bends)]
    rows = np.concatenate(parts).reshape(len(shapes), -1)
    rows /= rows[:, :_WIDTHS].sum(axis=1, keepdims=True) / _WIDTHS
    sizes = rows[:, :_SIZES]
    np.log(np.maximum(sizes, 0.1), out=sizes)
    sizes -= sizes.sum(axis=1, keepdims=True) / _SIZES
    return rows


def log_sizes(shapes: Sequence[Shape]) -> NDArray[np.float32]:
    """By the fingers' lengths and their widths, which err in different ways."""
    lengths = np.array([shape.distances for shape in shapes])[:, :6]
    widths = np.array([shape.widths for shape in shapes])[:, STATION_COUNTS[0] :]
    return np.log(lengths.sum(axis=1) * widths.sum(axis=1)) / 2


def _views() -> dict[str, NDArray]:
    everything = np.eye(_LENGTH)
    ends = np.cumsum([*STATION_COUNTS, DISTANCES, *STATION_COUNTS[:-1]])
    pieces = np.split(everything, ends, axis=1)
    waves = [piece @ _cosines(piece.shape[1]) for piece in pieces[:5]]
    proportions = np.hstack([pieces[5], *(wave[:, :COARSE_TERMS] for wave in waves)])
    views = {"whole outline": _size_free(everything), "proportions": _size_free(proportions)}
    names = [FINGERS[0], *(f"{name} finger" for name in FINGERS[1:])]
    for name, wave, bends in zip(names, waves, pieces[6:], strict=True):
        views[name] = np.hstack([wave[:, COARSE_TERMS:], bends])
    return views


def _cosines(count: int) -> NDArray:
    """Columns that wave ever faster along a finger."""
    return np.cos(np.outer(np.arange(count) + 0.5, np.arange(count)) * np.pi / count)


def _size_free(view: NDArray) -> NDArray:
    """All the mixtures of a view's columns that a change of scale leaves alone."""
    return view @ np.linalg.svd((IS_LOG_SIZE @ view)[None])[2][1:].T


def _to_edges() -> NDArray[np.float32]:
    matrix = np.eye(_LENGTH, dtype=np.float32)
    both = np.r_[:_WIDTHS, _SIZES:_LENGTH]
    matrix[np.ix_(both, both)] = np.kron([[0.5, 0.5], [1, -1]], np.eye(_WIDTHS))
    return matrix


def _distortions() -> NDArray:
    # Where each feature lies across the hand, from −1 at the index to 1 at the little finger,
    # and along it, from 0 at the fingers' bases to 1 at their tips.
    lanes = np.array([-5, -3, -1, 1, 3]) / 3
    spans = np.array([-1, 1, 0, 0, 3, -3, -2, 0, 2]) / 3
    across = [*lanes.repeat(STATION_COUNTS), *lanes[[1, 2, 2, 3, 3, 4]], *spans]
    fingers = (np.linspace(1, 0, count) for count in STATION_COUNTS[1:])
    along = np.concatenate([np.zeros(STATION_COUNTS[0]), *fingers, np.ones(6)])
    rows = np.ones(_WIDTHS), across, along
    return np.array([np.pad(row, (0, _LENGTH - len(row))) for row in rows])


VIEWS = _views()
"""Features × what the view sees of them."""
TO_EDGES = _to_edges()
"""From widths and bends to a finger's two edges, of which a blemish spoils only one."""
FROM_EDGES = np.linalg.inv(TO_EDGES)
DISTORTIONS = _distortions()
"""What happens to the features when all fingers swell, as with pressure, light or a mask's
threshold, and when the hand tilts sideways or forwards before a camera."""
