"""A shape as one row of numbers that its size doesn't change, and the views of that row."""

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.landmarks import FINGERS
from biometrics.extraction.shape import DISTANCES, STATIONS, THUMB_STATIONS, Shape

# The lengths of the row's pieces: five fingers' widths, the distances, and four fingers' bends.
_PIECES = [len(THUMB_STATIONS), *[len(STATIONS)] * 4, DISTANCES, *[len(STATIONS)] * 4]
IS_WIDTH = np.arange(sum(_PIECES)) < sum(_PIECES[:5])
IS_LOG_SIZE = np.arange(sum(_PIECES)) < sum(_PIECES[:6])
"""The features to which a change of scale adds the same number."""
# A finger's mean width and its taper belong to the hand's proportions, and the rest is its own.
COARSE_TERMS = 2


def features(shape: Shape) -> NDArray[np.float32]:
    width = shape.widths.mean()
    sizes = np.concatenate([shape.thumb_widths, shape.widths, shape.distances], axis=None)
    logarithms = np.log(np.maximum(sizes / width, 0.1))
    return np.append(logarithms - logarithms.mean(), shape.bends / width)


def log_size(shape: Shape) -> float:
    """By the fingers' lengths, which pressure and light change less than their widths."""
    return float(np.log(shape.distances[:6].mean()))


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
