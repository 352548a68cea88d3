"""Smooth curves in the plane, as arrays of [x, y] rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]
Knot = tuple[ArrayLike, ArrayLike]
"""A point, and the direction in which a curve passes through it."""

_T = np.linspace(0, 1, 33)[:, None]
_CUBIC_BEZIER = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


def heading(degrees: float) -> Points:
    """The unit vector that leans from +y towards +x by this angle."""
    return np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])


def bezier(controls: ArrayLike) -> Points:
    return _CUBIC_BEZIER @ np.asarray(controls, float)


def curve_through(knots: Sequence[Knot]) -> Points:
    """A curve without corners, each piece of which is as near to a circular arc as it can be."""
    pieces = []
    for (start, leaving), (end, arriving) in pairwise(np.array(knots, float)):
        leaving, arriving = leaving / np.hypot(*leaving), arriving / np.hypot(*arriving)
        turn = np.arccos(np.clip(leaving @ arriving, -1, 1))
        handle = np.hypot(*(end - start)) / (3 * np.cos(turn / 4) ** 2)
        pieces.append(bezier([start, start + handle * leaving, end - handle * arriving, end]))
    return np.concatenate(pieces)


def ellipse(centre: ArrayLike, across: float, along: float, degrees: float = 0) -> Points:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)[:, None]
    return (
        np.asarray(centre)
        + across * np.cos(angles) * heading(degrees + 90)
        + along * np.sin(angles) * heading(degrees)
    )
