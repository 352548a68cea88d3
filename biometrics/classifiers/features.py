"""Templates as rows of numbers: the 2007 paper's ten measurements, or Karlovčec's 48 points.

Millimetres can't be compared with pixels, nor one camera's pixels with another's. So rows keep
the hand's size only if `sized`; otherwise each hand is brought to one size by a factor that
depends on that hand alone. Rows that are compared must have been made with the same `sized`.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

AREA = 8  # Its place among the ten measurements. The other nine are lengths.

# Points are centred on a square about as long as a scanner's bed, as the paper centres the hand
# in its image. That makes every coordinate positive, which D1 needs.
BED_MM = 300.0
USUAL_RADIUS_MM = 60.0  # Roughly the RMS distance of an adult's 48 points from their centre.


class Measured(Protocol):
    """What the papers' methods read of a template."""

    @property
    def absolute(self) -> bool: ...
    @property
    def measurements(self) -> np.ndarray: ...
    @property
    def points(self) -> np.ndarray: ...


def all_sized(templates: Iterable[Measured]) -> bool:
    return all(template.absolute for template in templates)


def ten_measurements(templates: Sequence[Measured], sized: bool) -> np.ndarray:
    rows = np.array([template.measurements for template in templates], float).reshape(-1, 10)
    if sized:
        return rows
    powers = np.where(np.arange(10) == AREA, 2, 1)
    size = np.exp((np.log(rows) / powers).mean(axis=1, keepdims=True))
    return rows / size**powers


def point_coordinates(templates: Sequence[Measured], sized: bool) -> np.ndarray:
    rows = np.array([template.points for template in templates], float).reshape(-1, 96)
    if not sized:
        rows *= USUAL_RADIUS_MM / np.sqrt(2 * np.square(rows).mean(axis=1, keepdims=True))
    return rows + BED_MM / 2
