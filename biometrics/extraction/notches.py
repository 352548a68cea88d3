"""The places where an outline turns back sharply. Lengths are in palm radii."""

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.blobs import STEPS_PER_RADIUS
from biometrics.extraction.curves import Points, chords, outward_normals, peaks, sample
from biometrics.extraction.segmentation import SKIN, Pixels

# Walk so far both ways from a notch, and the walkers end up at most so far apart.
NOTCH_WALK, NOTCH_SPAN = 0.16, 0.26
# No finger reaches further than this from the palm's centre.
NOTCH_REACH = 3.2
MAX_NOTCHES = 10
# Where the bottom of a notch is looked for: onwards from the outline, and to both sides.
ONWARDS, SIDEWAYS = np.linspace(-0.04, 0.14, 28), np.linspace(-0.015, 0.015, 5)
# A gap fades as it narrows, so it ends nearer to the skin's level than halfway.
BOTTOM = 0.55


def find_notches(loop: Points, centre: complex, radius: float) -> tuple[NDArray[np.intp], Points]:
    """Their indices, and the way out of each."""
    behind, ahead = chords(loop, round(NOTCH_WALK * STEPS_PER_RADIUS))
    openings = (ahead + behind) / 2
    is_notch = np.abs(ahead - behind) < NOTCH_SPAN * radius
    is_notch &= (openings * outward_normals(loop).conj()).real > 0
    is_notch &= np.abs(loop - centre) < NOTCH_REACH * radius
    found = np.array(peaks(np.abs(openings) * is_notch, STEPS_PER_RADIUS // 3, MAX_NOTCHES), int)
    return found, openings[found]


def deepen_notches(loop: Points, centre: complex, radius: float, level: Pixels) -> Points:
    """Give back the depth that thresholding and smoothing take from a narrow gap."""
    loop, nearby = loop.copy(), np.arange(-6, 7)
    for index, opening in zip(*find_notches(loop, centre, radius), strict=True):
        inwards = -opening / abs(opening) * radius
        around = (index + nearby) % len(loop)
        apex = around[(loop[around] / inwards).real.argmax()]
        places = loop[apex] + inwards * (ONWARDS[:, None] + 1j * SIDEWAYS)
        profile = np.maximum.accumulate(sample(level, places).min(axis=1).astype(float))
        if profile[-1] - profile[0] > SKIN / 4:
            depth = np.interp(profile[0] + BOTTOM * (profile[-1] - profile[0]), profile, ONWARDS)
            loop[(apex + nearby) % len(loop)] += inwards * depth * np.exp(-((nearby / 3) ** 2))
    return loop
