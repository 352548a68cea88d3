"""Scores of people whom the parameters have never seen."""

from collections.abc import Sequence
from itertools import combinations, compress

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.fitting import Sample, by_source, fit, folds_of
from biometrics.matching.registry import MATCHERS

FOLDS = 6


def cross_validate(samples: Sequence[Sample]) -> dict[tuple[str, str], NDArray[np.float32]]:
    """By source and matcher, the score of every pair of that source's samples, in their order.

    People are dealt into FOLDS groups, which are left out in twos. So every pair is scored by a
    whole fit, calibration included, that saw neither person.
    """
    tables = {
        (source[0].source, name): np.zeros((len(source), len(source)), np.float32)
        for source in by_source(samples)
        for name in MATCHERS
    }
    sources, folds = np.array([sample.source for sample in samples]), folds_of(samples, FOLDS)
    for two in combinations(range(FOLDS), 2):
        left_out = np.isin(folds, two)
        parameters = fit(list(compress(samples, ~left_out)))
        for (source, name), table in tables.items():
            tested = [s.template for s in compress(samples, left_out & (sources == source))]
            rows = left_out[sources == source]
            table[np.ix_(rows, rows)] = MATCHERS[name](parameters).pair_scores(tested)
    return tables
