"""The shapes that are drawn over a scan, from its outline as `Hand.as_json` gives it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from biometrics.extraction import FINGERS
from biometrics.extraction.chain import MOVES

Point = Sequence[float]

COMPASS = (
    "east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east",
)  # fmt: skip
LABELS = {
    **{f"{finger}_length": finger.capitalize() for finger in FINGERS},
    "p1_p2": "P1–P2",
    "p2_thumb_valley": "P2–thumb valley",
    "p3_p1": "P3–P1",
    "area": "Area",
    "perimeter": "Perimeter",
}
MARGIN = 0.06
"""Around the hand, as a share of its longer side."""
LINES_OF_TEXT = 52
"""The hand's longer side in ems. Every mark and stroke is sized in ems."""


def path(points: Iterable[Point]) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


@dataclass(frozen=True)
class Frame:
    """The part of a picture to show, and a text size that suits it."""

    view_box: str
    font_size: float

    @classmethod
    def around(cls, points: Any) -> "Frame":
        low, size = np.min(points, axis=0), np.ptp(points, axis=0)
        margin = MARGIN * size.max()
        box = [*(low - margin), *(size + 2 * margin)]
        return cls(" ".join(f"{side:.1f}" for side in box), round(size.max() / LINES_OF_TEXT, 2))


@dataclass(frozen=True)
class Measurement:
    name: str
    label: str
    value: float
    unit: str
    line: Sequence[Point] | None

    @property
    def path(self) -> str:
        return path(self.line or [])

    @property
    def label_place(self) -> str:
        """A transform that lays text along the line, never upside down."""
        assert self.line
        (x1, y1), (x2, y2) = self.line
        slant = (math.degrees(math.atan2(y2 - y1, x2 - x1)) + 90) % 180 - 90
        return f"translate({(x1 + x2) / 2:.1f} {(y1 + y2) / 2:.1f}) rotate({slant:.0f})"


@dataclass(frozen=True)
class Direction:
    code: int
    name: str
    count: int
    path: str
    """Every move of the chain in this direction."""


@dataclass(frozen=True)
class Drawing:
    outline: dict[str, Any]

    @cached_property
    def frame(self) -> Frame:
        return Frame.around(self.outline["contour"])

    @cached_property
    def contour(self) -> str:
        return path(self.outline["contour"])

    @property
    def wrist(self) -> str:
        return path(self.outline["wrist"])

    @property
    def measurements(self) -> list[Measurement]:
        unit, lines = self.outline["unit"], self.outline["measurement_lines"]
        return [
            Measurement(name, LABELS[name], value, unit + "²" * (name == "area"), lines.get(name))
            for name, value in self.outline["measurements"].items()
        ]

    @property
    def widths(self) -> list[tuple[str, list[Measurement]]]:
        """Each finger's widths, from its tip down."""
        unit = self.outline["unit"]
        return [
            (
                finger.capitalize(),
                [
                    Measurement(f"{finger}_width_{at}", "", width["value"], unit, width["line"])
                    for at, width in enumerate(widths, 1)
                ],
            )
            for finger, widths in zip(FINGERS, self.outline["widths"], strict=True)
        ]

    @cached_property
    def chain(self) -> list[tuple[int, float, float]]:
        """The code of each move, and the x and y at which it starts."""
        codes = [int(code) for code in self.outline["chain_code"]]
        moves = MOVES[codes] * self.outline["chain_step"]
        starts = np.cumsum(moves, axis=0) - moves + self.outline["chain_start"]
        return [(code, x, y) for code, (x, y) in zip(codes, starts.tolist(), strict=True)]

    @cached_property
    def directions(self) -> list[Direction]:
        counts = Counter(code for code, _, _ in self.chain)
        moves = (MOVES * self.outline["chain_step"]).tolist()
        strokes: list[list[str]] = [[] for _ in COMPASS]
        for code, x, y in self.chain:
            strokes[code].append(f"M{x:g} {y:g}l{moves[code][0]:g} {moves[code][1]:g}")
        return [
            Direction(code, name, counts[code], "".join(strokes[code]))
            for code, name in enumerate(COMPASS)
        ]

    @property
    def commonest(self) -> int:
        return max(direction.count for direction in self.directions)
