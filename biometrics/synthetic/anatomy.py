"""The shape that a synthetic person keeps from scan to scan.

Lengths are in millimetres, for a right hand with its wrist at the origin, its fingers towards +y
and its thumb towards +x. The means describe an adult hand 185 mm long and 85 mm across. They and
the spreads were set by eye, to look plausible: they are no model of any population.
"""

from dataclasses import dataclass

import numpy as np

from biometrics.synthetic.curves import Points

# Thumb first, as everywhere.
LENGTHS = np.array([62.0, 72.0, 79.0, 73.5, 59.0])
WIDTHS = np.array([23.5, 20.0, 19.6, 18.6, 17.2])
BASE_HEIGHTS = np.array([47.0, 101.5, 106.0, 102.0, 90.5])
SPLAY_DEGREES = np.array([52.0, 15.0, 1.5, -11.0, -28.0])
WEB_WIDTH = 3.2
# A finger's width, as a share of WIDTHS, at even steps from its base to its tip.
FINGER_PROFILE = [0.96, 1.0, 0.99, 1.0, 0.95, 0.89, 0.87, 0.84, 0.76]
THUMB_PROFILE = [1.04, 0.95, 0.89, 0.89, 0.93, 0.92, 0.88, 0.82, 0.72]
MEAN_PALM = np.array([43.0, 106.0])
"""Half the breadth, and the length, of the palm on which creases and pads are laid out."""


@dataclass(frozen=True)
class Anatomy:
    lengths: Points
    profiles: Points
    """Each finger's widths at even steps from base to tip."""
    bases: Points
    splay: Points
    """The angle at which each finger lies when this person spreads the hand."""
    bends: Points
    """How far each finger bows sideways at its middle."""
    palm_scale: Points
    """This palm's breadth and length over MEAN_PALM's."""
    wrist_width: float
    heel_bulge: float
    skin: float


def draw_anatomy(random: np.random.Generator) -> Anatomy:
    def around_one(spread: float, *shape: int) -> Points:
        return 1 + spread * random.standard_normal(shape or 1).clip(-2.2, 2.2)

    size = around_one(0.045)
    build = size * around_one(0.045)
    widths = WIDTHS * build * around_one(0.04, 5)
    taper = np.linspace(1, around_one(0.04)[0], len(FINGER_PROFILE))
    profiles = np.array([THUMB_PROFILE, *[FINGER_PROFILE] * 4]) * widths[:, None] * taper
    profiles *= around_one(0.026, *profiles.shape)

    # The fingers stand side by side, so their widths set the breadth of the palm.
    steps = (profiles[1:-1, 0] + profiles[2:, 0]) / 2 + WEB_WIDTH * around_one(0.15, 3)
    steps[-1] *= 0.88  # The little finger starts lower, on a slant.
    across = -np.cumsum([0, *steps])
    across -= across.mean() + 3
    half_breadth = (across[0] - across[-1]) / 2 + widths[1:].mean() * 0.6
    palm_length = size * around_one(0.03)
    heights = BASE_HEIGHTS * palm_length + random.normal(0, [2.5, 1.3, 0.8, 1.1, 1.9])
    thumb_across = half_breadth + widths[0] * 0.5 + random.normal(0, 1)
    return Anatomy(
        lengths=LENGTHS * size * around_one(0.028) * around_one(0.03, 5),
        profiles=profiles,
        bases=np.column_stack([[thumb_across, *across], heights]),
        splay=SPLAY_DEGREES + random.uniform(-1, 1, 5) * [5, 2, 1, 1.5, 3],
        bends=random.normal([-1.4, 0.3, 0, -0.2, -0.6], 0.35),
        palm_scale=np.array([half_breadth / MEAN_PALM[0], palm_length[0]]),
        wrist_width=float(half_breadth * 1.42 * around_one(0.04)[0]),
        heel_bulge=random.normal(0, 1.3),
        skin=random.uniform(0, 1),
    )
