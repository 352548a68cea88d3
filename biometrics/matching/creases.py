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
FEW = 5
"""So many hands' patches fit in the processor's cache together."""


@dataclass(frozen=True)
class Layout:
    """How maps are cut into patches. Every pair of numbers is rows, then columns, in cells."""

    patch: tuple[int, int]
    abreast: int
    reach: tuple[int, int]
    """The furthest that a patch may shift."""

    @cached_property
    def taper(self) -> NDArray[np.float32]:
        rows, columns = (np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 0.25 for n in self.patch)
        return np.outer(rows, columns).repeat(CHANNELS).astype(np.float32)

    def cut(self, maps: Sequence[NDArray], out: NDArray, common: NDArray | None = None) -> NDArray:
        """Hands × patches × values, in `out`: tapered, without any of `common`, of unit length."""
        rows, columns = self.patch
        patches = out.reshape(len(maps), -1, len(self.taper))
        for start in range(0, len(maps), FEW):
            few = patches[start : start + FEW]
            tiles = np.reshape(
                maps[start : start + FEW], (-1, rows, self.abreast, columns * CHANNELS)
            )
            few[:] = tiles.swapaxes(1, 2).reshape(few.shape)
            few *= self.taper
            if common is not None:
                few -= np.vecdot(few, common)[..., None] * common
            few *= (np.vecdot(few, few) + 1)[..., None] ** -0.5
        return patches

    def peaks(self, probe: NDArray, samples: NDArray) -> NDArray[np.float32]:
        """Patches × samples: how far the best shift's correlation stands above the others.

        Skin that has only a few bold lines, or a regular weave, correlates well with anything of
        its kind at many shifts. Judging the peak by the rest keeps strangers low on any scanner.
        """
        shifted = self._shifted(probe)
        if len(samples) <= FEW:
            surface = np.vecdot(shifted[..., None, :], samples.swapaxes(0, 1)[:, None, None])
        else:
            # A matrix product is quicker, but first needs every shift copied out.
            surface = np.array(
                [s.reshape(-1, len(self.taper)) @ samples[:, at].T for at, s in enumerate(shifted)]
            )
        surface = surface.reshape(len(probe), -1, len(samples))
        shifts = surface.shape[1]
        surface -= surface.sum(axis=1, keepdims=True) / shifts
        ripple = np.sqrt(np.square(surface).sum(axis=1) / shifts)
        return surface.max(axis=1) / (1 + ripple / RIPPLE)

    def _shifted(self, patches: NDArray) -> NDArray:
        """Patches × shifts down × shifts across × values, with zeros shifted in."""
        (rows, columns), (down, across) = self.patch, self.reach
        shape = (len(patches), rows + 2 * down, columns + 2 * across, CHANNELS)
        padded = np.zeros(shape, np.float32)
        padded[:, down:-down, across:-across] = patches.reshape(-1, rows, columns, CHANNELS)
        sideways = np.stack([padded[:, :, x : x + columns] for x in range(2 * across + 1)], axis=1)
        # Shifts down need no copy: each is a run of whole rows.
        by_patch, by_shift, by_row, _, by_value = sideways.strides
        return as_strided(
            sideways,
            (len(patches), 2 * down + 1, 2 * across + 1, len(self.taper)),
            (by_patch, by_row, by_shift, by_value),
        )


PALM = Layout(patch=(22, 22), abreast=2, reach=(4, 4))
FINGER = Layout(patch=(24, 11), abreast=1, reach=(3, 2))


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
        palm = PALM.cut([self.palm], np.empty(self.palm.size, np.float32))
        return palm[0], FINGER.cut([self.fingers], np.empty(self.fingers.size, np.float32))[0]

    def prepare(self, creases: Sequence[Creases]) -> dict[str, NDArray]:
        palm, fingers = self._common
        # One block, which the allocator keeps for the next batch. Two are given back to the
        # system each time, and fetching them again adds half to a comparison's cost.
        room = np.empty(len(creases) * (palm.size + fingers.size), np.float32)
        split = len(creases) * palm.size
        return {
            "palm": PALM.cut([c.palm for c in creases], room[:split], palm),
            "fingers": FINGER.cut([c.fingers for c in creases], room[split:], fingers),
            "quality": np.array([c.quality for c in creases]),
        }


def similarities(probe: Mapping[str, NDArray], samples: Mapping[str, NDArray]) -> NDArray:
    """Regions × samples, against a batch of one."""
    palm = PALM.peaks(probe["palm"][0], samples["palm"]).mean(axis=0)
    fingers = FINGER.peaks(probe["fingers"][0], samples["fingers"])
    return np.vstack([palm, fingers.reshape(4, -1, len(palm)).mean(axis=1)])
