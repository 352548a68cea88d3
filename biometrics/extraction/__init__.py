"""From a scan to a measured hand."""

from biometrics.extraction.creases import read_creases
from biometrics.extraction.curves import to_pairs
from biometrics.extraction.hand import Hand
from biometrics.extraction.landmarks import FINGERS, Landmarks, Side
from biometrics.extraction.measurements import (
    MEASUREMENTS,
    distance_lines,
    measure,
    place_points,
    upright,
)
from biometrics.extraction.search import find_hand
from biometrics.extraction.segmentation import BINARISATIONS
from biometrics.extraction.shape import Shape, describe
from biometrics.scan import Scan

__all__ = [
    "BINARISATIONS",
    "EXTRACTOR_VERSION",
    "FINGERS",
    "MEASUREMENTS",
    "Hand",
    "Landmarks",
    "Shape",
    "Side",
    "extract",
]

EXTRACTOR_VERSION = 3
"""Raise it with any change that moves a template's numbers, so that sites rebuild theirs."""
MM_PER_INCH = 25.4


def extract(scan: Scan, binarisation: str = "adaptive") -> Hand:
    """Measure the hand in a scan, or raise Unusable with advice for the operator."""
    anatomy = find_hand(scan, binarisation)
    contour, landmarks = to_pairs(anatomy.contour), anatomy.landmarks()
    points = place_points(anatomy)
    mm_per_pixel = MM_PER_INCH / scan.dpi if scan.dpi else None
    return Hand(
        side=anatomy.side,
        size=scan.size,
        reduction=scan.reduction,
        mm_per_pixel=mm_per_pixel,
        contour=contour,
        landmarks=landmarks,
        measurements=measure(anatomy, mm_per_pixel or 1, scan.reduction),
        lines=to_pairs(distance_lines(anatomy)),
        points=to_pairs(points),
        upright_points=to_pairs(upright(points, anatomy) * (mm_per_pixel or 1)),
        shape=describe(anatomy, mm_per_pixel),
        creases=read_creases(scan, contour, landmarks),
    )
