"""From a file, as people save them, to a Scan."""

import hashlib
import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from biometrics.problems import Problem, Unusable
from biometrics.scan import Scan

MAX_BYTES = 256 * 2**20
WORKING_SIDE = 1100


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
