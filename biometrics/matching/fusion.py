"""How much each part of a hand counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Fusion:
    centres: NDArray
    weights: NDArray

    def evidence(self, similarities: NDArray, quality: NDArray) -> NDArray:
        return (similarities - self.centres[:, None]) * self.weights[:, None] * quality

    @classmethod
    def fit(cls, impostors: NDArray) -> Self:
        return cls(impostors.mean(axis=1), np.array([1, 2, 0.7, 0.7, 0.7, 0.7]) / impostors.std(1))

    def to_arrays(self) -> dict[str, NDArray]:
        return {"centres": self.centres, "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        return cls(arrays["centres"], arrays["weights"])
