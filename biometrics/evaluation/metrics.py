"""Error rates as pure functions of scores.

Everywhere a higher score means more alike, and a score equal to the threshold is a match. Rates
are fractions, not percentages. Neither array of scores may be empty.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Costs:
    """What the detection cost weighs. The defaults are those of Faundez-Zanuy et al. (2007)."""

    false_match: float = 1.0
    false_non_match: float = 1.0
    genuine_prior: float = 0.5

    def of(self, fmr: Floats, fnmr: Floats) -> Floats:
        return (
            self.false_non_match * self.genuine_prior * fnmr
            + self.false_match * (1 - self.genuine_prior) * fmr
        )


PAPER_COSTS = Costs()


class Curve(NamedTuple):
    """Both error rates at each of some rising thresholds."""

    thresholds: Floats
    fmr: Floats
    fnmr: Floats


def error_rates(genuine: ArrayLike, impostor: ArrayLike, thresholds: ArrayLike) -> Curve:
    """The false match and false non-match rates at the given thresholds."""
    genuine, impostor = np.sort(genuine, axis=None), np.sort(impostor, axis=None)
    if not (genuine.size and impostor.size):
        raise ValueError("Error rates need at least one genuine and one impostor score.")
    at = np.atleast_1d(np.asarray(thresholds, dtype=np.float64))
    return Curve(
        at,
        fmr=(impostor.size - np.searchsorted(impostor, at)) / impostor.size,
        fnmr=np.searchsorted(genuine, at) / genuine.size,
    )


def det_curve(genuine: ArrayLike, impostor: ArrayLike) -> Curve:
    """The error rates at every distinct score, and at infinity, which rejects everything."""
    return error_rates(genuine, impostor, np.append(np.union1d(genuine, impostor), [np.inf]))


def equal_error_index(fmr: Floats, fnmr: Floats) -> int:
    """Where along a curve the two rates are closest. Of equally close points, the last."""
    gaps = np.abs(fmr - fnmr).round(12)
    return len(gaps) - 1 - int(np.argmin(gaps[::-1]))


def equal_error_rate(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The mean of the two error rates at the threshold where they are closest."""
    _, fmr, fnmr = det_curve(genuine, impostor)
    at = equal_error_index(fmr, fnmr)
    return float(fmr[at] + fnmr[at]) / 2


def minimum_dcf(genuine: ArrayLike, impostor: ArrayLike, costs: Costs = PAPER_COSTS) -> float:
    """The lowest detection cost that any threshold reaches, not normalised."""
    _, fmr, fnmr = det_curve(genuine, impostor)
    return float(costs.of(fmr, fnmr).min())


def threshold_for_fmr(impostor: ArrayLike, fmr: float) -> float:
    """The lowest threshold that at most this share of the impostor scores reach."""
    ordered = np.sort(impostor, axis=None)
    highest_rejected = ordered[-1 - int(fmr * ordered.size)]
    return float(np.nextafter(highest_rejected, np.inf))


def ranks(scores: ArrayLike, mates: ArrayLike) -> NDArray[np.int64]:
    """Each probe's rank, from 1, given its row of scores and the column of its own subject.

    A tie counts against the probe, so a matcher that scores everyone alike comes last.
    """
    table = np.asarray(scores)
    own = table[np.arange(len(table)), np.asarray(mates)]
    return (table >= own[:, None]).sum(axis=1)


def cmc(probe_ranks: ArrayLike, gallery_size: int) -> Floats:
    """The share of probes found at rank 1, by rank 2, and so on up to the gallery's size."""
    counts = np.bincount(np.asarray(probe_ranks), minlength=gallery_size + 1)[1:]
    return counts.cumsum() / counts.sum()
