"""How much each part of a hand counts.

Every part is first put in standard deviations above what strangers score. Their weighted sum is
scaled so that strangers keep that unit spread whichever parts could be read, so a part that is
hidden or spoilt takes away its own evidence and no more.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.creases import REGIONS

PARTS = ("shape", *REGIONS)

# A wrong dpi or a bent finger can make shape look as unlike as it pleases, and a cut-out as alike.
LOWEST = -1.5
HIGHEST = np.array([6.0, *[np.inf] * len(REGIONS)])[:, None]
LEAST_SPREAD = 0.75
"""One readable finger is not scaled up into a whole hand."""
TELLING = 3.0
"""Above this a part is shown as speaking for a match, and below it against."""
ATTENTION = 4.0
"""A genuine pair that lies this much higher than another counts 1/e as much in the fit."""


@dataclass(frozen=True, eq=False)
class Fusion:
    """One number for each of PARTS. Arguments are parts × pairs."""

    centres: NDArray
    spreads: NDArray
    weights: NDArray
    """Their squares sum to 1."""

    def evidence(self, similarities: NDArray, quality: NDArray, against: float = 0) -> NDArray:
        """Each part's share of a pair's evidence, counted from so many deviations."""
        deviations = (similarities - self.centres[:, None]) / self.spreads[:, None]
        weights = self.weights[:, None] * quality
        spread = np.maximum(np.sqrt((weights**2).sum(axis=0)), LEAST_SPREAD)
        return (np.clip(deviations, LOWEST, HIGHEST) - against) * weights / spread

    @classmethod
    def fit(cls, genuine: NDArray, impostors: NDArray) -> Self:
        """The weights that lift the weakest genuine pairs furthest above strangers.

        That is Fisher's discriminant against strangers' covariance, repeated with the pairs
        that it serves worst counting most.
        """
        centres, high = np.percentile(impostors, [50, 97.7], axis=1)
        spreads = (high - centres) / 2
        own, others = (
            np.clip((pairs - centres[:, None]) / spreads[:, None], LOWEST, HIGHEST)
            for pairs in (genuine, impostors)
        )
        covariance = np.cov(others) + 0.05 * np.eye(len(PARTS))
        weights = np.ones(len(PARTS)) / np.sqrt(len(PARTS))
        for _ in range(30):
            attention = np.exp(-(weights @ own) / ATTENTION)
            best = np.maximum(np.linalg.solve(covariance, own @ attention), 1e-9)
            weights += 0.3 * best / np.linalg.norm(best)
            weights /= np.linalg.norm(weights)
        return cls(centres, spreads, weights)

    def to_arrays(self) -> dict[str, NDArray]:
        return asdict(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        return cls(arrays["centres"], arrays["spreads"], arrays["weights"])
