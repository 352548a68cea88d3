"""From a matcher's raw evidence to a score that states a false match rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

LEVELS = np.array([0, 0.05, 0.2, 0.5, 1, 1.5, *range(2, 81)], float)
"""The scores at which a calibration keeps its thresholds."""
# Scans of the same two people rise and fall together, so evidence is counted in pairs of people.
FEWEST_PAIRS = 10
# One-sided 95% bound.
CONFIDENCE_Z = 1.645
# The tail's slope is taken from the last so many points of score that were measured.
TAIL = 7


class Impostors(NamedTuple):
    """Comparisons of different people, made under one condition."""

    raw: NDArray
    people: NDArray
    """For each comparison, a number that stands for its two people."""


@dataclass(frozen=True, eq=False)
class Calibration:
    thresholds: NDArray[np.float64]
    """The raw evidence that earns each of LEVELS."""
    measured_up_to: float
    """Higher scores rest on an extrapolated tail."""

    def score(self, raw: NDArray) -> NDArray[np.float64]:
        slope = (LEVELS[-1] - LEVELS[-2]) / (self.thresholds[-1] - self.thresholds[-2])
        beyond = np.maximum(raw - self.thresholds[-1], 0)
        return np.interp(raw, self.thresholds, LEVELS) + slope * beyond

    def to_arrays(self) -> dict[str, NDArray]:
        return {"thresholds": self.thresholds, "measured_up_to": np.array(self.measured_up_to)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        return cls(arrays["thresholds"], float(arrays["measured_up_to"]))

    @classmethod
    def fit(cls, conditions: Sequence[Impostors], caution: float = 1) -> Self:
        """A calibration that holds under the worst of the conditions.

        Beyond the data the tail is taken as exponential, which falls more slowly than a normal one.
        Thresholds above the median then move `caution` times as far from it.
        """
        pooled = Impostors(*map(np.concatenate, zip(*conditions, strict=True)))
        measured = _measured_thresholds(pooled)
        if LEVELS[max(len(measured) - 1, 0)] < 3:
            raise ValueError("There are too few pairs of different people to calibrate scores.")
        start = measured[LEVELS[: len(measured)] <= max(LEVELS[len(measured) - 1] - TAIL, 3)][-1]
        excess = pooled.raw[pooled.raw >= start] - start
        e_folds = (LEVELS[len(measured) :] - LEVELS[len(measured) - 1]) * np.log(10) / 10
        thresholds = np.append(measured, measured[-1] + excess.mean() * e_folds)
        overall = cls(_rising(thresholds), float(LEVELS[len(measured) - 1]))
        worst = np.maximum(overall.thresholds, overall.refit(conditions).thresholds)
        worst += (caution - 1) * np.maximum(worst - np.median(pooled.raw), 0)
        return cls(worst, overall.measured_up_to)

    def refit(self, conditions: Sequence[Impostors]) -> Self:
        """Follow new impostors as far as they reach.

        Further out this calibration goes on, raised if they scored higher and never lowered.
        """
        curves, reach = [], self.measured_up_to
        for measured in map(_measured_thresholds, conditions):
            curve = self.thresholds.copy()
            if last := max(len(measured) - 1, 0):
                curve += max(measured[last] - curve[last], 0)
                curve[: last + 1] = measured
                reach = max(reach, float(LEVELS[last]))
            curves.append(curve)
        return type(self)(_rising(np.max(curves, axis=0)), reach)


def _measured_thresholds(impostors: Impostors) -> NDArray[np.float64]:
    """The thresholds of as many LEVELS as the comparisons can vouch for."""
    order = np.argsort(-impostors.raw, kind="stable")
    raw = impostors.raw[order].astype(float)
    is_new_pair = np.zeros(len(raw), bool)
    is_new_pair[np.unique(impostors.people[order], return_index=True)[1]] = True
    pairs = is_new_pair.cumsum()
    if is_new_pair.sum() < 3 * FEWEST_PAIRS:
        return np.empty(0)
    # Wilson's upper bound on the share at or above each raw value, with the number of trials that
    # the distinct pairs of people among that share amount to.
    share = np.arange(1, len(raw) + 1) / len(raw)
    room = CONFIDENCE_Z**2 * share / pairs
    bound = (share + room / 2 + np.sqrt(room * share * (1 - share) + room**2 / 4)) / (1 + room)
    enough = pairs >= FEWEST_PAIRS
    scores = -10 * np.log10(np.maximum.accumulate(bound[enough]))
    return np.interp(LEVELS[scores[0] >= LEVELS], scores[::-1], raw[enough][::-1])


def _rising(thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Strictly so, or tied impostors would earn the highest of their levels."""
    return np.maximum.accumulate(thresholds) + 1e-6 * np.arange(len(thresholds))
