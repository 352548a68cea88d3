"""The multi-start network against scikit-learn's MLPRegressor doing the same work.

The work is the 2007 paper's: 50 starts of 2,500 full-batch epochs, on 250 rows of ten
measurements, with 40 hidden units and the 14 outputs of BCH(15,7). Both get float32 and one core.
"""

import time
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from biometrics.classifiers import CodedNetwork

STARTS, EPOCHS, BAR = 50, 2500, 4


def main() -> None:
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(50), 5)
    rows = random.normal(size=(50, 10))[labels] + random.normal(0, 0.2, (250, 10))

    began = time.process_time()
    network = CodedNetwork("bch-15-7", starts=STARTS, epochs=EPOCHS, random_state=0)
    network.fit(rows, labels)
    ours = time.process_time() - began

    inputs = ((rows - network.centre_) / network.reach_).astype(np.float32)
    targets = network.code_book_[labels].astype(np.float32)
    began = time.process_time()
    for start in range(STARTS):
        MLPRegressor(
            hidden_layer_sizes=(40,),
            activation="tanh",
            solver="sgd",
            batch_size=len(rows),
            shuffle=False,
            learning_rate_init=0.01,
            nesterovs_momentum=False,
            max_iter=EPOCHS,
            n_iter_no_change=EPOCHS,
            random_state=start,
        ).fit(inputs, targets)
    theirs = time.process_time() - began

    print(f"{STARTS} starts × {EPOCHS:,} epochs, {len(rows)} rows, {targets.shape[1]} outputs")
    print(f"CodedNetwork {ours:8.2f} s\nMLPRegressor {theirs:8.2f} s")
    print(f"{theirs / ours:.1f} times as fast; the bar is {BAR}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        main()
