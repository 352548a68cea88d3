"""How alike two hands' creases are, region by region.

Skin stretches, so a region is compared in patches that may each shift a little. Both hands'
patches are tapered alike, which makes the comparison the same in both directions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from biometrics.extraction.creases import CHANNELS, Creases

RIPPLE = 0.1
"""Correlations that swing by this much from shift to shift halve the worth of their peak."""


@dataclass(frozen=True)
class Layout:
    """How maps are cut into patches. Every pair of numbers is rows, then columns, in cells."""

    patch: tuple[int, int]
    reach: tuple[int, int]
    """The furthest that a patch may shift."""

    @cached_property
    def taper(self) -> NDArray[np.float32]:
        rows, columns = (np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 0.25 for n in self.patch)
        return np.outer(rows, columns).repeat(CHANNELS).astype(np.float32)

    def cut(self, maps: NDArray) -> NDArray[np.float32]:
        """Hands × patches × values, tapered."""
        rows, columns = self.patch
        tiles = maps.reshape(-1, rows, maps.shape[-2] // columns, columns * CHANNELS).swapaxes(1, 2)
        patches = tiles.astype(np.float32, order="C").reshape(len(maps), -1, len(self.taper))
        patches *= self.taper
        return patches

    def peaks(self, probe: NDArray, samples: NDArray) -> NDArray[np.float32]:
        """Patches × samples: how far the best shift's correlation stands above the others.

        Skin that has only a few bold lines, or a regular weave, correlates well with anything of
        its kind at many shifts. Judging the peak by the rest keeps strangers low on any scanner.
        """
        (rows, columns), (down, across) = self.patch, self.reach
        padded = np.zeros((rows + 2 * down, columns + 2 * across, CHANNELS), np.float32)
        inner = padded[down : down + rows, across : across + columns]
        shifts = (2 * down + 1, 2 * across + 1)
        shifted = as_strided(padded, shifts + inner.shape, padded.strides[:2] + padded.strides)
        unfolded = np.empty(shifted.shape, np.float32)
        matrix = unfolded.reshape(-1, inner.size)
        surface = np.empty((len(probe), len(matrix), len(samples)), np.float32)
        # One patch at a time, so that its shifted copies stay in the processor's cache.
        for at, patch in enumerate(probe):
            inner[:] = patch.reshape(inner.shape)
            unfolded[:] = shifted
            np.matmul(matrix, samples[:, at].T, out=surface[at])
        surface -= surface.mean(axis=1, keepdims=True)
        ripple = np.sqrt((surface**2).mean(axis=1))
        return surface.max(axis=1) / (1 + ripple / RIPPLE)


PALM = Layout(patch=(22, 22), reach=(4, 4))
FINGER = Layout(patch=(24, 11), reach=(3, 2))


@dataclass(frozen=True, eq=False)
class CreaseModel:
    """The patterns that all hands share, which therefore say nothing of who it is."""

    palm: NDArray[np.float16]
    fingers: NDArray[np.float16]

    @classmethod
    def fit(cls, creases: Sequence[Creases], weights: NDArray) -> Self:
        palm = np.average([c.palm for c in creases], axis=0, weights=weights)
        fingers = np.average([c.fingers for c in creases], axis=0, weights=weights)
        return cls(palm.astype(np.float16), fingers.astype(np.float16))

    def to_arrays(self) -> dict[str, NDArray]:
        return {"palm": self.palm, "fingers": self.fingers}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        return cls(arrays["palm"], arrays["fingers"])

    @cached_property
    def _common(self) -> tuple[NDArray, NDArray]:
        return _unit(PALM.cut(self.palm[None])[0]), _unit(FINGER.cut(self.fingers[None])[0])

    def prepare(self, creases: Sequence[Creases]) -> dict[str, NDArray]:
        palm, fingers = self._common
        return {
            "palm": _own(PALM.cut(np.array([c.palm for c in creases])), palm),
            "fingers": _own(FINGER.cut(np.array([c.fingers for c in creases])), fingers),
            "quality": np.array([c.quality for c in creases]),
        }


def similarities(probe: Mapping[str, NDArray], samples: Mapping[str, NDArray]) -> NDArray:
    """Regions × samples, against a batch of one."""
    palm = PALM.peaks(probe["palm"][0], samples["palm"]).mean(axis=0)
    fingers = FINGER.peaks(probe["fingers"][0], samples["fingers"])
    return np.vstack([palm, fingers.reshape(4, -1, len(palm)).mean(axis=1)])


def _own(patches: NDArray, common: NDArray) -> NDArray:
    patches -= np.vecdot(patches, common)[..., None] * common
    return _unit(patches)


def _unit(patches: NDArray) -> NDArray:
    patches *= (np.vecdot(patches, patches) + 1)[..., None] ** -0.5
    return patches
