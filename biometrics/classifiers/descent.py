"""Full-batch gradient descent with momentum and an adaptive rate, for many starts at once."""

from collections.abc import Callable

import numpy as np

# The 2007 paper names gradient descent with momentum, and no rate. A fixed rate of 0.01 doesn't
# converge in its 10,000 epochs, so each start adapts its own.
MOMENTUM = 0.9
FIRST_RATE = 0.01
SPEED_UP = 1.05  # After a step that lowers the loss.
SLOW_DOWN = 0.7  # After a step that is dropped,
TOLERATED_RISE = 1.04  # which is one that multiplies the loss by more than this.


class Descent:
    """`weights` and `loss` have a row for each start, and no start affects another.

    `objective(weights, gradient)` returns the losses and fills in the gradient.

    Tolerated rises add up, so the loss keeps wandering above its floor. With one output per class,
    the last step's weights can identify a sixth fewer hands than `best_weights`, the lowest so far.
    """

    def __init__(
        self, objective: Callable[[np.ndarray, np.ndarray], np.ndarray], weights: np.ndarray
    ):
        self.objective = objective
        self.weights = weights.copy()
        self.gradient = np.empty_like(weights)
        self.loss = objective(self.weights, self.gradient)
        self.rate = np.full(len(weights), FIRST_RATE, weights.dtype)
        self.velocity = np.zeros_like(weights)
        self.best_weights, self.best_loss = weights.copy(), self.loss.copy()
        self._spare = np.empty_like(weights), np.empty_like(weights)

    def step(self) -> None:
        weights, gradient = self._spare
        self.velocity *= MOMENTUM
        self.velocity -= np.multiply(self.gradient, self.rate[:, None], out=gradient)
        loss = self.objective(np.add(self.weights, self.velocity, out=weights), gradient)

        self.rate[loss < self.loss] *= SPEED_UP
        # Phrased so that a loss that isn't a number is dropped as well.
        dropped = np.flatnonzero(~(loss <= self.loss * TOLERATED_RISE))
        if dropped.size:
            weights[dropped] = self.weights[dropped]
            gradient[dropped] = self.gradient[dropped]
            loss[dropped] = self.loss[dropped]
            self.velocity[dropped] = 0
            self.rate[dropped] *= SLOW_DOWN

        improved = loss < self.best_loss
        self.best_weights[improved], self.best_loss[improved] = weights[improved], loss[improved]

        self._spare = self.weights, self.gradient
        self.weights, self.gradient, self.loss = weights, gradient, loss
