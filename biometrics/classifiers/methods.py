"""The twelve methods of the two papers, by the names that commands and pages use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from .base import Classifier
from .distances import NearestReference
from .features import Measured, all_sized, point_coordinates, ten_measurements
from .network import CodedNetwork
from .point_votes import PointVotes
from .svm import OneAgainstRestSvm


@dataclass(frozen=True)
class PaperMethod:
    title: str
    read: Callable[[Sequence[Measured], bool], np.ndarray]
    prototype: Classifier

    @property
    def is_network(self) -> bool:
        return isinstance(self.prototype, CodedNetwork)

    def features(self, templates: Sequence[Measured], sized: bool | None = None) -> np.ndarray:
        """A row for each template. By default, size counts if every template's scale is known.

        So pass training and test templates in one call, or the same `sized` to both calls.
        """
        return self.read(templates, all_sized(templates) if sized is None else sized)

    def build(self, seed: int = 0, **settings: Any) -> Classifier:
        """A new estimator with the paper's settings, except for those given."""
        if self.is_network:
            settings["random_state"] = seed
        return clone(self.prototype).set_params(**settings)


def _network(code: str, title: str) -> PaperMethod:
    return PaperMethod(f"Network, {title}", ten_measurements, CodedNetwork(code))


def _distance(name: str, title: str) -> PaperMethod:
    return PaperMethod(f"{title} distance", point_coordinates, NearestReference(name))


PAPER_METHODS = {
    "mlp-one-per-class": _network("one-per-class", "one output per class"),
    "mlp-binary": _network("binary", "natural binary code"),
    "mlp-bch-15-7": _network("bch-15-7", "BCH(15,7) code"),
    "mlp-bch-31-6": _network("bch-31-6", "BCH(31,6) code"),
    "mlp-random": _network("random", "random code"),
    "svm": PaperMethod("Support vector machine", ten_measurements, OneAgainstRestSvm()),
    "knn": PaperMethod("Point-vote k-NN", point_coordinates, PointVotes()),
    "absolute": _distance("absolute", "Absolute"),
    "weighted-absolute": _distance("weighted-absolute", "Weighted absolute"),
    "euclidean": _distance("euclidean", "Euclidean"),
    "weighted-euclidean": _distance("weighted-euclidean", "Weighted Euclidean"),
    "d1": _distance("d1", "D1"),
}
