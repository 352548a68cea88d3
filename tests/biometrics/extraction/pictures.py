"""Synthetic hands, and ways to spoil them."""

from functools import cache

import cv2
import numpy as np
import pytest

from biometrics.extraction import extract
from biometrics.problems import Unusable
from biometrics.scan import Scan
from biometrics.synthetic import SyntheticHand

DPI = 60


@cache
def drawn(identity=0, side="right", dpi=DPI, rotation=0, **overrides):
    return SyntheticHand(identity, side).scan(identity, dpi, rotation=rotation, **overrides)


def measured(pixels, dpi=DPI, **options):
    return extract(Scan(np.ascontiguousarray(pixels), dpi=dpi), **options)


def refusal(pixels, **options):
    with pytest.raises(Unusable) as caught:
        measured(pixels, **options)
    return caught.value


def lengths(hand):
    return np.array(list(hand.measurements.values())[:5])


def silhouette(pixels):
    return np.uint8(255) * (pixels[..., 0] > 55)


def on_finger(scan, finger, share):
    """The point this share of the way from the base of a middle or ring finger to its tip."""
    base = scan.truth.valleys[finger - 1 : finger + 1].mean(axis=0)
    return base + share * (scan.truth.tips[finger] - base)


def with_line(pixels, start, stop, colour, thickness):
    ends = (tuple(np.rint(point).astype(int).tolist()) for point in (start, stop))
    return cv2.line(pixels.copy(), *ends, colour, thickness)


def with_gap_closed(scan, gap, share):
    """A silhouette in which a gap is filled from its valley up to this share of its depth."""
    valley, tips = scan.truth.valleys[gap], scan.truth.tips[gap : gap + 2]
    corners = np.rint(
        [*np.add(valley, [(-12, 9), (12, 9)]), *(valley + share * (tips - valley))]
    ).astype(np.int32)
    return cv2.fillConvexPoly(silhouette(scan.pixels), cv2.convexHull(corners), 255)
