"""What a score means: −10·log10 of a cautious estimate of the false match rate."""

import math

import numpy as np
from numpy.typing import NDArray

DEFAULT_THRESHOLD = 40.0
"""At most one false match in 10,000 comparisons."""
STRANGERS_IDENTIFIED = 0.01
"""The share of strangers that a search of the whole gallery may take for someone."""


def false_match_rate(score: float) -> float:
    """The share of other people's hands that reach this score, at most."""
    return 10 ** (-max(score, 0) / 10)


def identification_threshold(gallery_size: int, base: float = DEFAULT_THRESHOLD) -> float:
    """The threshold for a search among so many subjects, each a chance of a false match."""
    return max(base, 10 * math.log10(max(gallery_size, 1) / STRANGERS_IDENTIFIED))


def best_of(singles: NDArray) -> NDArray:
    """The score against a person's n samples, from their n scores on the last axis.

    Each sample is one more chance of a false match, so the best one's rate counts n times.
    """
    chances = max(singles.shape[-1], 1)
    return np.maximum(singles.max(axis=-1, initial=0) - 10 * np.log10(chances), 0)
