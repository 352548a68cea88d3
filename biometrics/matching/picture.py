"""A template's creases, drawn for people."""

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.extraction import extract
from biometrics.extraction.creases import LARGEST, crease_crops
from biometrics.matching.template import Template
from biometrics.scan import Scan

CELL = 6
"""Pixels along a cell's side."""
GAP = 4


def crease_picture(template: Template, scan: Scan | None = None) -> bytes:
    """A PNG of four finger strips above the palm, thumb's side on the left.

    They are cut from the template's scan if that is given. Otherwise they are worked back from
    the template, which shows faint wrinkles as boldly as deep lines.
    """
    if scan is None:
        creases = template.creases
        maps = zip([creases.palm, *creases.fingers], creases.quality, strict=True)
        regions = [190 - 75 * quality * _darkness(cells) for cells, quality in maps]
    else:
        crops = crease_crops(scan, extract(scan).landmarks, CELL)
        regions = [170 + 330 * (crop / (cv2.blur(crop, (41, 41)) + 1) - 1) for crop in crops]
    palm, *fingers = (np.pad(region, GAP, constant_values=255) for region in regions)
    strips = np.hstack(fingers)
    picture = np.vstack([strips, cv2.resize(palm, (strips.shape[1], strips.shape[1] * 3 // 4))])
    return cv2.imencode(".png", np.clip(picture, 0, 255).astype(np.uint8))[1].tobytes()


def _darkness(cells: NDArray) -> NDArray:
    """The lines that have these directions, by an inverse Riesz transform, from about −1 to 1."""
    rows, columns = cells.shape[:2]
    spectrum = np.fft.fft2(cells[..., 0] + 1j * cells[..., 1], (2 * rows, 2 * columns))
    down, across = (np.fft.fftfreq(n) for n in spectrum.shape)
    angle = np.arctan2(down[:, None], across)
    lines = np.fft.ifft2(spectrum * np.exp(-2j * angle)).real[:rows, :columns] / LARGEST
    return cv2.resize(lines, None, fx=CELL, fy=CELL, interpolation=cv2.INTER_CUBIC)
