"""An image of a hand, decoded and reduced to the size that extraction works at."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Scan:
    """Upright pixels, with what is known of their scale.

    "The image's pixels" always means the file at full size, after its EXIF rotation.
    """

    pixels: NDArray[np.uint8]
    """Height × width for grey, height × width × 3 for RGB."""
    reduction: int = 1
    """How many of the image's pixels, along each side, went into one of `pixels`."""
    dpi: float | None = None
    """Of the image's pixels, as a driver or a person stated it. Never taken from a tag."""
    tagged_dpi: float | None = None
    """What the file claims. Tags lie, so this is only ever shown."""
    digest: bytes | None = None
    """SHA-256 of `pixels` when read exactly, so the same in every lossless container."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the area that `pixels` covers, in the image's pixels."""
        height, width = self.pixels.shape[:2]
        return width * self.reduction, height * self.reduction
