"""A shape as one row of numbers that its size doesn't change, and the views of that row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.landmarks import FINGERS
from biometrics.extraction.shape import DISTANCES, STATIONS, THUMB_STATIONS, Shape

# The lengths of the row's pieces: five fingers' widths, the distances, and four fingers' bends.
_PIECES = [len(THUMB_STATIONS), *[len(STATIONS)] * 4, DISTANCES, *[len(STATIONS)] * 4]
IS_WIDTH = np.arange(sum(_PIECES)) < sum(_PIECES[:5])
_MEAN_WIDTH = (IS_WIDTH / IS_WIDTH.sum()).astype(np.float32)[:, None]
_SIZES = sum(_PIECES[:6])
IS_LOG_SIZE = np.arange(sum(_PIECES)) < _SIZES
"""The features to which a change of scale adds the same number."""
# A finger's mean width and its taper belong to the hand's proportions, and the rest is its own.
COARSE_TERMS = 2


def features(shapes: Sequence[Shape]) -> NDArray[np.float32]:
    """A row for each shape."""
    parts = [(s.thumb_widths, s.widths.ravel(), s.distances, s.bends.ravel()) for s in shapes]
    rows = np.concatenate([part for row in parts for part in row]).reshape(len(shapes), -1)
    rows /= rows @ _MEAN_WIDTH
    sizes = rows[:, :_SIZES]
    np.log(np.maximum(sizes, 0.1), out=sizes)
    sizes -= sizes.sum(axis=1, keepdims=True) / _SIZES
    return rows


def log_sizes(shapes: Sequence[Shape]) -> NDArray[np.float32]:
    """By the fingers' lengths, which pressure and light change less than their widths."""
    return np.log(np.array([shape.distances for shape in shapes])[:, :6].sum(axis=1))


def _views() -> dict[str, NDArray]:
    everything = np.eye(sum(_PIECES))
    pieces = np.split(everything, np.cumsum(_PIECES)[:-1], axis=1)
    waves = [piece @ _cosines(piece.shape[1]) for piece in pieces[:5]]
    proportions = np.hstack([pieces[5], *(wave[:, :COARSE_TERMS] for wave in waves)])
    views = {"whole outline": _size_free(everything), "proportions": _size_free(proportions)}
    views[FINGERS[0]] = waves[0][:, COARSE_TERMS:]
    for name, wave, bends in zip(FINGERS[1:], waves[1:], pieces[6:], strict=True):
        views[f"{name} finger"] = np.hstack([wave[:, COARSE_TERMS:], bends])
    return views


def _cosines(count: int) -> NDArray:
    """Columns that wave ever faster along a finger."""
    return np.cos(np.outer(np.arange(count) + 0.5, np.arange(count)) * np.pi / count)


def _size_free(view: NDArray) -> NDArray:
    """All the mixtures of a view's columns that a change of scale leaves alone."""
    return view @ np.linalg.svd((IS_LOG_SIZE @ view)[None])[2][1:].T


VIEWS = _views()
"""Features × what the view sees of them."""
