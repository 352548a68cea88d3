"""One probe through the indexed k-NN, against vectorised brute force that casts the same votes."""

import time

import numpy as np

from benchmarks.unit import median_seconds
from biometrics.classifiers import PointVotes

SAMPLES, PROBES, BAR = 4, 40, 10


def measure(subjects: int) -> None:
    random = np.random.default_rng(0)
    outline = random.uniform(-80, 80, 96)
    people = outline * random.normal(1, 0.06, (subjects, 1)) + random.normal(0, 2, (subjects, 96))
    labels = np.repeat(np.arange(subjects), SAMPLES)
    rows = people[labels] + random.normal(0, 1, (len(labels), 96))
    probes = people[:PROBES] + random.normal(0, 1, (PROBES, 96))

    began = time.process_time()
    knn = PointVotes().fit(rows, labels)
    indexing = time.process_time() - began
    xs, ys = rows[:, 0::2].T.copy(), rows[:, 1::2].T.copy()

    def brute_force(probe: np.ndarray) -> np.ndarray:
        nearest = [
            np.argpartition((x - probe_x) ** 2 + (y - probe_y) ** 2, 4)[:4]
            for x, y, (probe_x, probe_y) in zip(xs, ys, probe.reshape(48, 2), strict=True)
        ]
        return np.bincount(labels[np.concatenate(nearest)], minlength=subjects) / 192

    if not np.allclose(knn.vote_shares(probes), [brute_force(probe) for probe in probes]):
        raise SystemExit("The index and brute force disagree.")
    ours = median_seconds(knn.similarity, probes[:, None])
    theirs = median_seconds(brute_force, probes)
    print(
        f"{subjects:7,} subjects: indexed {ours * 1000:.2f} ms, brute force {theirs * 1000:.2f} ms,"
        f" {theirs / ours:.1f} times as fast (building the index took {indexing:.2f} s)"
    )


if __name__ == "__main__":
    measure(1_000)
    measure(10_000)
    print(f"The bar is {BAR} times at 10,000 subjects.")
