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
BOWS = np.array([-1.4, 0.3, 0, -0.2, -0.6])
BEND_SPREADS = np.array([0.8, 0.5, 0.35, 0.25, 0.2])
WEB_WIDTH = 3.8
# A finger's width, as a share of WIDTHS, at even steps from its base to its tip.
FINGER_PROFILE = [0.96, 1.0, 0.99, 1.0, 0.95, 0.89, 0.87, 0.84, 0.76]
THUMB_PROFILE = [1.04, 0.95, 0.89, 0.89, 0.93, 0.92, 0.88, 0.82, 0.72]
PROFILE_STEPS = 33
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
    """How far each finger's centre line strays sideways, in one bow, in two, and so on."""
    rounding: Points
    """How many of its widths each fingertip takes to round off."""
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
    # Swellings of every length, the longest the strongest, so that a finger stays smooth.
    waves = np.arange(1, 9)[:, None]
    swellings = np.cos(np.pi * waves * np.linspace(0, 1, PROFILE_STEPS)) / waves**0.6
    usual = np.linspace(0, 1, len(FINGER_PROFILE))
    profiles = np.array([np.interp(np.linspace(0, 1, PROFILE_STEPS), usual, p) for p in profiles])
    profiles *= 1 + (around_one(0.042, 5, len(waves)) - 1) @ swellings

    # The fingers stand side by side, so their widths set the breadth of the palm.
    steps = (profiles[1:-1, 0] + profiles[2:, 0]) / 2 + WEB_WIDTH * around_one(0.15, 3)
    steps[-1] *= 0.88  # The little finger starts lower, on a slant.
    across = -np.cumsum([0, *steps])
    across -= across.mean() + 3
    half_breadth = (across[0] - across[-1]) / 2 + widths[1:].mean() * 0.6
    palm_length = size * around_one(0.03)
    heights = BASE_HEIGHTS * palm_length + random.normal(0, [3.5, 2.2, 1.5, 1.9, 3.0])
    thumb_across = half_breadth + widths[0] * 0.5 + random.normal(0, 1)
    bends = BEND_SPREADS * random.standard_normal((5, len(BEND_SPREADS))).clip(-2, 2)
    bends[0] *= 0.4  # A thumb has one joint fewer.
    bends[:, 0] += BOWS
    return Anatomy(
        lengths=LENGTHS * size * around_one(0.028) * around_one(0.042, 5),
        profiles=profiles,
        bases=np.column_stack([[thumb_across, *across], heights]),
        splay=SPLAY_DEGREES + random.uniform(-1, 1, 5) * [5, 2, 1, 1.5, 3],
        bends=bends,
        rounding=0.62 * around_one(0.13, 5),
        palm_scale=np.array([half_breadth / MEAN_PALM[0], palm_length[0]]),
        wrist_width=float(half_breadth * 1.42 * around_one(0.04)[0]),
        heel_bulge=random.normal(0, 1.3),
        skin=random.uniform(0, 1),
    )
