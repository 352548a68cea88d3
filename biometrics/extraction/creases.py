"""The creases of the palm and of four fingers, as small maps of line direction.

Each region is cut out in a frame that the landmarks fix, so position, rotation, size and side
drop out. The thumb is left out, because it rolls. Contrast is levelled over a millimetre or two,
so the many faint wrinkles, which differ most between people, count as much as the deep lines.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.landmarks import Landmarks
from biometrics.scan import Scan

REGIONS = ("palm", "index", "middle", "ring", "little")

# Maps are rows × columns of cells, each about 1.5 mm long on an adult.
PALM_CELLS = (44, 44)
FINGER_CELLS = (48, 11)
PIXELS_PER_CELL = 3
CHANNELS = 6
"""Three pairs of cosine and sine of a line's direction. The first tells dark lines from bright.
The other two stay the same when light from the other side turns a dark line bright."""
CHANNEL_WEIGHTS = np.array([0.8, 0.8, 0.7, 0.7, 1.2, 2.4], np.float32)[:, None, None]
LARGEST = 7
"""Values run from minus this to this, and are stored in four bits."""

# Standard deviations of Gaussians, the first four in a crop's pixels and the others in cells.
LINE_SIGMA = 0.75
SHADING_SIGMA = 2.0
CONTRAST_SIGMA = 1.0
POOLING_SIGMA = 1.5
TREND_SIGMA = 2.0
ENERGY_SIGMA = 0.6
EDGE_MARGIN = 4
"""Pixels this near the outline are left out, or it would be read as a crease."""

FAINT, CLEAR = 0.002, 0.010
"""The curvature of log brightness at which skin starts to count, and counts in full."""
SMOOTH, DETAILED = 0.39, 0.76
"""The same for a map's detail. Sharp scans give 0.66 to 0.75. Blur leaves only the broad folds, in
which strangers resemble each other, and gives 0.5 to 0.6."""
JOINT_PROMINENCE = 3.55
"""How far the creases at the joints must stand out from the rest of a finger. Real hands give 4
or more, and the grain of paper, of a sensor or of JPEG's blocks at most 3.1."""


@dataclass(frozen=True, eq=False)
class Creases:
    palm: NDArray[np.int8]
    """Rows × columns × channels, fingers at the top and the thumb on the left."""
    fingers: NDArray[np.int8]
    """The same for each finger from index to little, tip at the top."""
    quality: NDArray[np.float32]
    """For each of REGIONS, from 0 (nothing to read) to 1."""

    def to_bytes(self) -> bytes:
        high, low = np.append(self.palm, self.fingers).reshape(2, -1)
        return self.quality.astype("<f4").tobytes() + (high << 4 | low & 15).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        quality = np.frombuffer(data, "<f4", len(REGIONS))
        packed = np.frombuffer(data, np.int8, offset=quality.nbytes)
        cells = np.concatenate([packed, packed * 16]) >> 4
        split = PALM_CELLS[0] * PALM_CELLS[1] * CHANNELS
        return cls(
            cells[:split].reshape(*PALM_CELLS, CHANNELS),
            cells[split:].reshape(4, *FINGER_CELLS, CHANNELS),
            quality,
        )


def read_creases(scan: Scan, contour: NDArray, landmarks: Landmarks) -> Creases:
    """Describe the creases inside a hand's contour. A hand without any has no quality."""
    grey = _grey(scan)
    maps, quality, joints = [], [], []
    for frame, (rows, columns) in _frames(landmarks):
        size = (columns * PIXELS_PER_CELL, rows * PIXELS_PER_CELL)
        light = cv2.log(_crop(grey, scan.reduction, frame, size) + 4)
        # Shading over the skin's bulges moves with the lamp, so most of it is taken out.
        smooth = _blur(light - 0.7 * _blur(light, SHADING_SIGMA), LINE_SIGMA)
        skin = _skin(contour, frame, size)
        xx, yy, xy = (cv2.Sobel(smooth, -1, x, y) * skin for x, y in ((2, 0), (0, 2), (1, 1)))
        directions, contrast = _directions(xx, yy, xy)
        if (rows, columns) == FINGER_CELLS:
            # Everyone has straight lines across the joints. Their bends and forks are personal.
            directions -= 0.8 * directions.mean(axis=2, keepdims=True)
            joints.append(_prominence(light, skin))
        maps.append(_levelled(directions))
        readable = np.interp(contrast[::3, ::3], [FAINT, CLEAR], [0, 1]).mean()
        quality.append(readable * np.interp(_detail(maps[-1]), [SMOOTH, DETAILED], [0, 1]))
    has_creases = np.median(joints) >= JOINT_PROMINENCE
    return Creases(maps[0], np.stack(maps[1:]), np.array(quality, np.float32) * has_creases)


def crease_crops(scan: Scan, landmarks: Landmarks, pixels_per_cell: int) -> list[NDArray]:
    """The brightness of each of REGIONS, for people to look at."""
    grey = _grey(scan)
    return [
        _crop(grey, scan.reduction, frame, (columns * pixels_per_cell, rows * pixels_per_cell))
        for frame, (rows, columns) in _frames(landmarks)
    ]


def _grey(scan: Scan) -> NDArray:
    # Blood darkens a crease in green however the hand is turned. Red shows little but shading.
    return cv2.extractChannel(scan.pixels, 1) if scan.pixels.ndim == 3 else scan.pixels


def _frames(landmarks: Landmarks) -> list[tuple[NDArray, tuple[int, int]]]:
    """For each region, the 2×3 affine map from the unit square to the image, and its cells."""
    across = landmarks.valleys[3] - landmarks.valleys[1]
    centre = (landmarks.valleys[3] + landmarks.valleys[1]) / 2
    # Three estimates of the distance between those valleys err less than one.
    span = np.hypot(*across)
    by_length = 0.62 * np.hypot(*(landmarks.tips - landmarks.bases)[1:].T).mean()
    by_width = 2.45 * landmarks.finger_widths[1:].mean()
    across = across * np.cbrt(span * by_length * by_width) / span
    down = np.array([-across[1], across[0]])
    handedness = np.sign(down @ (centre - landmarks.tips[2]))
    palm = np.column_stack([1.8 * across, 1.3 * handedness * down, centre - 0.7 * across])
    frames = [(palm, PALM_CELLS)]
    for finger in range(1, 5):
        tip = landmarks.tips[finger]
        axis = landmarks.axes[finger]
        along = axis * (axis @ (landmarks.bases[finger] - tip))
        sideways = handedness * np.array([along[1], -along[0]]) / np.hypot(*along)
        sideways = sideways * 0.8 * landmarks.finger_widths[finger]
        corner = tip + 0.25 * along - sideways / 2
        frames.append((np.column_stack([sideways, 0.85 * along, corner]), FINGER_CELLS))
    return frames


def _from_pixels(frame: NDArray, size: tuple[int, int]) -> NDArray:
    """The map from the pixel centres of a crop of this width and height to the image."""
    x, y = 1 / size[0], 1 / size[1]
    return frame @ [[x, 0, x / 2], [0, y, y / 2], [0, 0, 1]]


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
    margin = EDGE_MARGIN
    to_crop = cv2.invertAffineTransform(_from_pixels(frame, size))
    outline = contour[::5] @ to_crop[:, :2].T + to_crop[:, 2] + margin
    mask = np.zeros((size[1] + 2 * margin, size[0] + 2 * margin), np.uint8)
    cv2.fillPoly(mask, [outline.round().astype(np.int32)], (1,))
    mask_inside = cv2.erode(mask, np.ones((2 * margin + 1,) * 2, np.uint8))
    return mask_inside[margin:-margin, margin:-margin].astype(np.float32)


def _directions(xx: NDArray, yy: NDArray, xy: NDArray) -> tuple[NDArray, NDArray]:
    """Channels × rows × columns, and the contrast around each pixel, from second derivatives."""
    straight, diagonal, darkness = xx - yy, 2 * xy, xx + yy
    strength = np.sqrt(straight**2 + diagonal**2) + 1e-6
    cos, sin = straight / strength, diagonal / strength
    contrast = _blur(strength, CONTRAST_SIGMA)
    weight = np.sqrt(strength / (contrast + 1e-3))
    either = np.copysign(np.sqrt(np.sqrt(abs(darkness) / strength)), darkness)
    x, y = weight * cos, weight * sin
    channels = [x, y, either * x, either * y, x * cos - y * sin, x * sin]
    down, across = (_pooling(pixels) for pixels in strength.shape)
    # In bands, because a larger product wakes BLAS's threads, which then spin and triple the cost.
    bands = [channel.reshape(4, -1, len(across)) @ across for channel in channels]
    cells = down.T @ np.reshape(bands, (CHANNELS, len(down), -1)) * CHANNEL_WEIGHTS
    return cells - _trend(cells.shape[1]).T @ cells @ _trend(cells.shape[2]), contrast


@cache
def _pooling(pixels: int) -> NDArray:
    """Pixels × cells. Blurring by a matrix works out only the values that are kept."""
    return _gaussian(pixels, POOLING_SIGMA)[:, PIXELS_PER_CELL // 2 :: PIXELS_PER_CELL].copy()


@cache
def _trend(cells: int) -> NDArray:
    return _gaussian(cells, TREND_SIGMA)


def _gaussian(length: int, sigma: float) -> NDArray:
    return cv2.GaussianBlur(np.eye(length, dtype=np.float32), (2 * round(3 * sigma) + 1, 1), sigma)


def _levelled(cells: NDArray) -> NDArray[np.int8]:
    energy = _blur(np.square(cells).sum(axis=0), ENERGY_SIGMA)
    levelled = cells * (1.2 * LARGEST / np.sqrt(energy + 0.02))
    return np.dstack(np.rint(levelled).clip(-LARGEST, LARGEST).astype(np.int8))


def _detail(cells: NDArray) -> float:
    """One minus the correlation of neighbouring cells."""
    rows = cells.reshape(len(cells), -1)
    steps = cv2.norm(rows[1:], rows[:-1], cv2.NORM_L2SQR) / rows[1:].size
    steps += cv2.norm(rows[:, CHANNELS:], rows[:, :-CHANNELS], cv2.NORM_L2SQR) / cells[:, 1:].size
    return steps / (4 * cv2.norm(rows, cv2.NORM_L2SQR) / rows.size + 1e-6)


def _prominence(light: NDArray, skin: NDArray) -> float:
    """The strongest lines across a finger, as a multiple of its usual texture."""
    lines = cv2.Sobel(_blur(light, LINE_SIGMA), -1, 0, 2) * skin
    across = cv2.GaussianBlur(lines, (25, 11), 5, sigmaY=2)[::2, 4:-4:2][skin[::2, 4:-4:2] > 0]
    if not across.size:
        return 0
    strongest = np.sort(across)[int(0.98 * across.size)]
    return float(strongest / (np.sort(abs(across))[across.size // 2] + 3e-4))


def _blur(image: NDArray, sigma: float) -> NDArray:
    side = 2 * round(3 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)
