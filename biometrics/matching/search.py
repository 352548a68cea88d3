"""Narrowing a large gallery to the few hands that are worth comparing in full."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.parameters import Parameters
from biometrics.matching.template import Template

SHORTLIST = 100


def search_vector(samples: Sequence[Template], parameters: Parameters) -> NDArray[np.float32]:
    """One hand's samples in a few hundred numbers."""
    own = np.mean([s.creases.palm for s in samples], axis=0) - parameters.creases.palm
    vector = own.reshape(11, 4, 11, 4, -1).mean(axis=(1, 3)).ravel()
    return (vector / np.linalg.norm(vector)).astype(np.float32)


class SearchIndex:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._vectors: dict[int, NDArray] = {}

    def __len__(self) -> int:
        return len(self._vectors)

    def put(self, key: int, vector: NDArray) -> None:
        self._vectors[key] = vector

    def remove(self, key: int) -> None:
        self._vectors.pop(key, None)

    def shortlist(
        self, probe: Template, size: int, among: Collection[int] | None = None
    ) -> list[int]:
        wanted = search_vector([probe], self._parameters)
        keys = self._vectors.keys() if among is None else self._vectors.keys() & among
        return sorted(keys, key=lambda key: -float(self._vectors[key] @ wanted))[:size]
