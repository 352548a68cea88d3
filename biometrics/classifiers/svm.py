"""The 2007 paper's baseline: support vector machines, each class against the rest."""

# ruff: noqa: N803 (scikit-learn names the penalty C)

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from .base import Classifier, Progress, centre_and_reach


class OneAgainstRestSvm(Classifier):
    """RBF machines on the network's inputs. A class's similarity is its machine's margin.

    The paper gives no settings: C is our choice, and the kernel's width is scikit-learn's "scale".
    The machines are kept as plain arrays, which can be stored and share one kernel evaluation.
    """

    fewest_classes = 2

    def __init__(self, C: float = 10.0):
        self.C = C

    def _learn(self, rows: np.ndarray, labels: np.ndarray, progress: Progress) -> None:
        self.centre_, self.reach_ = centre_and_reach(rows)
        self.vectors_ = (rows - self.centre_) / self.reach_
        self.gamma_ = 1 / (rows.shape[1] * (float(self.vectors_.var()) or 1))
        classes = len(self.classes_)
        self.dual_coef_ = np.zeros((len(rows), classes))
        self.intercept_ = np.zeros(classes)
        for label in range(classes):
            machine = SVC(C=self.C, gamma=self.gamma_).fit(self.vectors_, labels == label)
            self.dual_coef_[machine.support_, label] = machine.dual_coef_[0]
            self.intercept_[label] = machine.intercept_[0]
            progress((label + 1) / classes)

    def _compare(self, rows: np.ndarray) -> np.ndarray:
        distances = cdist((rows - self.centre_) / self.reach_, self.vectors_, "sqeuclidean")
        return np.exp(-self.gamma_ * distances) @ self.dual_coef_ + self.intercept_
