"""From a file, as people save them, to a Scan."""

import hashlib
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.problems import Problem, Unusable
from biometrics.reading.folders import find_images, may_be_image
from biometrics.reading.formats import decode
from biometrics.reading.limits import MAX_BYTES, MAX_DPI, MAX_PIXELS, MIN_DPI, check_bytes
from biometrics.scan import Scan

__all__ = [
    "MAX_BYTES",
    "MAX_DPI",
    "MAX_PIXELS",
    "MIN_DPI",
    "find_images",
    "lossless_png",
    "may_be_image",
    "preview_jpeg",
    "read_scan",
]


def read_scan(source: bytes | Path, dpi: float | None = None, *, exact: bool = False) -> Scan:
    """Decode an image, or raise Unusable.

    A JPEG is reduced as it is decoded, which is quicker and moves its pixels by a grey level or
    so. With `exact` it gives the very pixels, and so the digest, that a lossless copy would.
    """
    picture = decode(_contents(source), exact)
    pixels = picture.upright(picture.reduction)
    digest = hashlib.sha256(pixels.data).digest() if exact else None
    return Scan(pixels, picture.reduction, dpi, picture.tagged_dpi, digest)


def lossless_png(source: bytes | Path) -> bytes:
    """The upright pixels at full size, without metadata."""
    return _encoded(".png", decode(_contents(source), exact=True).upright(1))


def preview_jpeg(scan: Scan) -> bytes:
    """The scan at its working size, for a browser."""
    return _encoded(".jpg", scan.pixels.copy(), cv2.IMWRITE_JPEG_QUALITY, 88)


def _contents(source: bytes | Path) -> bytes:
    if not isinstance(source, Path):
        check_bytes(len(source))
        return source
    try:
        check_bytes(source.stat().st_size)
        return source.read_bytes()
    except OSError as error:
        raise Unusable(
            Problem.NOT_AN_IMAGE, f"This file can't be opened: {error.strerror}."
        ) from error


def _encoded(extension: str, pixels: NDArray[np.uint8], *options: int) -> bytes:
    """Overwrites `pixels`, to spare a copy of a large picture."""
    if pixels.ndim == 3:
        cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR, dst=pixels)
    return cv2.imencode(extension, pixels, options)[1].tobytes()
