"""A generated person's hand, and its scans."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from biometrics.synthetic.anatomy import Anatomy, draw_anatomy
from biometrics.synthetic.bed import Pixels, place_on_bed
from biometrics.synthetic.curves import Points
from biometrics.synthetic.lines import Strokes, draw_finger_lines, draw_palm_lines
from biometrics.synthetic.mark import marked_jpeg, marked_png
from biometrics.synthetic.painting import Look, paint
from biometrics.synthetic.pose import Pose, lay_down

# Each gets a stream of random numbers of its own.
ANATOMY, LINES, PLACEMENT = range(3)


@dataclass(frozen=True)
class Truth:
    """What a perfect extractor would find, thumb first."""

    tips: Points
    """5 × [x, y], in pixels."""
    valleys: Points
    """4 × [x, y], in pixels."""
    finger_lengths: Points
    """In millimetres, from each tip to the middle of the finger's base."""


@dataclass(frozen=True)
class SyntheticScan:
    pixels: Pixels
    dpi: float
    truth: Truth

    def png(self) -> bytes:
        return marked_png(self.pixels, self.dpi)

    def jpeg(self) -> bytes:
        return marked_jpeg(self.pixels, self.dpi)


@dataclass(frozen=True)
class SyntheticHand:
    """A person's two hands mirror each other in shape, and have creases of their own."""

    identity: int
    side: str = "right"

    def __post_init__(self) -> None:
        if self.side not in ("left", "right"):
            raise ValueError(f"A hand is left or right, not {self.side!r}.")

    def scan(
        self,
        placement: int,
        dpi: float = 100,
        *,
        rotation: float | None = None,
        spread: float | None = None,
        pressure: float | None = None,
        light: float | None = None,
        skin: float | None = None,
        background: Literal["dark", "light"] = "dark",
        ring: bool = False,
        sleeve: bool = False,
        grey: bool = False,
    ) -> SyntheticScan:
        """The same arguments give the same picture. What is left out varies with `placement`.

        `rotation` is in degrees, anticlockwise from fingers up. `spread` is 0 for closed fingers
        and 1 for a usual spread. `pressure` runs from 0 to 1, and `skin` from 0, the lightest, to
        1. `light` multiplies the brightness of the hand.
        """
        random = np.random.default_rng([PLACEMENT, self.identity, self._is_left, placement])

        def given_or_drawn(given: float | None, low: float, high: float) -> float:
            drawn = random.uniform(low, high)  # Always, so that giving one changes no other.
            return drawn if given is None else given

        look = Look(
            skin=self._anatomy.skin if skin is None else skin,
            pressure=given_or_drawn(pressure, 0.1, 0.9),
            light=given_or_drawn(light, 0.92, 1.05),
            background=background,
            ring=ring,
            sleeve=sleeve,
        )
        pose = lay_down(self._anatomy, given_or_drawn(spread, 0.85, 1.12), look.pressure, random)
        bed = place_on_bed(pose, given_or_drawn(rotation, -18, 18), self._is_left, random)
        pixels = paint(pose, self._lines_on(pose), bed, look, dpi, random)
        size = bed.pixels_at(dpi)
        truth = Truth(
            bed.locate(pose.tips, size), bed.locate(pose.valleys, size), pose.finger_lengths
        )
        return SyntheticScan(
            cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if grey else pixels, dpi, truth
        )

    @property
    def _is_left(self) -> bool:
        return self.side == "left"

    @cached_property
    def _anatomy(self) -> Anatomy:
        return draw_anatomy(np.random.default_rng([ANATOMY, self.identity]))

    @cached_property
    def _lines(self) -> list[list[Strokes]]:
        random = np.random.default_rng([LINES, self.identity, self._is_left])
        return [draw_palm_lines(random), *draw_finger_lines(random)]

    def _lines_on(self, pose: Pose) -> list[Strokes]:
        frames = [pose.on_palm, *(finger.place for finger in pose.fingers)]
        return [
            replace(strokes, points=place(strokes.points))
            for place, lines in zip(frames, self._lines, strict=True)
            for strokes in lines
        ]
