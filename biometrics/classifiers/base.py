"""What the papers' classifiers share, on top of scikit-learn's conventions."""

# ruff: noqa: N803 (scikit-learn names its input X)

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

# Told the share of the work that is done, from 0 to 1. It may raise, to cancel the work.
Progress = Callable[[float], None]


def unreported(share: float) -> None:
    """The progress callback of a caller that isn't watching."""


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that says how much a row resembles each class."""

    fewest_classes = 1

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress = unreported) -> Self:
        rows, y = validate_data(self, X, y, dtype=np.float64)
        with warnings.catch_warnings():
            # It suspects a regression when classes have a row or two each, as people's hands do.
            warnings.filterwarnings("ignore", "The number of unique classes")
            check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < self.fewest_classes:
            raise ValueError("This method learns to tell classes apart, and was given one class.")
        self.classes_ = classes
        self._learn(rows, labels, progress)
        self.prepare()
        progress(1.0)
        return self

    def similarity(self, X: ArrayLike) -> np.ndarray:
        """A column for each of `classes_`, however few they are. Higher is more alike."""
        return self._compare(self._checked(X))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """`similarity`, except that scikit-learn wants one signed column for two classes."""
        scores = self.similarity(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.similarity(X).argmax(axis=1)
        return self.classes_[best]

    def prepare(self) -> None:
        """Build, from the fitted attributes, whatever is needed to predict but isn't stored."""

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    @abstractmethod
    def _learn(self, rows: np.ndarray, labels: np.ndarray, progress: Progress) -> None:
        """Set the fitted attributes. Labels are positions in `classes_`."""

    @abstractmethod
    def _compare(self, rows: np.ndarray) -> np.ndarray: ...


def centre_and_reach(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 2007 paper's scaling: (x − centre) / reach has zero mean and largest modulus 1."""
    centre = rows.mean(axis=0)
    reach = np.abs(rows - centre).max(axis=0)
    return centre, np.where(np.ptp(rows, axis=0) > 0, reach, 1.0)
