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
    main = [
        _wobbled(bezier(line + random.normal(0, [[0.5, 3], [4, 4], [4, 4], [5, 4.5]])), random)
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
    for count, length, depth in ((300, 7, 0.1), (130, 10, 0.18), (40, 15, 0.28), (8, 22, 0.4)):
        centres = random.uniform([-40, 6], [42, 97], (count, 2))
        # Skin folds around the ball of the thumb, and along and across the rest of the palm.
        towards_thumb = THUMB_BALL - centres
        around_thumb = np.arctan2(towards_thumb[:, 1], towards_thumb[:, 0]) + np.pi / 2
        grain = np.where(np.hypot(*towards_thumb.T) < 45, around_thumb, np.pi / 2)
        grain += (random.random(count) < 0.4) * np.pi / 2 + random.normal(0, 0.35, count)
        strokes.append(Strokes(_dashes(centres, grain, length, random), depth * boldness, 0.25))
    return strokes


def draw_finger_lines(random: np.random.Generator) -> list[list[Strokes]]:
    return [_finger_lines(joints, random) for joints in (THUMB_JOINTS, *[FINGER_JOINTS] * 4)]


def _finger_lines(joints: list[float], random: np.random.Generator) -> list[Strokes]:
    def folds(heights: Points, reach: float) -> Points:
        count = len(heights)
        across = np.linspace(-1, 1, 7) * random.uniform(0.75 * reach, reach, (count, 1))
        across += random.uniform(reach - 1, 1 - reach, (count, 1))
        tilt, bow = random.normal(0, 0.008, (2, count, 1))
        along = heights[:, None] + tilt * across + bow * across**2
        return np.stack([across, along + random.normal(0, 0.002, along.shape)], axis=-1)

    heights = joints + random.normal(0, [0.012, 0.022, 0.022][: len(joints)])
    seconds = heights + random.uniform(0.015, 0.05, len(joints))
    starts = random.uniform([-0.7, 0.05], [0.7, 0.62], (16, 2))
    lengthwise = np.stack([starts, starts + random.normal([0, 0.12], [0.08, 0.04], (16, 2))], 1)
    return [
        Strokes(lengthwise, 0.16, 0.25),
        Strokes(folds(random.uniform(0.03, 0.8, 12), 0.5), 0.16, 0.25),
        Strokes(folds(random.choice(heights, 5) + random.normal(0, 0.04, 5), 0.65), 0.32, 0.25),
        Strokes(folds(seconds[:-1], 0.95), random.uniform(0.45, 0.7), 0.5),
        Strokes(folds(heights, 1), random.uniform(0.6, 0.85), 0.5),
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
