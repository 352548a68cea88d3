"""Whether two scans show one placement of a hand."""

import numpy as np
from numpy.typing import NDArray

# As a share of the image's longer side: about 1 mm on an A4 bed.
STILL = 0.0035


def was_not_lifted(a_points: NDArray, b_points: NDArray, size: tuple[int, int]) -> bool:
    """True if the 48 points of two scans, in the pixels of an image of `size`, hardly moved.

    Such scans agree better than any later one will, so the second adds nothing to an enrolment.
    """
    moved = np.linalg.norm(np.asarray(a_points) - np.asarray(b_points), axis=1)
    return bool(np.median(moved) < STILL * max(size))
