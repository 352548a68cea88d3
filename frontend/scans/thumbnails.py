"""A small picture of a scan, with the outline that was found in it."""

from typing import Any

import cv2
import numpy as np

WIDTH, HEIGHT = 352, 440
FILLED = 0.9
SUBPIXEL_BITS = 4
# Blue, green, red. They are overlay.css's colours.
GLASS, CONTOUR, LANDMARK = (16, 15, 12), (220, 227, 77), (77, 216, 255)


def draw_thumbnail(preview: bytes | None, outline: dict[str, Any] | None) -> bytes:
    """A JPEG of the hand, or of the whole picture if no hand was found. One may be missing."""
    pixels = np.full((1, 1, 3), GLASS, np.uint8)
    if preview:
        pixels = np.asarray(cv2.imdecode(np.frombuffer(preview, np.uint8), cv2.IMREAD_COLOR))
    size = np.array(outline["size"] if outline else pixels.shape[1::-1])
    shown = np.array(outline["contour"] if outline else [(0, 0), size])
    scale = FILLED * min((WIDTH, HEIGHT) / np.ptp(shown, axis=0))
    shift = np.array([WIDTH, HEIGHT]) / 2 - scale * (shown.min(axis=0) + shown.max(axis=0)) / 2

    stretch = np.column_stack([np.diag(scale * size / pixels.shape[1::-1]), shift])
    picture = cv2.warpAffine(pixels, stretch, (WIDTH, HEIGHT), borderValue=GLASS)

    def placed(points: Any) -> Any:
        return np.rint((np.array(points) * scale + shift) * 2**SUBPIXEL_BITS).astype(np.int32)

    if outline:
        cv2.polylines(picture, [placed(shown)], True, CONTOUR, 2, cv2.LINE_AA, SUBPIXEL_BITS)
        for point in placed(outline["tips"] + outline["valleys"]).tolist():
            cv2.circle(picture, point, 6 << SUBPIXEL_BITS, LANDMARK, -1, cv2.LINE_AA, SUBPIXEL_BITS)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
