"""Reasons to refuse a hand whose five fingers were found. Lengths are in palm radii."""

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction import advice
from biometrics.extraction.anatomy import Anatomy
from biometrics.extraction.blobs import STEPS_PER_RADIUS
from biometrics.extraction.curves import chords
from biometrics.extraction.fingertips import Digits
from biometrics.extraction.notches import NOTCH_WALK
from biometrics.extraction.outline import Outline
from biometrics.problems import Problem, Unusable

# In pixels. A finger is then 10 wide, and its width is known to a few per cent at best.
MIN_RADIUS = 22
# About 1.7 mm, which wipes out the creases. Sharp scans and photographs stay under 0.03.
MAX_BLUR = 0.04
# So much of a finger's outline may graze the frame.
MAX_ON_FRAME = 0.25
# Over this length, a real fingertip bulges by 1.5% of it or more, and typically by 12%.
FLAT_RUN, MIN_BULGE = 0.26, 0.01
# Of the palm below the fingers, in palm widths. The creases that are compared lie within it.
MIN_PALM = 0.7
# So much of that part's outline may be frame, as when the side of the hand rests against it.
MAX_PALM_ON_FRAME, PALM_REACH = 1.0, 2.0

# On real hands a gap's depth is within about 4% of what the others predict, and the thumb's 7%.
MAX_SHORTFALL = np.array([0.35, 0.14, 0.14, 0.14])
# A gap this narrow near its end shows no web, and gets less benefit of the doubt.
WEDGE_SPAN, MAX_WEDGE_SHORTFALL = 0.05, np.array([0.35, 0.09, 0.1, 0.11])
# One gap that is closed along most of its length can be followed; more leave too much to guess.
CLOSED_SHARE = 0.7
# The three long fingers are 3.5 to 5.3 times as long as they are wide.
MIN_SLENDERNESS = 3.0
MAX_ODDNESS = 0.2
# From the middle finger, and as a share of the long fingers: beyond these it is no thumb.
MAX_THUMB_ANGLE, MIN_THUMB = np.radians(115), 0.35
# Each finger's width over the middle value of the three long ones.
MIN_WIDTHS = np.array([0.75, 0.8, 0.8, 0.8, 0.65])
MAX_WIDTHS = np.array([1.6, 1.25, 1.25, 1.25, 1.2])
# An outline that follows no edge for much of its way is following a shadow.
MIN_EDGE_CONTRAST, MAX_FAINT_SHARE = 0.25, 0.08


def check_picture(outline: Outline, reduction: int) -> None:
    if outline.radius / reduction < MIN_RADIUS:
        raise Unusable(Problem.TOO_SMALL, advice.TOO_SMALL)
    if outline.blur > MAX_BLUR:
        raise Unusable(Problem.BLURRED, advice.BLURRED)


def check_fingertips(digits: Digits) -> None:
    on_frame = digits.outline.on_frame
    cut = [
        int(on_frame[max(tip - STEPS_PER_RADIUS, 0) : tip + STEPS_PER_RADIUS].sum())
        > MAX_ON_FRAME * STEPS_PER_RADIUS
        for tip in digits.tips
    ]
    if any(cut):
        raise Unusable(Problem.FINGERTIPS_CUT_OFF, advice.cut_off(cut))


def check_rounded(digits: Digits, anatomy: Anatomy) -> None:
    """A finger that runs off the glass ends in a straight line, inside the picture's frame."""
    points = digits.outline.points
    tips = np.abs(points - anatomy.tips[:, None]).argmin(axis=1)
    steps = round(FLAT_RUN * STEPS_PER_RADIUS)
    starts = tips[:, None] + np.arange(-steps - 1, 2)
    # Fingers × runs near the tip × points along the run.
    runs = points.take(starts[..., None] + np.arange(steps + 1), mode="wrap")
    runs -= runs[..., :1]
    spans = runs[..., -1] + 1e-9
    bulges = np.abs((runs / spans[..., None]).imag).max(axis=2)
    slants = spans / np.array([[finger.axis] for finger in anatomy.fingers])
    cut = np.any((bulges < MIN_BULGE) & (np.abs(slants.imag) > np.abs(slants.real)), axis=1)
    if any(cut):
        raise Unusable(Problem.FINGERTIPS_CUT_OFF, advice.cut_off(cut))


def check_gaps(digits: Digits) -> None:
    touching = _shallow_gaps(digits)
    closed = _seam_shares(digits) > CLOSED_SHARE
    if touching.any() or closed.sum() > 1:
        raise Unusable(Problem.FINGERS_TOUCHING, advice.spread(touching | closed))


def _shallow_gaps(digits: Digits) -> NDArray[np.bool_]:
    """A valley that lies too high is only where two fingers meet."""
    depths = digits.gap_depths
    # The mean of the other gaps, without the thumb's, which varies too much to judge by.
    others = (depths[1:].sum() - np.append(0, depths[1:])) / [3, 2, 2, 2]
    return others - depths > np.where(_are_wedges(digits), MAX_WEDGE_SHORTFALL, MAX_SHORTFALL)


def _are_wedges(digits: Digits) -> NDArray[np.bool_]:
    """The gaps that close to nothing, and so may go on unseen."""
    outline, valleys = digits.outline, np.array(digits.valleys)
    behind, ahead = chords(outline.points, round(NOTCH_WALK * STEPS_PER_RADIUS))
    narrow = np.abs(ahead - behind)[valleys] < WEDGE_SPAN * outline.radius
    return narrow | outline.on_seam[valleys]


def check_outline(digits: Digits, anatomy: Anatomy) -> None:
    """Refuse what no open, flat hand looks like."""
    widths = anatomy.finger_widths
    if anatomy.lengths[1:4].sum() < MIN_SLENDERNESS * widths[1:4].sum():
        raise Unusable(Problem.FINGERS_TOUCHING, advice.spread([True] * 4))
    usual = np.sort(widths[1:4])[1]
    outline, fingers = digits.outline, slice(digits.valleys[0], digits.tips[4] + STEPS_PER_RADIUS)
    faint = (outline.contrast[fingers] < MIN_EDGE_CONTRAST) & ~outline.on_seam[fingers]
    if (
        digits.oddness > MAX_ODDNESS
        or not np.all((widths > MIN_WIDTHS * usual) & (widths < MAX_WIDTHS * usual))
        or abs(np.angle(anatomy.fingers[0].axis / anatomy.fingers[2].axis)) > MAX_THUMB_ANGLE
        or anatomy.lengths[0] < MIN_THUMB * anatomy.lengths[1:4].mean()
        or faint.mean() > MAX_FAINT_SHARE
    ):
        raise Unusable(Problem.FINGERS_NOT_FOUND, advice.UNCLEAR)


def check_palm(digits: Digits, anatomy: Anatomy) -> None:
    needed, outline = MIN_PALM * anatomy.palm_width, digits.outline
    # Further off, it is a stray patch that the arm has joined to the hand.
    is_near = np.abs(outline.points - outline.centre) < PALM_REACH * outline.radius
    on_frame = np.count_nonzero(anatomy.depths(outline.points[outline.on_frame & is_near]) < needed)
    if (
        anatomy.depths(anatomy.contour[0]) < needed
        or on_frame > MAX_PALM_ON_FRAME * STEPS_PER_RADIUS
    ):
        raise Unusable(Problem.PALM_CUT_OFF, advice.PALM_CUT_OFF)


def _seam_shares(digits: Digits) -> NDArray[np.float64]:
    """How much of each gap, from its valley to the nearer tip, had to be opened."""
    tips, valleys = np.array(digits.tips), np.array(digits.valleys)
    reaches = np.minimum(valleys - tips[:-1], tips[1:] - valleys)
    return np.array(
        [
            digits.outline.on_seam[valley - reach : valley + reach].mean()
            for valley, reach in zip(valleys, reaches, strict=True)
        ]
    )
