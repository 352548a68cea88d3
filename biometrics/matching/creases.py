"""How alike two hands' creases are, region by region.

Skin stretches, so a region is compared in overlapping patches that may each shift a little.
Both hands' patches are tapered alike, which makes the comparison the same in both directions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from biometrics.extraction.creases import CHANNELS, Creases


@dataclass(frozen=True)
class Layout:
    """How maps are cut into patches. Every pair of numbers is rows, then columns, in cells."""

    patch: tuple[int, int]
    stride: tuple[int, int]
    reach: tuple[int, int]
    """The furthest that a patch may shift."""

    @cached_property
    def taper(self) -> NDArray[np.float32]:
        rows, columns = (np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 0.5 for n in self.patch)
        return np.outer(rows, columns).repeat(CHANNELS).astype(np.float32)

    def cut(self, maps: NDArray) -> NDArray[np.float32]:
        """Hands × patches × values, tapered."""
        windows = sliding_window_view(maps, (*self.patch, CHANNELS), axis=(-3, -2, -1))
        patches = np.ascontiguousarray(
            windows[..., :: self.stride[0], :: self.stride[1], :, :, :, :]
        )
        return patches.reshape(len(maps), -1, len(self.taper)) * self.taper

    def correlate(self, probe: NDArray, samples: NDArray) -> NDArray[np.float32]:
        """Patches × shifts down × shifts across × samples."""
        (rows, columns), (down, across) = self.patch, self.reach
        padded = np.zeros((len(probe), rows + 2 * down, columns + 2 * across, CHANNELS), np.float32)
        padded[:, down : down + rows, across : across + columns] = probe.reshape(
            -1, rows, columns, CHANNELS
        )
        shifted = sliding_window_view(padded, (rows, columns, CHANNELS), axis=(1, 2, 3))
        products = shifted.reshape(len(probe), -1, probe.shape[1]) @ samples.transpose(1, 2, 0)
        return products.reshape(len(probe), 2 * down + 1, 2 * across + 1, -1)


PALM = Layout(patch=(16, 16), stride=(10, 10), reach=(3, 3))
FINGER = Layout(patch=(24, 8), stride=(16, 8), reach=(3, 1))


@dataclass(frozen=True, eq=False)
class CreaseModel:
    """The patterns that all hands share, which therefore say nothing of who it is."""

    palm: NDArray[np.float32]
    fingers: NDArray[np.float32]

    @classmethod
    def fit(cls, creases: Sequence[Creases], weights: NDArray) -> Self:
        palm = np.average([c.palm for c in creases], axis=0, weights=weights)
        fingers = np.average([c.fingers for c in creases], axis=0, weights=weights)
        return cls(palm.astype(np.float32), fingers.astype(np.float32))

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
            "palm": _own(PALM.cut(np.stack([c.palm for c in creases])), palm),
            "fingers": _own(FINGER.cut(np.stack([c.fingers for c in creases])), fingers),
            "quality": np.stack([c.quality for c in creases]),
        }


def similarities(probe: Mapping[str, NDArray], samples: Mapping[str, NDArray]) -> NDArray:
    """Regions × samples, each from about 0 to 1, against a batch of one."""
    palm = PALM.correlate(probe["palm"][0], samples["palm"]).max(axis=(1, 2)).mean(axis=0)
    fingers = FINGER.correlate(probe["fingers"][0], samples["fingers"]).max(axis=(1, 2))
    return np.vstack([palm, fingers.reshape(4, -1, len(palm)).mean(axis=1)])


def _own(patches: NDArray, common: NDArray) -> NDArray:
    patches -= np.vecdot(patches, common)[..., None] * common
    return _unit(patches)


def _unit(patches: NDArray) -> NDArray:
    patches /= np.sqrt(np.vecdot(patches, patches) + 1)[..., None]
    return patches
