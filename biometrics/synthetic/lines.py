"""The creases and fine lines that a synthetic person keeps from scan to scan."""

from dataclasses import dataclass

import numpy as np

from biometrics.synthetic.curves import Points, bezier

# Bézier control points on the mean palm, in millimetres.
HEART_LINE = [[-46, 73], [-22, 76], [0, 77], [17, 94]]
HEAD_LINE = [[41, 77], [18, 74], [-6, 64], [-27, 48]]
LIFE_LINE = [[41, 74], [12, 68], [-3, 36], [6, 4]]
FATE_LINE = [[0, 6], [-4, 30], [-4, 55], [1, 82]]
WRIST_LINE = [[-30, 1], [-12, -4], [10, 3], [30, -2]]
THUMB_BALL = np.array([46.0, 36.0])

# How many, how long, how deep and how wide. The widest show as mottling.
PALM_WRINKLES = [
    (160, 4, 0.13, 1.5),
    (200, 7, 0.15, 0.25),
    (110, 10, 0.24, 0.25),
    (45, 14, 0.26, 0.5),
    (8, 22, 0.38, 0.5),
]

FINGER_JOINTS = [0.02, 0.335, 0.645]
THUMB_JOINTS = [0.03, 0.47]


@dataclass(frozen=True)
class Strokes:
    """Lines of one look: lines × points × 2, in the frame of the palm or of one finger."""

    points: Points
    depth: float
    """From 0, unseen, to 1, the darkest crease."""
    width: float
    """In millimetres."""


def draw_palm_lines(random: np.random.Generator) -> list[Strokes]:
    boldness = random.uniform(0.8, 1.1)
    spreads = np.array([[0.5, 5], [6, 6], [6, 6], [7, 6]])
    main = [
        _wobbled(bezier(line + random.normal(0, spreads)), random)
        for line in (HEART_LINE, HEAD_LINE, LIFE_LINE)
    ]
    fate = _wobbled(bezier(FATE_LINE + random.normal(0, 4.5, (4, 2))), random)
    wrist = [_wobbled(bezier(WRIST_LINE) - [0, drop], random) for drop in (0, random.uniform(5, 9))]
    creases = np.array(main)
    strokes = [
        Strokes(
            fate[None, random.integers(8) : random.integers(18, 33)], random.uniform(0.2, 0.6), 0.5
        ),
        Strokes(np.array(wrist), 0.45, 0.5),
        # A crease is a braid of strands, which thins out towards its end.
        Strokes(creases, 0.5 * boldness, 0.25),
        Strokes(_wobbled(creases[:, :24], random, 0.6), 0.45 * boldness, 0.25),
        Strokes(creases[:, :28], 0.65 * boldness, 0.5),
        Strokes(creases[:, 1:20], 0.85 * boldness, 0.5),
    ]

    on_creases = creases[random.integers(3, size=26), random.integers(4, 32, size=26)]
    strokes.append(
        Strokes(_dashes(on_creases, random.normal(1.0, 0.7, 26), 11, random), 0.33, 0.25)
    )
    for count, length, depth, width in PALM_WRINKLES:
        centres = random.uniform([-40, 6], [42, 97], (count, 2))
        # Skin folds around the ball of the thumb, and along and across the rest of the palm.
        towards_thumb = THUMB_BALL - centres
        around_thumb = np.arctan2(towards_thumb[:, 1], towards_thumb[:, 0]) + np.pi / 2
        grain = np.where(np.hypot(*towards_thumb.T) < 45, around_thumb, np.pi / 2)
        grain += (random.random(count) < 0.4) * np.pi / 2 + random.normal(0, 0.55, count)
        strokes.append(Strokes(_dashes(centres, grain, length, random), depth * boldness, width))
    return strokes


def draw_finger_lines(random: np.random.Generator) -> list[list[Strokes]]:
    return [_finger_lines(joints, random) for joints in (THUMB_JOINTS, *[FINGER_JOINTS] * 4)]


def _finger_lines(joints: list[float], random: np.random.Generator) -> list[Strokes]:
    def folds(heights: Points, tilts: Points, reach: float) -> Points:
        count = len(heights)
        across = np.linspace(-1, 1, 7) * random.uniform(0.7 * reach, reach, (count, 1))
        across += random.uniform(reach - 1, 1 - reach, (count, 1))
        lean, bow = random.normal(0, 0.011, (2, count, 1))
        along = heights[:, None] + (tilts[:, None] + lean) * across + bow * across**2
        return np.stack([across, along + random.normal(0, 0.002, along.shape)], axis=-1)

    def wrinkles(count: int, sideways: float, lengthwise: float) -> Points:
        centres = random.uniform([-0.75, 0.06], [0.75, 0.85], (count, 2))
        halves = random.normal(0, [sideways, lengthwise], (count, 2))
        return np.stack([centres - halves, centres + halves], axis=1)

    heights = joints + random.normal(0, [0.02, 0.04, 0.04][: len(joints)]).clip(-0.07, 0.07)
    heights = heights.clip(min=0)
    tilts = random.normal(0, 0.016, len(joints))
    # A joint's crease has further strands beside it, which fork, cross and stop short.
    beside = random.integers(len(joints), size=random.integers(2, 7))
    gaps = random.uniform(0.015, 0.05, len(beside)) * random.choice([-1, 1], len(beside))
    return [
        Strokes(wrinkles(26, 0.12, 0.02), 0.16, 1.25),
        Strokes(wrinkles(24, 0.08, 0.06), 0.28, 0.25),
        Strokes(wrinkles(12, 0.25, 0.04), 0.24, 0.5),
        Strokes(folds(heights[beside] + gaps, tilts[beside], 0.7), random.uniform(0.3, 0.45), 0.5),
        Strokes(folds(heights, tilts, 1), random.uniform(0.42, 0.58), 0.5),
    ]


def _wobbled(lines: Points, random: np.random.Generator, by: float = 0.22) -> Points:
    return lines + random.normal(0, by, lines.shape)


def _dashes(centres: Points, angles: Points, length: float, random: np.random.Generator) -> Points:
    """Short, slightly bowed lines."""
    steps = np.linspace(-0.5, 0.5, 5)[:, None]
    along = np.column_stack([np.cos(angles), np.sin(angles)])[:, None]
    along = along * random.uniform(0.5, 1.4, (len(angles), 1, 1)) * length
    bow = along[..., ::-1] * [1, -1] * random.normal(0, 0.25, (len(angles), 1, 1))
    return _wobbled(centres[:, None] + steps * along + steps**2 * bow, random, 0.12)
