"""The regularised multi-start network of Faundez-Zanuy, Elizondo, Ferrer and Travieso (2007)."""

# ruff: noqa: N803 (scikit-learn names its input X)

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from .base import Classifier, Progress, centre_and_reach
from .codes import code_book, decode
from .descent import Descent
from .perceptron import Layout, Objective

EPOCHS_BETWEEN_REPORTS = 50


class CodedNetwork(Classifier):
    """A tanh network trained to answer each class's codeword, from many random starts.

    Each start keeps the weights that had its lowest training loss, and the lowest of them all
    predicts. The defaults are the paper's.

    Parameters:
        code: one of `codes.CODES`.
        decoding: one of `codes.DECODINGS`.
        gamma: the error's share of the loss; the rest is the weights'.
        snapshots: earlier epochs whose weights are kept too, for `similarity_by_start`.

    Attributes:
        loss_curves_: the loss after each epoch, shaped (starts, epochs).
        best_start_: the start that predicts.
    """

    fewest_classes = 2

    def __init__(
        self,
        code: str = "one-per-class",
        decoding: str = "mse",
        hidden: int = 40,
        starts: int = 50,
        epochs: int = 2500,
        gamma: float = 0.9,
        snapshots: Sequence[int] = (),
        random_state: int | None = None,
    ):
        self.code = code
        self.decoding = decoding
        self.hidden = hidden
        self.starts = starts
        self.epochs = epochs
        self.gamma = gamma
        self.snapshots = snapshots
        self.random_state = random_state

    def similarity_by_start(self, X: ArrayLike, epoch: int, decoding: str) -> Iterator[np.ndarray]:
        """Each start's `similarity` as it stood after `epoch`: the last one, or a snapshot."""
        rows = self._checked(X)
        for weights in self.weights_[self._kept_epochs().index(epoch)]:
            yield decode(self._respond(weights, rows), self.code_book_, decoding)

    def _learn(self, rows: np.ndarray, labels: np.ndarray, progress: Progress) -> None:
        if min(self.hidden, self.starts, self.epochs) < 1 or not 0 < self.gamma < 1:
            raise ValueError("hidden, starts and epochs must be positive, and gamma in (0, 1).")
        if not all(0 < epoch <= self.epochs for epoch in self.snapshots):
            raise ValueError(f"Snapshots must lie between epochs 1 and {self.epochs}.")
        random = check_random_state(self.random_state)
        self.code_book_ = code_book(self.code, len(self.classes_), random)
        decode(self.code_book_[:1], self.code_book_, self.decoding)  # Refuse a wrong name early.
        self.centre_, self.reach_ = centre_and_reach(rows)

        layout = self._layout()
        inputs = ((rows - self.centre_) / self.reach_).astype(np.float32)
        objective = Objective(layout, inputs, self.code_book_[labels], self.gamma)
        descent = Descent(objective, layout.draw(self.starts, random))
        curves = np.empty((self.epochs, self.starts), np.float32)
        kept_epochs, kept = self._kept_epochs(), []
        for epoch in range(1, self.epochs + 1):
            descent.step()
            curves[epoch - 1] = descent.loss
            if epoch in kept_epochs:
                kept.append(descent.best_weights.copy())
            if epoch % EPOCHS_BETWEEN_REPORTS == 0:
                progress(epoch / self.epochs)

        self.weights_ = np.stack(kept)
        self.loss_curves_ = curves.T
        self.best_start_ = int(descent.best_loss.argmin())

    def _compare(self, rows: np.ndarray) -> np.ndarray:
        outputs = self._respond(self.weights_[-1, self.best_start_], rows)
        return decode(outputs, self.code_book_, self.decoding)

    def _respond(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self._layout().respond(weights, (rows - self.centre_) / self.reach_)

    def _layout(self) -> Layout:
        return Layout(self.n_features_in_, self.hidden, self.code_book_.shape[1])

    def _kept_epochs(self) -> list[int]:
        return sorted({*self.snapshots, self.epochs})
