"""Scores of people whom the parameters have never seen."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.fitting import Sample, by_source, fit, folds_of
from biometrics.matching.parameters import Parameters
from biometrics.matching.registry import MATCHERS

FOLDS = 6


def left_out_fits(samples: Sequence[Sample]) -> Iterator[tuple[Parameters, NDArray[np.bool_]]]:
    """Parameters fitted without two of FOLDS groups of people, and the samples of those people.

    Leaving groups out in twos gives every pair of people a fit that saw neither.
    """
    folds = folds_of(samples, FOLDS)
    for two in combinations(range(FOLDS), 2):
        left_out = np.isin(folds, two)
        yield fit([samples[at] for at in np.flatnonzero(~left_out)]), left_out


def cross_validate(samples: Sequence[Sample]) -> dict[tuple[str, str], NDArray[np.float32]]:
    """By source and matcher, the score of every pair of that source's samples, in their order."""
    tables = {
        (source[0].source, name): np.zeros((len(source), len(source)), np.float32)
        for source in by_source(samples)
        for name in MATCHERS
    }
    sources = np.array([sample.source for sample in samples])
    for parameters, left_out in left_out_fits(samples):
        for (source, name), table in tables.items():
            tested = np.flatnonzero(left_out & (sources == source))
            rows = left_out[sources == source]
            scores = MATCHERS[name](parameters).pair_scores([samples[at].template for at in tested])
            table[np.ix_(rows, rows)] = scores
    return tables
