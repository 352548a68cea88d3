"""A template's creases, drawn for people."""

import cv2
import numpy as np

from biometrics.matching.template import Template


def crease_picture(template: Template) -> bytes:
    """A PNG of four finger strips above the palm, as the matcher sees them."""
    fingers = np.hstack([np.pad(f[..., 4], ((0, 1), (0, 1))) for f in template.creases.fingers])
    lines = np.vstack([fingers, template.creases.palm[..., 4]])
    grey = np.clip(190 - 3.0 * lines, 0, 255).astype(np.uint8)
    large = cv2.resize(grey, None, fx=6, fy=6, interpolation=cv2.INTER_CUBIC)
    return cv2.imencode(".png", large)[1].tobytes()
