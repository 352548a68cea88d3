"""The creases of the palm and of four fingers, as small maps of line direction.

Each region is cut out in a frame that the landmarks fix, so position, rotation, size and side
drop out. The thumb is left out, because it rolls.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.scan import Scan

REGIONS = ("palm", "index", "middle", "ring", "little")

# Maps are rows × columns of cells. A palm cell is about 2 mm wide on an adult.
PALM_CELLS = (36, 36)
FINGER_CELLS = (40, 8)
CHANNELS = 5
PIXELS_PER_CELL = 3

LINE_SIGMA = 1.3
CONTRAST_SIGMA = 8.0


class Placed(Protocol):
    """The landmarks that fix the crops, in the image's pixels and thumb first."""

    @property
    def tips(self) -> NDArray: ...
    @property
    def valleys(self) -> NDArray: ...
    @property
    def bases(self) -> NDArray: ...
    @property
    def finger_widths(self) -> NDArray: ...


class Outlined(Protocol):
    @property
    def contour(self) -> NDArray: ...
    @property
    def landmarks(self) -> Placed: ...


@dataclass(frozen=True, eq=False)
class Creases:
    palm: NDArray[np.int8]
    """Rows × columns × channels, fingers at the top and the thumb on the left."""
    fingers: NDArray[np.int8]
    """The same for each finger from index to little, tip at the top."""
    quality: NDArray[np.float32]
    """For each of REGIONS, from 0 (nothing to read) to 1."""

    def to_bytes(self) -> bytes:
        return self.quality.astype("<f4").tobytes() + self.palm.tobytes() + self.fingers.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        quality = np.frombuffer(data, "<f4", len(REGIONS))
        cells = np.frombuffer(data, np.int8, offset=quality.nbytes)
        split = PALM_CELLS[0] * PALM_CELLS[1] * CHANNELS
        return cls(
            cells[:split].reshape(*PALM_CELLS, CHANNELS),
            cells[split:].reshape(4, *FINGER_CELLS, CHANNELS),
            quality,
        )


def read_creases(scan: Scan, contour: NDArray, landmarks: Placed) -> Creases:
    """Describe the creases inside a hand's contour."""
    grey = _grey(scan)
    maps, quality = [], []
    for frame, cells in _frames(landmarks):
        size = (cells[1] * PIXELS_PER_CELL, cells[0] * PIXELS_PER_CELL)
        crop = _crop(grey, scan.reduction, frame, size)
        cell_map, region_quality = _describe(crop, _skin(contour, frame, size))
        maps.append(cell_map)
        quality.append(region_quality)
    return Creases(maps[0], np.stack(maps[1:]), np.array(quality, np.float32))


def crease_crops(scan: Scan, hand: Outlined) -> dict[str, NDArray[np.uint8]]:
    """The grey picture of each of REGIONS, enlarged and stretched in contrast for people."""
    grey = _grey(scan)
    crops = {}
    for name, (frame, cells) in zip(REGIONS, _frames(hand.landmarks), strict=True):
        crop = _crop(grey, scan.reduction, frame, (cells[1] * 7, cells[0] * 7))
        dark, light = np.percentile(crop, [2, 99.5])
        crops[name] = np.interp(crop, [dark, light + 1], [0, 255]).astype(np.uint8)
    return crops


def _grey(scan: Scan) -> NDArray:
    # Plain luma, so that a grey scan gives the same maps as a colour one.
    return cv2.cvtColor(scan.pixels, cv2.COLOR_RGB2GRAY) if scan.pixels.ndim == 3 else scan.pixels


def _frames(landmarks: Placed) -> list[tuple[NDArray, tuple[int, int]]]:
    """For each region, the 2×3 affine map from the unit square to the image, and its cells."""
    across = landmarks.valleys[3] - landmarks.valleys[1]
    centre = (landmarks.valleys[3] + landmarks.valleys[1]) / 2
    down = np.array([-across[1], across[0]])
    handedness = np.sign(down @ (centre - landmarks.tips[2]))
    down = down * handedness
    corner = centre - 0.8 * across + 0.1 * down
    frames = [(np.column_stack([1.6 * across, 1.6 * down, corner]), PALM_CELLS)]
    for finger in range(1, 5):
        tip = landmarks.tips[finger]
        along = landmarks.bases[finger] - tip
        sideways = handedness * np.array([along[1], -along[0]]) / np.hypot(*along)
        sideways = sideways * 0.8 * landmarks.finger_widths[finger]
        corner = tip + 0.15 * along - sideways / 2
        frames.append((np.column_stack([sideways, 0.95 * along, corner]), FINGER_CELLS))
    return frames


def _from_pixels(frame: NDArray, size: tuple[int, int]) -> NDArray:
    """The map from the pixel centres of a crop of this width and height to the image."""
    steps = frame[:, :2] / size
    return np.column_stack([steps, frame[:, 2] + steps.sum(axis=1) / 2])


def _crop(grey: NDArray, reduction: int, frame: NDArray, size: tuple[int, int]) -> NDArray:
    # Sampled at twice the size and averaged, or fine ridges would alias into false creases.
    doubled = (2 * size[0], 2 * size[1])
    to_scan = _from_pixels(frame, doubled) / reduction
    to_scan[:, 2] += 0.5 / reduction - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(grey, to_scan, doubled, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(large.astype(np.float32), size, interpolation=cv2.INTER_AREA)


def _skin(contour: NDArray, frame: NDArray, size: tuple[int, int]) -> NDArray:
    """1 where a crop lies far enough inside the outline that its edge isn't read as a crease."""
    margin = 4
    to_crop = cv2.invertAffineTransform(_from_pixels(frame, size))
    outline = contour[::3] @ to_crop[:, :2].T + to_crop[:, 2] + margin
    mask = np.zeros((size[1] + 2 * margin, size[0] + 2 * margin), np.uint8)
    cv2.fillPoly(mask, [outline.round().astype(np.int32)], (1,))
    mask_inside = cv2.erode(mask, np.ones((2 * margin + 1,) * 2, np.uint8))
    return mask_inside[margin:-margin, margin:-margin].astype(np.float32)


def _describe(crop: NDArray, skin: NDArray) -> tuple[NDArray[np.int8], float]:
    smooth = cv2.GaussianBlur(np.log(crop + 4), (0, 0), LINE_SIGMA)
    xx, yy, xy = (cv2.Sobel(smooth, -1, x, y) * skin for x, y in ((2, 0), (0, 2), (1, 1)))
    strength = np.sqrt((xx - yy) ** 2 + 4 * xy**2) + 1e-6
    cos, sin = (xx - yy) / strength, 2 * xy / strength
    scale = cv2.GaussianBlur(strength, (0, 0), CONTRAST_SIGMA) + 1e-3
    dark = np.sqrt(np.maximum(xx + yy + strength, 0) / scale) * skin
    channels = cv2.merge(
        [dark * cos, dark * sin, dark * (cos**2 - sin**2), dark * 2 * cos * sin, (xx + yy) / scale]
    )
    pooled = cv2.GaussianBlur(channels, (0, 0), 1.5)[1::PIXELS_PER_CELL, 1::PIXELS_PER_CELL]
    quality = float(np.clip(strength.mean() / 0.004 - 0.5, 0, 1))
    return np.clip(pooled * 40, -127, 127).round().astype(np.int8), quality
