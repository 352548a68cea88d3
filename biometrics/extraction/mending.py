"""Undo the two ways in which a mask goes wrong: fingers cut off by a ring, and fingers joined.

Lengths are in palm radii.
"""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.blobs import STEPS_PER_RADIUS, Blob
from biometrics.extraction.curves import Points, sample, to_pairs, to_points, unit
from biometrics.extraction.notches import NOTCH_WALK, find_notches
from biometrics.extraction.segmentation import SKIN, Foreground

FINGER_WIDTHS = (0.25, 0.7)
FINGER_AREAS = (0.3, 1.5)
RING_WIDTH = 0.4
NICK_WIDTH, NICK_DEPTH = 0.2, 0.55
# Nearer the palm's centre than this, a notch is the thumb's valley whichever way it opens.
NICK_REACH = 1.2
# A gap between fingers opens away from the palm, to within this angle.
MAX_GAP_ANGLE = np.radians(62)

# A seam is followed in steps, and may move one lane sideways at each: it can lean by 30°.
STEP, LANE = 0.03, 0.017
LANES = 71
BARRED = -1e6
SEAM_WIDTH = 0.22
# A seam is this much darker than the skin on both sides of it. Creases are fainter.
SEAM_DIP = 0.3
# It may vanish for a stretch this long, where the knuckles press together.
MAX_BREAK = 0.55
MIN_SEAM = 0.11
# No gap comes nearer than this to the centre of the palm.
SEAM_END = 0.7


def cover_rings(foreground: Foreground, hand: Blob, others: list[Blob]) -> Foreground | None:
    """Fill in where a ring cuts into a finger, or right through it. None if there is none."""
    bridges = [bridge for other in others if (bridge := _bridge(hand, other)) is not None]
    if not (patches := [*bridges, *_nicks(hand)]):
        return None
    cover = np.zeros_like(foreground.level)
    # Only a little over the threshold, so that the finger's own edges stay the steepest.
    shade = foreground.threshold + SKIN / 4
    for patch in patches:
        cv2.fillConvexPoly(cover, cv2.convexHull(_pixels(patch)), (shade,))
    return replace(foreground, level=np.maximum(foreground.level, cover))


def _nicks(hand: Blob) -> list[Points]:
    """The narrow notches that run across a finger, each as far as its mouth."""
    centre, radius = hand.palm
    nicks = []
    for index, opening in zip(*find_notches(hand.loop, *hand.palm), strict=True):
        outwards = hand.loop[index] - centre
        if abs(outwards) > NICK_REACH * radius and not _leads_outwards(opening, outwards):
            walk = np.arange(NICK_DEPTH * STEPS_PER_RADIUS, dtype=int)
            sides = hand.loop.take([index - walk, index + walk], mode="wrap")
            # Walkers that went round a valley would face each other across the gap instead.
            across = (sides[0] - sides[1]) / unit(outwards) / radius
            narrow = (np.abs(across.real) < NICK_WIDTH) & (np.abs(across.imag) < NICK_WIDTH / 2)
            nicks.append(sides[:, np.logical_and.accumulate(narrow)].ravel())
    return nicks


def _bridge(hand: Blob, piece: Blob) -> Points | None:
    """The patch that joins a piece to the hand, if it is a finger and points at it."""
    centre, radius = hand.palm
    if not FINGER_AREAS[0] < piece.area / radius**2 < FINGER_AREAS[1]:
        return None
    dx, dy, x, y = cv2.fitLine(piece.border, cv2.DIST_L2, 0, 0.01, 0.01).ravel()
    middle, axis = complex(x, y), complex(dx, dy)
    axis *= np.sign(((centre - middle) / axis).real) * radius or radius
    local = (to_points(piece.border) - middle) / axis
    if not FINGER_WIDTHS[0] < np.ptp(local.imag) < min(FINGER_WIDTHS[1], np.ptp(local.real) / 1.5):
        return None
    end = local[local.real > local.real.max() - RING_WIDTH / 2]
    if not hand.contains(middle + axis * (end.mean() + RING_WIDTH)):
        return None
    return middle + axis * np.append(end, end + RING_WIDTH)


def find_seams(foreground: Foreground, hand: Blob) -> list[Points]:
    """The dark lines that run from notches in the outline towards the palm."""
    centre, radius = hand.palm
    indices, openings = find_notches(hand.loop, centre, radius)
    is_gap = _leads_outwards(openings, hand.loop[indices] - centre)
    notches = hand.loop[indices[is_gap]]
    mouths = notches + openings[is_gap] / 2
    if not len(notches):
        return []

    distances = np.abs(centre - notches) / radius
    steps = np.arange(max(distances.max() - SEAM_END, MIN_SEAM) / STEP)
    grid = steps[:, None] * STEP + 1j * LANE * (np.arange(LANES) - LANES // 2)
    strips = notches[:, None, None] + ((centre - notches) / distances)[:, None, None] * grid
    rows = strips.reshape(-1, LANES)
    dips = np.maximum(
        _dips(sample(foreground.brightness, rows)),
        _dips(np.minimum(sample(foreground.level, rows), SKIN // 2)),
    )
    gains = dips.reshape(strips.shape) - SEAM_DIP
    # A path that left the hand would have crossed a finger, into the next gap.
    outside = sample(hand.filled(foreground.level.shape), rows).reshape(strips.shape) == 0
    outside[:, : round(NOTCH_WALK / STEP)] = False
    gains[outside | (np.abs(strips - centre) < SEAM_END * radius)] = BARRED
    return [
        np.append(mouth, strip[np.arange(len(path)), path])
        for mouth, strip, path in zip(mouths, strips, map(_best_path, _totals(gains)), strict=True)
        if len(path) * STEP > MIN_SEAM
    ]


def open_seams(foreground: Foreground, seams: list[Points]) -> Foreground:
    level = foreground.level.copy()
    cv2.polylines(level, [_pixels(seam) for seam in seams], False, (0,), lineType=cv2.LINE_4)
    return replace(foreground, level=level)


def _leads_outwards(opening: Points, outwards: Points) -> NDArray[np.bool_]:
    return np.abs(np.angle(opening * outwards.conj())) < MAX_GAP_ANGLE


def _dips(rows: NDArray[np.uint8]) -> NDArray:
    """How far each value lies below both its sides, as a share of them."""
    across = np.ones((1, round(SEAM_WIDTH / LANE) | 1), np.uint8)
    sides = cv2.morphologyEx(rows, cv2.MORPH_CLOSE, across)
    return (sides - rows) / (sides + np.float32(8))


def _totals(gains: NDArray) -> NDArray:
    """Strips × steps × lanes: the most that a path from the middle lanes gains on its way there."""
    totals = np.full(gains.shape, BARRED, np.float32)
    totals[:, 0, LANES // 2 - 2 : LANES // 2 + 3] = 0
    neighbours = np.ones((1, 3), np.uint8)
    for step in range(1, gains.shape[1]):
        totals[:, step] = cv2.dilate(totals[:, step - 1], neighbours) + gains[:, step]
    return totals


def _best_path(totals: NDArray) -> list[int]:
    """The lane at each step of the path that gains most, without too long a break."""
    highest = totals.max(axis=1)
    unbroken = highest >= np.maximum.accumulate(highest) - SEAM_DIP * MAX_BREAK / STEP
    length = highest[np.logical_and.accumulate(unbroken)].argmax() + 1
    path = [int(totals[length - 1].argmax())]
    for row in reversed(totals[: length - 1]):
        first = max(path[-1] - 1, 0)
        path.append(first + int(row[first : path[-1] + 2].argmax()))
    return path[::-1]


def _pixels(points: Points) -> NDArray[np.int32]:
    return np.rint(to_pairs(points)).astype(np.int32)
