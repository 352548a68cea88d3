"""A stack of two-layer tanh networks, one for each random start: their outputs and gradient."""

from dataclasses import dataclass

import cv2
import numpy as np

# Starts are worked through in groups: large enough to spread NumPy's cost for each call, and small
# enough that their activations stay in the processor's cache for the dozen passes over them.
CACHE_BYTES = 6_000_000


@dataclass(frozen=True)
class Layout:
    """How a network's weights lie in one row. Each unit's bias follows its weights."""

    inputs: int
    hidden: int
    outputs: int

    @property
    def size(self) -> int:
        return self.hidden * (self.inputs + 1) + self.outputs * (self.hidden + 1)

    def layers(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Views of (starts, size) weights as the two layers' (starts, units, inputs + 1)."""
        split = self.hidden * (self.inputs + 1)
        return (
            weights[:, :split].reshape(-1, self.hidden, self.inputs + 1),
            weights[:, split:].reshape(-1, self.outputs, self.hidden + 1),
        )

    def draw(self, starts: int, random: np.random.RandomState) -> np.ndarray:
        """Random weights that leave every unit on the slope of its tanh, where it can learn."""
        weights = random.uniform(-1, 1, (starts, self.size)).astype(np.float32)
        for layer in self.layers(weights):
            layer *= np.sqrt(3 / layer.shape[2])
        return weights

    def respond(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The outputs of one network, a row for each row of inputs."""
        for (layer,) in self.layers(weights[None]):
            rows = np.tanh(rows @ layer[:, :-1].T + layer[:, -1])
        return rows


class Objective:
    """The loss γ·mean(error²) + (1 − γ)·mean(weight²) over a whole training set.

    It computes in the precision of `rows`, into buffers that are allocated once.
    """

    def __init__(self, layout: Layout, rows: np.ndarray, targets: np.ndarray, gamma: float):
        count, dtype = len(rows), rows.dtype
        self.layout = layout
        self.rows = np.column_stack([rows, np.ones(count, dtype)])
        self.exponent_columns = -2 * self.rows.T.copy()
        self.targets = targets.T.astype(dtype, order="C")
        self.error_share = gamma / targets.size
        self.weight_share = (1 - gamma) / layout.size

        bytes_per_start = 2 * (layout.hidden + layout.outputs) * count * dtype.itemsize
        self.group = max(1, CACHE_BYTES // bytes_per_start)
        self.hidden = np.ones((self.group, layout.hidden + 1, count), dtype)
        self.hidden_error = np.empty((self.group, layout.hidden, count), dtype)
        self.output = np.empty((self.group, layout.outputs, count), dtype)
        self.output_error = np.empty_like(self.output)

    def __call__(self, weights: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        """Each start's loss. Its gradient is written into `gradient`."""
        layers = (*self.layout.layers(weights), *self.layout.layers(gradient))
        squared_error = np.concatenate(
            [
                self._backpropagate(*(layer[start : start + self.group] for layer in layers))
                for start in range(0, len(weights), self.group)
            ]
        )
        gradient *= self.error_share / self.weight_share
        gradient += weights
        gradient *= 2 * self.weight_share
        return self.error_share * squared_error + self.weight_share * np.vecdot(weights, weights)

    def _backpropagate(
        self, first: np.ndarray, second: np.ndarray, d_first: np.ndarray, d_second: np.ndarray
    ) -> np.ndarray:
        """Σ error² of a group of starts, leaving half its gradient in `d_first` and `d_second`."""
        size = len(first)
        biased, hidden_error = self.hidden[:size], self.hidden_error[:size]
        output, error = self.output[:size], self.output_error[:size]
        hidden = biased[:, :-1]  # The last row stays 1, the input of the output units' bias.

        _tanh_in_place(np.matmul(first, self.exponent_columns, out=hidden))
        _tanh_in_place(np.matmul(-2 * second, biased, out=output))
        flat_error = np.subtract(output, self.targets, out=error).reshape(size, -1)
        squared_error = np.vecdot(flat_error, flat_error)

        error *= _slope_in_place(output)
        np.matmul(error, biased.mT, out=d_second)
        np.matmul(second[:, :, :-1].mT, error, out=hidden_error)
        hidden_error *= _slope_in_place(hidden)
        np.matmul(hidden_error, self.rows, out=d_first)
        return squared_error


def _tanh_in_place(exponents: np.ndarray) -> None:
    """Turn −2x into tanh x = 2 / (1 + e^−2x) − 1.

    NumPy's tanh would cost as much as all the matrix products. This takes a fifth of that.
    """
    flat = exponents.reshape(len(exponents), -1)
    cv2.exp(flat, flat)
    flat += 1
    np.divide(2, flat, out=flat)
    flat -= 1


def _slope_in_place(activations: np.ndarray) -> np.ndarray:
    """tanh′ = 1 − tanh², written over the activations."""
    return np.subtract(1, np.square(activations, out=activations), out=activations)
