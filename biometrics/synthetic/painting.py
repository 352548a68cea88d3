"""From a pose to the picture that a flatbed would take of it.

A flatbed's light fades within millimetres of the glass, so brightness follows how far the skin is
lifted. That varies slowly and is worked out on a coarse grid; only the edge, the creases and the
grain are drawn at full size.
"""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.synthetic.bed import Bed, Pixels
from biometrics.synthetic.curves import Points, ellipse
from biometrics.synthetic.lines import Strokes
from biometrics.synthetic.pose import ARM_LENGTH, Pose

Field = NDArray
"""Of float32."""

COARSE_DPI = 30
COARSE_PER_MM = COARSE_DPI / 25.4
LINES_DPI = 100
"""The least at which a fine line is a pixel wide."""
EDGE_DPI = 400
"""The outline is filled at this resolution or more and averaged down, so it is true to 0.05 mm."""
PALM_TONES = np.array([[236, 178, 168], [214, 154, 128], [172, 118, 88], [128, 84, 62]])
BACKGROUNDS = {"dark": (27, 22, 22), "light": (238, 238, 235)}
SLEEVES = [(52, 60, 84), (74, 74, 78), (44, 66, 58), (40, 40, 46)]
GOLD = (150, 124, 62)
CAPTION = "SYNTHETIC"


@dataclass(frozen=True)
class Look:
    skin: float
    pressure: float
    light: float
    background: Literal["dark", "light"]
    ring: bool
    sleeve: bool


def paint(
    pose: Pose, lines: list[Strokes], bed: Bed, look: Look, dpi: float, random: np.random.Generator
) -> Pixels:
    """`lines` are in the hand's frame."""
    size = bed.pixels_at(dpi)
    silhouette = bed.fill(_blank(bed.pixels_at(COARSE_DPI)), pose.parts, 255)
    skin = cv2.resize(_skin(pose, bed, silhouette, look, random), size)
    skin = cv2.multiply(skin, _texture(lines, bed, look, dpi, random), scale=1 / 128)
    picture = cv2.resize(_background(silhouette, look, random), size)
    _lay_over(picture, skin, _coverage(bed, pose.parts, dpi))
    if look.ring:
        band = np.array([[-1.1, 0.13], [1.1, 0.13], [1.1, 0.2], [-1.1, 0.2]])
        _wear(picture, skin, _coverage(bed, [pose.fingers[3].place(band)], dpi), GOLD)
    if look.sleeve:
        start, slant = random.uniform(22, 45), random.uniform(-5, 5)
        cuff = [
            [-1.25, start - slant],
            [1.25, start + slant],
            [1.8, ARM_LENGTH],
            [-1.8, ARM_LENGTH],
        ]
        cloth = SLEEVES[random.integers(len(SLEEVES))]
        _wear(picture, skin, _coverage(bed, [pose.on_arm(np.array(cuff))], dpi), cloth)
    _caption(picture, look, dpi)
    return picture


def _skin(
    pose: Pose, bed: Bed, silhouette: Pixels, look: Look, random: np.random.Generator
) -> Pixels:
    """Colour and shading, carried on past the outline so that the edge blends with skin alone."""

    def patch(polygons: list[Points], softness: float) -> Field:
        return _soften(bed.fill(np.zeros_like(silhouette), polygons, 255), softness) / 255

    def on_palm(x: float, y: float, across: float, along: float, degrees: float) -> Points:
        return pose.on_palm(ellipse(random.normal([x, y], 1), across, along, degrees))

    seamed = silhouette.copy()
    bed.stroke(seamed, np.array([finger.outline for finger in pose.fingers]), 0, 0.5)
    inside = cv2.compare(seamed, np.full_like(seamed, 128), cv2.CMP_GT)
    from_edge = _soften(cv2.distanceTransform(inside, cv2.DIST_L2, 5), 0.7) / COARSE_PER_MM
    rounding = np.exp(from_edge * np.float32(-1 / 2.8))
    hollow = patch(
        [on_palm(-1, 54, 15, 19, 20), on_palm(0, 24, 3, 22, 0), on_palm(27, 68, 5, 15, 80)], 6
    )
    arm = pose.on_arm(np.array([[-2, 1], [2, 1], [2, ARM_LENGTH], [-2, ARM_LENGTH]]))
    forearm = pose.on_arm(np.array([[-2, 70], [2, 70], [2, ARM_LENGTH], [-2, ARM_LENGTH]]))
    rise = 0.42 * patch([arm], 4) + random.uniform(-0.1, 0.3) * patch([forearm], 14)
    lift = 0.42 * rounding + (0.42 - 0.22 * look.pressure) * hollow + rise
    # The lamp travels beside the sensor, so slopes that face it are brighter.
    slope = cv2.Sobel(lift, cv2.CV_32F, 0, 1, scale=0.9) + cv2.Sobel(
        lift, cv2.CV_32F, 1, 0, scale=0.2
    )
    brightness = np.exp(slope * np.float32(0.16) - lift) * np.float32(look.light)

    grown = 0.65 + 0.55 * look.pressure
    pads = [
        on_palm(26, 27, 13 * grown, 21 * grown, 32),
        on_palm(-26, 31, 10 * grown, 24 * grown, -10),
        *(on_palm(x, y, 7 * grown, 6 * grown, 0) for x, y in ((-31, 81), (-8, 91), (22, 90))),
        *(
            finger.place(ellipse([0, along], 0.52 * grown, reach * grown))
            for finger in pose.fingers
            for along, reach in ((0.2, 0.07), (0.52, 0.07), (0.83, 0.11))
        ),
    ]
    # Pressure drives blood out of the pads, and into the skin around them.
    pallor = patch(pads, 1.8) * np.float32(1.5) - patch(pads, 5) * np.float32(1.1)
    pallor *= np.float32(0.4 + 0.8 * look.pressure)
    pallor += _clouds(silhouette, 7, random) * 0.13 + _clouds(silhouette, 2, random) * 0.1
    pallor += 0.55 * hollow + 0.9 * rise - 0.45 * rounding

    stops = np.linspace(0, 1, len(PALM_TONES))
    tone = [np.interp(look.skin, stops, channel) for channel in PALM_TONES.T]
    return cv2.merge(
        [
            cv2.convertScaleAbs(brightness * (1 + pallor * response), alpha=level)
            for level, response in zip(tone, (0.015, 0.13, 0.08), strict=True)
        ]
    )


def _texture(
    lines: list[Strokes], bed: Bed, look: Look, dpi: float, random: np.random.Generator
) -> Pixels:
    """What to multiply the skin by, with 128 for no change."""
    drawn_dpi = max(dpi, LINES_DPI)
    creases = _blank(bed.pixels_at(drawn_dpi))
    for strokes in sorted(lines, key=lambda strokes: strokes.depth):
        depth = 200 * strokes.depth * random.uniform(0.85, 1.15)
        bed.stroke(creases, strokes.points, depth, strokes.width)
    creases = cv2.GaussianBlur(creases, (0, 0), 0.7 * drawn_dpi / LINES_DPI)
    creases = cv2.resize(creases, bed.pixels_at(dpi), interpolation=cv2.INTER_AREA)
    # One wall of a crease catches the lamp.
    lit_wall = np.roll(creases, -max(1, round(dpi / 50)), axis=0)
    contrast = 0.19 + 0.1 * look.skin
    relief = cv2.addWeighted(creases, -contrast, lit_wall, 0.05, 128)
    relief = cv2.addWeighted(relief, 1, _grain(relief, random), 1, -128)
    # Creases are redder than the skin around them.
    return cv2.merge([cv2.convertScaleAbs(relief, alpha=0.8, beta=25.6), relief, relief])


def _background(silhouette: Pixels, look: Look, random: np.random.Generator) -> Pixels:
    glow = _soften(np.roll(silhouette, 3, axis=0), 4) / 255
    if look.background == "dark":
        streaks = 0.02 * random.standard_normal(silhouette.shape[1], np.float32)
        shade = 1 + 0.2 * glow + 0.07 * _clouds(silhouette, 60, random) + streaks
    else:
        shade = 1 - 0.16 * glow + 0.006 * _clouds(silhouette, 60, random)
    levels = BACKGROUNDS[look.background] + random.uniform(-2, 2, 3)
    return cv2.merge([cv2.convertScaleAbs(shade, alpha=level) for level in levels])


def _coverage(bed: Bed, polygons: list[Points], dpi: float) -> Pixels:
    halvings = max(0, int(np.ceil(np.log2(EDGE_DPI / dpi))))
    width, height = bed.pixels_at(dpi)
    coverage = bed.fill(_blank((width << halvings, height << halvings)), polygons, 255)
    for _ in range(halvings):
        coverage = cv2.resize(coverage, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return coverage


def _lay_over(picture: Pixels, layer: Pixels, coverage: Pixels) -> None:
    edge = np.unravel_index(np.flatnonzero((coverage > 0) & (coverage < 255)), coverage.shape)
    share = coverage[edge][:, None] / 255
    blended = np.rint(share * layer[edge] + (1 - share) * picture[edge])
    cv2.copyTo(layer, coverage, picture)
    picture[edge] = blended


def _wear(picture: Pixels, skin: Pixels, coverage: Pixels, colour: tuple[int, int, int]) -> None:
    """Something worn takes the shading of the skin under it."""
    shading = cv2.extractChannel(skin, 0)
    usual = cv2.mean(shading, coverage)[0] or 1
    layer = cv2.merge([cv2.convertScaleAbs(shading, alpha=level / usual) for level in colour])
    _lay_over(picture, layer, coverage)


def _caption(picture: Pixels, look: Look, dpi: float) -> None:
    """Faint enough to be read by a person and not taken for part of a hand."""
    ink = (58, 58, 58) if look.background == "dark" else (205, 205, 205)
    corner = round(dpi * 0.1), round(dpi * 0.2)
    weight = max(1, round(dpi / 100))
    cv2.putText(
        picture, CAPTION, corner, cv2.FONT_HERSHEY_SIMPLEX, dpi / 220, ink, weight, cv2.LINE_AA
    )


def _blank(size: tuple[int, int]) -> Pixels:
    return np.zeros(size[::-1], np.uint8)


def _soften(image: Pixels | Field, millimetres: float) -> Field:
    """Nearly a Gaussian blur, at a cost that doesn't grow with its width."""
    side = round(millimetres * COARSE_PER_MM * 2.45) | 1
    return cv2.blur(cv2.blur(image.astype(np.float32), (side, side)), (side, side))


def _clouds(like: Pixels, millimetres: float, random: np.random.Generator) -> Field:
    cells = np.ceil(np.array(like.shape) / (millimetres * COARSE_PER_MM)).astype(int)
    noise = random.standard_normal(cells, np.float32)
    return cv2.resize(noise, like.shape[::-1], interpolation=cv2.INTER_CUBIC)


def _grain(like: Pixels, random: np.random.Generator) -> Pixels:
    tile = np.roll(_grain_tile(), random.integers(512, size=2).tolist(), axis=(0, 1))
    height, width = like.shape
    return np.tile(tile, (height // 512 + 1, width // 512 + 1))[:height, :width]


@cache
def _grain_tile() -> Pixels:
    noise = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((512, 512)), (0, 0), 0.6)
    return np.rint(128 + 4.5 * noise).astype(np.uint8)
