"""Scores of people whom the parameters have never seen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.fitting import fit, left_out_table
from biometrics.matching.registry import MATCHERS
from biometrics.matching.samples import Sample, by_source, splits


def cross_validate(samples: Sequence[Sample]) -> dict[tuple[str, str], NDArray[np.float32]]:
    """By source and matcher, the score of every pair of that source's samples, in their order.

    Each pair is scored by a whole fit, calibration included, that saw neither person.
    """
    fits = [(fit(kept), left_out) for kept, left_out in splits(samples)]
    return {
        (source[0].source, name): left_out_table(
            source, [(matcher(parameters).pair_scores, left_out) for parameters, left_out in fits]
        )
        for source in by_source(samples)
        for name, matcher in MATCHERS.items()
    }
