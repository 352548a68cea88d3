"""Judge a scan of the empty bed, taken with the lid open and the cloth in place.

A flatbed's lamp lights little beyond the glass, so such a scan should be nearly black. Broad
brightness is light from the room, and small bright marks are dust and grease on the glass.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

CHECK_DPI = 50
RIM_MM = 6
"""Many scanners see their own frame."""
WIDEST_MARK_MM = 20
# In grey levels. Dark skin on the glass is at about 100 and needs a background well below it.
MAX_BACKGROUND = 60
LID_LEVEL = 170
MARK_CONTRAST = 20
MAX_LIT_SHARE = 0.02
MAX_MARKS_MM2 = 100
"""About one fingerprint. The dust of an ordinary day covers far less."""


@dataclass(frozen=True)
class GlassCheck:
    background: int
    """The median level, from 0 to 255."""
    marks_mm2: int
    advice: dict[str, str]
    """By finding: "lid_closed", "stray_light" or "dirty_glass". Empty when all is well."""


def check_glass(pixels: NDArray[np.uint8], dpi: float) -> GlassCheck:
    per_mm = CHECK_DPI / 25.4
    size = [max(1, round(side * CHECK_DPI / dpi)) for side in pixels.shape[1::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    level = small.max(axis=2) if small.ndim == 3 else small
    rim = min(round(RIM_MM * per_mm), min(size) // 4)
    level = np.ascontiguousarray(level[rim : size[1] - rim, rim : size[0] - rim])

    broad = cv2.medianBlur(level, round(2 * WIDEST_MARK_MM * per_mm) | 1)
    lit = broad > MAX_BACKGROUND
    marks = (cv2.subtract(level, broad) > MARK_CONTRAST) & ~lit
    background, marks_mm2 = int(np.median(level)), round(marks.sum() / per_mm**2)

    advice = {}
    if background > LID_LEVEL:
        advice["lid_closed"] = (
            "The whole bed is bright. Open the lid, hang the dark cloth over it, and check again."
        )
    elif lit.mean() > MAX_LIT_SHARE:
        advice["stray_light"] = (
            f"Stray light reaches the glass, most of all {_where(lit)}. Take away anything that "
            "lies there, and shade it from lamps and windows with the dark cloth."
        )
    if marks_mm2 > MAX_MARKS_MM2:
        advice["dirty_glass"] = (
            f"The glass is dirty, most of all {_where(marks)}. Wipe it with a lint-free cloth "
            "and glass cleaner."
        )
    return GlassCheck(background, marks_mm2, advice)


def _where(mask: NDArray[np.bool_]) -> str:
    ninths = cv2.resize(mask.astype(np.float32), (3, 3), interpolation=cv2.INTER_AREA)
    row, column = divmod(int(ninths.argmax()), 3)
    place = f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip()
    return f"at the {place or 'middle'} of the picture"
