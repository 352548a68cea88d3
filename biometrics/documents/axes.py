"""A chart's frame: scales, gridlines and their labels."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from biometrics.documents.model import Line, Mark, Point, Text

WIDTH = 440
LEFT, RIGHT, TOP, BOTTOM = 58, 16, 22, 42


def round_step(at_least: float) -> float:
    """The first of 1, 2, 5, 10, 20… or 0.5, 0.2, 0.1… that is no smaller."""
    at_least = max(at_least, 1e-6)
    decade = 10.0 ** math.floor(math.log10(at_least))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= at_least)


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] = ()
    warp: Callable[[float], float] = float

    def share(self, value: float) -> float:
        """How far along a value lies. Values beyond an end lie on it."""
        low, high = self.warp(self.low), self.warp(self.high)
        return (self.warp(min(max(value, self.low), self.high)) - low) / (high - low)


def linear(title: str, low: float, high: float, unit: str = "", finest: float = 0) -> Axis:
    step = round_step(max((high - low) / 7, finest))
    numbers = range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)
    return Axis(title, low, high, [(n * step, f"{n * step:,g}{unit}") for n in numbers])


@dataclass(frozen=True)
class Frame:
    across: Axis
    up: Axis
    height: float
    left: float = LEFT

    def x(self, value: float) -> float:
        return self.left + self.across.share(value) * (WIDTH - RIGHT - self.left)

    def y(self, value: float) -> float:
        return TOP + (1 - self.up.share(value)) * (self.height - BOTTOM - TOP)

    def at(self, across: float, up: float) -> Point:
        return self.x(across), self.y(up)

    def marks(self) -> Iterator[Mark]:
        left, right, bottom = self.left, WIDTH - RIGHT, self.height - BOTTOM
        for value, label in self.across.ticks:
            yield Line([(self.x(value), TOP), (self.x(value), bottom)], "gridline")
            yield Text(self.x(value), bottom + 16, label)
        for value, label in self.up.ticks:
            yield Line([(left, self.y(value)), (right, self.y(value))], "gridline")
            yield Text(left - 6, self.y(value) + 4, label, "end")
        yield Line([(left, bottom), (right, bottom)], "axis")
        yield Text((left + right) / 2, bottom + 36, self.across.title, style="label")
        if self.up.title:
            yield Text(11, (TOP + bottom) / 2, self.up.title, style="label", upwards=True)
