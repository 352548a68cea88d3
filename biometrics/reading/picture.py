"""From decoded pixels of any kind to upright 8-bit grey or RGB, a strip at a time.

A 600 dpi page is over 100 MB, so no step here makes a second copy of the whole of it.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from biometrics.reading.limits import reduction_for

Pixels = NDArray[np.uint8]
Box = tuple[int, int, int, int]

STRIP_PIXELS = 2_000_000
# EXIF orientations, as what is done to the stored pixels: first the flips, then the transposition.
FLIPS_ROWS = {3, 4, 6, 7}
FLIPS_COLUMNS = {2, 3, 7, 8}
TRANSPOSES = {5, 6, 7, 8}
DEEP_GREY_MODES = {"I", "I;16", "I;16B", "I;16L", "F"}
# Deep files seldom say how much of their range is in use: a 12-bit sensor fills a sixteenth.
USUAL_WHITES = (1, 255, 4095, 65535, 2**31 - 1)


@dataclass(frozen=True)
class Picture:
    stored: Image.Image | NDArray
    """An array is rows × columns, with a last axis for RGB or RGBA."""
    size: tuple[int, int]
    """Width and height in the file, before `orientation`."""
    orientation: int = 1
    tagged_dpi: float | None = None
    prereduced: int = 1
    """By how much the decoder has already reduced `stored`."""
    white: int | None = None
    """The value of full brightness, where the file states it."""

    @property
    def reduction(self) -> int:
        return reduction_for(*self.size)

    def upright(self, reduction: int) -> Pixels:
        """Each pixel is the mean of a square of the file's. Colourless pictures come out grey."""
        left, top = leftover(self.size, self.orientation, reduction)
        left, top, step = (n // self.prereduced for n in (left, top, reduction))
        width, height = (side // reduction for side in self.size)
        rows = max(1, STRIP_PIXELS // (width * step * step))
        pixels = None
        for start in range(0, height, rows):
            end = min(start + rows, height)
            box = (left, top + start * step, left + width * step, top + end * step)
            strip = np.asarray(self._reduced(box, step))
            if pixels is None:
                pixels = np.empty((height, *strip.shape[1:]), np.uint8)
            pixels[start:end] = strip
        assert pixels is not None
        return _turned(_grey_if_colourless(pixels), self.orientation)

    def _reduced(self, box: Box, step: int) -> Image.Image:
        stored = self.stored
        if isinstance(stored, Image.Image) and stored.mode == _plain_mode(stored) in ("L", "RGB"):
            is_whole = step == 1 and box == (0, 0, *stored.size)
            return stored if is_whole else stored.reduce(step, box)
        return Image.fromarray(self._crop(box)).reduce(step)

    def _crop(self, box: Box) -> NDArray:
        if isinstance(self.stored, Image.Image):
            part = np.asarray(self.stored.crop(box).convert(_plain_mode(self.stored)))
        else:
            part = self.stored[box[1] : box[3], box[0] : box[2]]
        if part.dtype != np.uint8 or self.white:
            scaled = np.nan_to_num(part.astype(np.float32)).clip(0, self._white)
            part = cv2.convertScaleAbs(scaled, alpha=255 / self._white)
        if part.ndim == 3 and part.shape[2] == 4:
            # What is transparent becomes black, like the room above an open scanner.
            part = cv2.cvtColor(cv2.cvtColor(part, cv2.COLOR_RGBA2mRGBA), cv2.COLOR_RGBA2RGB)
        return part

    @cached_property
    def _white(self) -> float:
        if self.white:
            return self.white
        brightest = np.asarray(self.stored).max()
        return next((white for white in USUAL_WHITES if brightest <= white), USUAL_WHITES[-1])


def leftover(size: tuple[int, int], orientation: int, reduction: int) -> tuple[int, int]:
    """Columns and rows to skip, so that incomplete squares end up at the right and the bottom."""
    return (
        size[0] % reduction if orientation in FLIPS_COLUMNS else 0,
        size[1] % reduction if orientation in FLIPS_ROWS else 0,
    )


def _plain_mode(image: Image.Image) -> str:
    if image.mode in DEEP_GREY_MODES:
        return image.mode
    return "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"


def _grey_if_colourless(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2:
        return pixels
    # The sample settles nearly every colour picture at once.
    for part in (pixels[::16, ::16], pixels):
        if (part[..., 0] != part[..., 1]).any() or (part[..., 0] != part[..., 2]).any():
            return pixels
    return np.ascontiguousarray(pixels[..., 0])


def _turned(pixels: Pixels, orientation: int) -> Pixels:
    if orientation in FLIPS_ROWS:
        cv2.flip(pixels, 0, dst=pixels)
    if orientation in FLIPS_COLUMNS:
        cv2.flip(pixels, 1, dst=pixels)
    return np.asarray(cv2.transpose(pixels), np.uint8) if orientation in TRANSPOSES else pixels
