"""How strongly two outlines speak for being one hand."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.shape import Shape

PAIRS = np.array([(0, 5), (1, 6), (2, 6), (2, 7), (3, 7), (3, 8), (4, 8), (6, 7), (7, 8), (9, 10)])


def features(shape: Shape) -> NDArray:
    distances = np.hypot(*(shape.frame[PAIRS[:, 0]] - shape.frame[PAIRS[:, 1]]).T)
    return np.log(np.append(shape.widths[1:], distances) + 1e-3)


@dataclass(frozen=True, eq=False)
class ShapeModel:
    whitening: NDArray[np.float32]

    @classmethod
    def fit(
        cls,
        shapes: Sequence[Shape],
        people: Sequence[Hashable],
        visits: Sequence[Hashable],
        sources: Sequence[Hashable],
    ) -> Self:
        rows = np.array([features(shape) for shape in shapes])
        rows -= rows.mean(axis=1, keepdims=True)
        for person in set(people):
            own = [other == person for other in people]
            rows[own] -= rows[own].mean(axis=0)
        rows /= np.maximum(rows.std(axis=1, keepdims=True) / 0.01, 1)
        within = rows.T @ rows / len(rows)
        values, vectors = np.linalg.eigh(within + 0.2 * np.diag(np.diag(within) + 1e-6))
        return cls((vectors / np.sqrt(values)).astype(np.float32))

    def to_arrays(self) -> dict[str, NDArray]:
        return {"whitening": self.whitening}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        return cls(arrays["whitening"])

    def embed(self, shape: Shape) -> NDArray[np.float32]:
        row = features(shape)
        whitened = (row - row.mean()) @ self.whitening
        return np.append(whitened, [row.mean(), shape.absolute]).astype(np.float32)

    def evidence(self, probe: NDArray, others: NDArray) -> NDArray:
        squares = (others[:, :-1] - probe[:-1]) ** 2
        size = squares[:, -1] * others[:, -1] * probe[-1] / 0.004**2
        return -10 * np.log((squares[:, :-1].sum(axis=1) + size) / 300 + 0.05)

    def evidence_by_part(self, probe: NDArray, other: NDArray) -> dict[str, float]:
        return {"outline": float(self.evidence(probe, other[None])[0])}
