"""Karlovčec's k-NN: at each position on the hand, the nearest stored points vote."""

# ruff: noqa: N803 (scikit-learn names its input X)

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from .base import Classifier, Progress

RULES = ("global", "majority", "ranked")

# One tree holds all positions, each on a plane of its own, so that a hand takes one query rather
# than 48. The planes lie so far apart that no point has a neighbour on another.
PLANE_GAP = 1e100

# The most that a class's summed distance takes from its similarity, in votes. Being under one
# vote, it orders only classes that tie.
TIE_BREAK = 0.1


class PointVotes(Classifier):
    """Rows are points, as x₁, y₁, x₂, y₂…; a class's similarity is its share of the votes.

    Rules:
        global: each neighbour of each position has one vote. This is the one the paper tested.
        majority: each position has one vote, for the class with most of its neighbours.
        ranked: as global, but the nearest of k neighbours has k votes and the farthest has one.

    Ties, at a position or over the hand, go to the class whose neighbours' distances sum to less.
    """

    def __init__(self, rule: str = "global", neighbours: int = 4):
        self.rule = rule
        self.neighbours = neighbours

    def vote_shares(self, X: ArrayLike) -> np.ndarray:
        """Each class's share of the votes, with ties left standing. A row sums to 1."""
        votes, _ = self._poll(self._checked(X))
        return votes / votes.sum(axis=1, keepdims=True)

    def prepare(self) -> None:
        self._tree = KDTree(_on_planes(self.rows_).reshape(-1, 3), balanced_tree=False)

    def _learn(self, rows: np.ndarray, labels: np.ndarray, progress: Progress) -> None:
        if self.rule not in RULES:
            raise ValueError(f"The rule must be one of {', '.join(RULES)}, not {self.rule!r}.")
        if self.neighbours < 1:
            raise ValueError("At least one neighbour must vote.")
        self.rows_, self.labels_ = rows.copy(), labels

    def _compare(self, rows: np.ndarray) -> np.ndarray:
        votes, distances = self._poll(rows)
        farness = distances / (distances.sum(axis=1, keepdims=True) + np.finfo(float).tiny)
        return (votes - TIE_BREAK * farness) / votes.sum(axis=1, keepdims=True)

    def _poll(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row and class: its votes, and the summed distance of the points behind them."""
        points = _on_planes(rows)
        ranks = np.arange(1, min(self.neighbours, len(self.rows_)) + 1)
        distances, found = self._tree.query(points, k=ranks)
        voters = self.labels_[found // points.shape[1]]

        if self.rule == "majority":
            voters, distances = _winners(voters, distances)
        weights = ranks[::-1] if self.rule == "ranked" else 1

        classes = len(self.classes_)
        cells = (voters + classes * np.arange(len(rows))[:, None, None]).ravel()

        def tally(amounts: ArrayLike) -> np.ndarray:
            each = np.broadcast_to(amounts, voters.shape).ravel()
            return np.bincount(cells, each, len(rows) * classes).reshape(-1, classes)

        return tally(weights), tally(distances)


def _winners(voters: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each position, the class with most neighbours, and their summed distance."""
    allied = voters[..., :, None] == voters[..., None, :]
    summed = (allied * distances[..., None, :]).sum(axis=-1)
    best = np.lexsort((summed, -allied.sum(axis=-1)))[..., :1]
    return np.take_along_axis(voters, best, -1), np.take_along_axis(summed, best, -1)


def _on_planes(rows: np.ndarray) -> np.ndarray:
    """(rows, positions, 3). An odd last column is a point on a line."""
    points = np.zeros((len(rows), (rows.shape[1] + 1) // 2, 3))
    points[:, :, 0] = rows[:, 0::2]
    points[:, : rows.shape[1] // 2, 1] = rows[:, 1::2]
    points[:, :, 2] = PLANE_GAP * np.arange(points.shape[1])
    return points
