"""From a file, as people save them, to a Scan."""

import hashlib
import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from biometrics.problems import Problem, Unusable
from biometrics.reading.folders import find_images, may_be_image
from biometrics.reading.limits import MAX_BYTES, MAX_DPI, MAX_PIXELS, MIN_DPI, WORKING_SIDE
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
    """Decode an image, or raise Unusable."""
    try:
        image: Image.Image = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
        full_side = max(image.size)
        reduction = -(-full_side // WORKING_SIDE)
        if not exact and reduction in (2, 4, 8):
            image.draft(None, (image.width // reduction, image.height // reduction))
        image = ImageOps.exif_transpose(image).convert("L" if image.mode in "1L" else "RGB")
    except OSError as error:
        raise Unusable(Problem.NOT_AN_IMAGE, "This file is not an image.") from error
    digest = hashlib.sha256(image.tobytes()).digest() if exact else None
    image = image.reduce(reduction // round(full_side / max(image.size)))
    return Scan(np.asarray(image), reduction, dpi, None, digest)


def lossless_png(source: bytes | Path) -> bytes:
    """The upright pixels without metadata."""
    image = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
    pixels = np.asarray(
        ImageOps.exif_transpose(image).convert("L" if image.mode in "1L" else "RGB")
    )
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def preview_jpeg(scan: Scan) -> bytes:
    """The scan at its working size, for a browser."""
    Image.fromarray(scan.pixels).save(file := io.BytesIO(), "JPEG", quality=88)
    return file.getvalue()
