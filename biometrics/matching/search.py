"""Narrowing a large gallery to the few hands that are worth comparing in full.

A hand's search vector holds its side, the most telling directions of its shape, and blurred
creases. Size is left out, so a wrong resolution can't keep anyone off the short list.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.extraction import Side
from biometrics.matching.fusion import LOWEST
from biometrics.matching.parameters import Parameters
from biometrics.matching.shape import COMPACT_LENGTH
from biometrics.matching.template import Template

SHORTLIST = 50
"""How many hands to compare in full."""
LONG_LIST = 10_000
"""A larger gallery is first cut to this by a glance at shape and palm."""
SHAPE_WEIGHT = 0.8
# Creases are held in one byte a number, with this standard deviation.
BYTE_SCALE = 32
# So many rows at a time are widened to floats, which then stay in the processor's cache.
BLOCK = 256


@dataclass(frozen=True)
class Sketch:
    """A coarse view of one kind of crease map. Pairs are rows, then columns, in cells."""

    part: str
    channels: slice
    sigma: tuple[float, float]
    step: tuple[int, int]
    shifts: tuple[tuple[int, ...], tuple[int, ...]]
    """Where a probe is tried."""
    weight: float

    def of(self, template: Template, parameters: Parameters, shifted: bool = False) -> NDArray:
        """Regions × shifts × values of unit variance, or zeros for a hand without creases."""
        own, common = (
            getattr(creases, self.part)[..., self.channels].astype(np.float32)
            for creases in (template.creases, parameters.creases)
        )
        maps = (own - common).reshape(-1, *own.shape[-3:])
        maps *= template.creases.quality.any()
        (_, rows, columns, _), (down, across) = maps.shape, self.step
        room = max(*self.shifts[0], *self.shifts[1])
        padded = np.pad(maps, [(0, 0), (room, room), (room, room), (0, 0)])
        blurred = np.array(
            [cv2.GaussianBlur(m, (0, 0), self.sigma[1], sigmaY=self.sigma[0]) for m in padded]
        )
        views = [
            blurred[:, room + y :, room + x :][
                :, down // 2 : rows : down, across // 2 : columns : across
            ]
            for y, x in (product(*self.shifts) if shifted else [(0, 0)])
        ]
        return _unit_variance(np.stack(views, axis=1).reshape(len(maps), len(views), -1))


# Only the channels that are the same under light from any side.
SKETCHES = (
    Sketch("palm", slice(2, 6), (1.6, 1.6), (4, 4), ((-3, -2, 0, 2, 3), (-3, -2, 0, 2, 3)), 1.0),
    Sketch("fingers", slice(4, 6), (0.8, 1.5), (2, 4), ((-2, -1, 0, 1, 2), (-1, 0, 1)), 0.8),
)
GLANCE = (replace(SKETCHES[0], shifts=((-2, 0, 2), (-2, 0, 2))),)


def search_vector(samples: Sequence[Template], parameters: Parameters) -> NDArray[np.float32]:
    """One hand's samples in about 1,100 numbers. A recalibration doesn't change them."""
    shape = np.mean([parameters.shape.compact(sample.shape) for sample in samples], axis=0)
    creases = [
        _unit_variance(np.mean([sketch.of(sample, parameters) for sample in samples], axis=0))
        for sketch in SKETCHES
    ]
    is_left = samples[0].side is Side.LEFT
    return np.concatenate([[is_left], shape, *creases], axis=None, dtype=np.float32)


class SearchIndex:
    """Search vectors by key, in about 1.3 KB each. Threads must take turns."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._row_of: dict[int, int] = {}
        self._table: NDArray[Any] = np.empty(0)

    def __len__(self) -> int:
        return len(self._row_of)

    def put(self, key: int, vector: NDArray) -> None:
        """Add a hand, or replace it."""
        shape, creases = vector[1 : 1 + COMPACT_LENGTH], vector[1 + COMPACT_LENGTH :]
        row = self._row_of.get(key, len(self))
        if row == len(self._table):
            self._grow(len(creases))
        as_bytes = np.rint(creases * BYTE_SCALE).clip(-127, 127)
        self._table[row] = key, vector[0] > 0.5, shape, as_bytes
        self._row_of[key] = row

    def remove(self, key: int) -> None:
        """Forget a hand, if it is there, and wipe its numbers."""
        if (row := self._row_of.pop(key, None)) is None:
            return
        last = len(self)
        if row != last:
            self._table[row] = self._table[last]
            self._row_of[int(self._table[row]["key"])] = row
        self._table[last] = 0

    def shortlist(
        self, probe: Template, size: int, among: Collection[int] | None = None
    ) -> list[int]:
        """The keys of the likeliest hands of the probe's side, best first."""
        rows = self._rows(probe, among)
        if not len(rows):
            return []
        if len(rows) > (many := max(LONG_LIST, size)):
            rows = rows[np.argpartition(-self._closeness(probe, rows, GLANCE), many)[:many]]
        best = np.argsort(-self._closeness(probe, rows, SKETCHES))[:size]
        return self._table["key"][rows[best]].tolist()

    def closeness(self, probe: Template, sketches: Sequence[Sketch]) -> dict[int, float]:
        """How far each hand of the probe's side stands out at one stage, for measuring losses."""
        rows = self._rows(probe, None)
        values = self._closeness(probe, rows, sketches)
        return dict(zip(self._table["key"][rows].tolist(), values.tolist(), strict=True))

    def _rows(self, probe: Template, among: Collection[int] | None) -> NDArray[np.intp]:
        if not self._row_of:
            return np.empty(0, np.intp)
        table = self._table[: len(self)]
        wanted = table["is_left"] == (probe.side is Side.LEFT)
        if among is not None:
            wanted &= np.isin(table["key"], np.fromiter(among, np.int64, len(among)))
        return np.flatnonzero(wanted)

    def _closeness(self, probe: Template, rows: NDArray, sketches: Sequence[Sketch]) -> NDArray:
        apart = self._table["shape"][rows] - self._parameters.shape.compact(probe.shape)
        total = SHAPE_WEIGHT * _deviations(-np.log(np.vecdot(apart, apart) + 10))
        start = 0
        for sketch in sketches:
            shifted = sketch.of(probe, self._parameters, shifted=True)
            end = start + shifted[:, 0].size
            alike = _at_best_shift(shifted, self._table["creases"][:, start:end], rows)
            total += sketch.weight * _deviations(alike)
            start = end
        return total

    def _grow(self, crease_length: int) -> None:
        fields = [
            ("key", np.int64),
            ("is_left", np.bool_),
            ("shape", np.float32, COMPACT_LENGTH),
            ("creases", np.int8, crease_length),
        ]
        larger = np.zeros(2 * len(self) + 16, np.dtype(fields, align=True))
        larger[: len(self)] = self._table
        self._table = larger


def _at_best_shift(shifted: NDArray, stored: NDArray, rows: NDArray) -> NDArray:
    """For each row, every region's correlation at its best shift, summed."""
    regions, _, length = shifted.shape
    blocks = (
        stored[rows[start : start + BLOCK]].astype(np.float32).T.reshape(regions, length, -1)
        for start in range(0, len(rows), BLOCK)
    )
    return np.concatenate([(shifted @ block).max(axis=1).sum(axis=0) for block in blocks])


def _unit_variance(values: NDArray) -> NDArray:
    return values / np.sqrt((values**2).mean(axis=-1, keepdims=True) + 1e-6)


def _deviations(values: NDArray) -> NDArray:
    """Nearly everyone in a gallery is a stranger, so it is its own yardstick."""
    return np.maximum((values - values.mean()) / (values.std() + 1e-6), LOWEST)
