"""The five distance functions that Karlovčec sets against the k-NN."""

import numpy as np
from scipy.spatial.distance import cdist

from .base import Classifier, Progress

# Name: SciPy's metric, and whether each coordinate is first divided by its σ. The paper's formula
# for D1 is lost. We read it as Σ|q − r| / (q + r), which on positive coordinates is Canberra.
DISTANCES = {
    "absolute": ("cityblock", False),
    "weighted-absolute": ("cityblock", True),
    "euclidean": ("euclidean", False),
    "weighted-euclidean": ("euclidean", True),
    "d1": ("canberra", False),
}

# A coordinate that the alignment pins has almost no spread, and its rounding errors would
# outweigh all the others. No σ is taken as less than this share of their mean.
SIGMA_FLOOR = 0.05


class NearestReference(Classifier):
    """A class's similarity is minus the distance to its reference, the mean of its rows."""

    def __init__(self, distance: str = "euclidean"):
        self.distance = distance

    def _learn(self, rows: np.ndarray, labels: np.ndarray, progress: Progress) -> None:
        if self.distance not in DISTANCES:
            names = ", ".join(DISTANCES)
            raise ValueError(f"The distance must be one of {names}, not {self.distance!r}.")
        sums = np.zeros((len(self.classes_), rows.shape[1]))
        np.add.at(sums, labels, rows)
        self.references_ = sums / np.bincount(labels)[:, None]
        self.sigma_ = _pooled_sigma(rows - self.references_[labels], len(self.classes_))

    def _compare(self, rows: np.ndarray) -> np.ndarray:
        metric, weighted = DISTANCES[self.distance]
        unit = self.sigma_ if weighted else 1
        return -cdist(rows / unit, self.references_ / unit, metric)


def _pooled_sigma(deviations: np.ndarray, classes: int) -> np.ndarray:
    """Each coordinate's σ within a class, pooled, since a person's four scans are too few."""
    if not deviations.any():  # One scan each shows no spread, so all coordinates weigh the same.
        return np.ones(deviations.shape[1])
    sigma = np.sqrt(np.square(deviations).sum(axis=0) / (len(deviations) - classes))
    return np.maximum(sigma, SIGMA_FLOOR * sigma.mean())
