"""One hand laid over another, to show where they differ. It takes no part in any decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from biometrics.extraction import FINGERS
from biometrics.extraction.curves import Points, to_pairs, to_points, unit
from frontend.scans.drawing import Frame, path

# As shares of a finger's length: the gap between outlines that is marked (about 1 mm on
# the middle finger), and the stretch above a finger's base in which it bends into place.
MARKED_GAP = 0.0125
KNUCKLE = 0.2


@dataclass(frozen=True)
class FingerDifference:
    """How much larger the probe's finger is, in percent."""

    name: str
    length: float
    width: float


@dataclass(frozen=True)
class Overlay:
    frame: Frame
    enrolled: str
    probe: str
    gaps: str
    fingers: list[FingerDifference]
    true_size: bool
    marked_mm: float | None


class Silhouette:
    """An outline's points as complex numbers, with the middle finger up."""

    def __init__(self, outline: dict[str, Any]) -> None:
        lines = to_points(np.array([outline["measurement_lines"][f"{f}_length"] for f in FINGERS]))
        turn = -1j / unit(lines[2, 0] - lines[2, 1])
        self.tips, self.bases = lines.T * turn
        self.contour, valleys, outer = (
            to_points(np.array(outline[name])) * turn for name in ("contour", "valleys", "outer")
        )
        self.lengths = np.abs(self.tips - self.bases)
        self.widths = np.array(
            [
                np.abs(np.diff(to_points(np.array([width["line"] for width in finger])))).mean()
                for finger in outline["widths"]
            ]
        )
        starts, ends = [outer[2], outer[1], *valleys[1:]], [*valleys, outer[0]]
        self.fingers = [
            slice(self._nearest(start), self._nearest(end) + 1)
            for start, end in zip(starts, ends, strict=True)
        ]

    def _nearest(self, point: complex) -> int:
        return int(np.abs(self.contour - point).argmin())


def lay_over(probe_outline: dict[str, Any], enrolled_outline: dict[str, Any]) -> Overlay:
    """Compare two hands of one side, at true size if both scales are known."""
    probe, enrolled = Silhouette(probe_outline), Silhouette(enrolled_outline)
    probe_mm, enrolled_mm = probe_outline["mm_per_pixel"], enrolled_outline["mm_per_pixel"]
    true_size = bool(probe_mm and enrolled_mm)
    fitted = enrolled.lengths[1:].sum() / probe.lengths[1:].sum()
    scale = probe_mm / enrolled_mm if true_size else fitted
    laid = _align(probe, enrolled, scale)

    marked = MARKED_GAP * enrolled.lengths[2]
    gaps = []
    for own, other in zip(probe.fingers, enrolled.fingers, strict=True):
        offsets = _offsets(laid[own], enrolled.contour[other])
        wide = np.abs(offsets) > marked
        gaps += [
            path(to_pairs(np.array([point, point + offset])))
            for point, offset in zip(laid[own][wide], offsets[wide], strict=True)
        ]
    longer = 100 * (scale * probe.lengths / enrolled.lengths - 1)
    wider = 100 * (scale * probe.widths / enrolled.widths - 1)
    return Overlay(
        frame=Frame.around(to_pairs(np.append(laid, enrolled.contour))),
        enrolled=path(to_pairs(enrolled.contour)),
        probe=path(to_pairs(laid)),
        gaps="".join(gaps),
        fingers=list(map(FingerDifference, FINGERS, longer, wider)),
        true_size=true_size,
        marked_mm=marked * enrolled_mm if enrolled_mm else None,
    )


def _align(probe: Silhouette, enrolled: Silhouette, scale: float) -> Points:
    """Lay the palms together, then swing each finger onto its fellow: spread isn't identity."""
    own, other = probe.bases[1:], enrolled.bases[1:]
    turn = unit(np.vdot(own - own.mean(), other - other.mean()))
    laid = (probe.contour - own.mean()) * turn * scale + other.mean()
    for at, finger in enumerate(probe.fingers):
        along = (probe.contour[finger] - probe.bases[at]) / (probe.tips[at] - probe.bases[at])
        axis = unit(enrolled.tips[at] - enrolled.bases[at])
        swung = enrolled.bases[at] + along * axis * probe.lengths[at] * scale
        laid[finger] += (swung - laid[finger]) * np.clip(along.real / KNUCKLE, 0, 1)
    return laid


def _offsets(points: Points, curve: Points) -> Points:
    """From each point to the nearest place on a curve."""
    starts, edges = curve[:-1], np.diff(curve)
    along = np.clip(((points[:, None] - starts) / (edges + 1e-9)).real, 0, 1)
    offsets = starts + along * edges - points[:, None]
    return offsets[np.arange(len(points)), np.abs(offsets).argmin(axis=1)]
