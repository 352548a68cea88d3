"""How strongly two outlines speak for being one hand.

A shape is looked at in several views: whole, by its proportions, and finger by finger. In each,
people differ by one covariance and a person's scans by another, both with heavy tails. The
evidence adds up the views' log likelihood ratios, so a ring or a bent finger spoils only some.
"""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.shape import Shape
from biometrics.matching.shape_features import (
    DISTORTIONS,
    FROM_EDGES,
    IS_LOG_SIZE,
    TO_EDGES,
    VIEWS,
    features,
    log_sizes,
)

# The settings were chosen by cross-validation over people, and none of them is critical.
# Degrees of freedom of the Student's t distributions.
WITHIN_TAILS, BETWEEN_TAILS = 5, 8
# How far the covariances are drawn towards their diagonals: for sizes, and for bends.
SHRINKAGE = np.where(IS_LOG_SIZE, 0.1, 0.3)
# The least noise of any feature.
NOISE_FLOOR = 0.001
# With fewer people than features, some directions seem to tell nobody apart, yet new people differ
# along them. So people are taken to vary this much more, in units of one person's variance.
UNSEEN_VARIETY = 3
# Each of DISTORTIONS is allowed for by this much, beyond what the fitted scans show.
DISTORTION = 0.02
# A feature that lies more deviations than this from what the others predict is a peg or a ring.
MAX_SURPRISE = 4
# Every feature is in two views, and neighbouring features err together.
VIEW_WEIGHT = 0.35
# A view may be spoilt outright, so it costs about this much at most.
LEAST_EVIDENCE = np.float32(-3)
# The logarithm of a hand's size differs by so much between two scans, and between two people.
SIZE_WITHIN, SIZE_BETWEEN = 0.012, 0.08
# How often a stated resolution is taken to be wrong, which bounds what a different size can cost.
WRONG_SCALE = 0.02
COMPACT_LENGTH = 24

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class ShapeModel:
    mean: Floats
    surprise: Floats
    """Takes edges and distances to how far each lies from what the others predict."""
    usual_surprise: Floats
    projection: Floats
    """Features × directions, view after view. One person's scans vary by 1 along each."""
    between: Floats
    """How much people vary along each direction, most first within a view."""

    @classmethod
    def fit(
        cls,
        shapes: Sequence[Shape],
        people: Sequence[Hashable],
        visits: Sequence[Hashable],
        sources: Sequence[Hashable],
    ) -> Self:
        rows = features(shapes).astype(float)
        # Each source counts once, or all the hands of a small one would look rare, and so alike.
        members = ([source == each for source in sources] for each in dict.fromkeys(sources))
        mean = np.mean([rows[own].mean(axis=0) for own in members], axis=0)
        edges = (rows - mean) @ TO_EDGES
        surprise = _surprise(edges)
        usual = 1.48 * np.median(np.abs(edges @ surprise), axis=0)
        rows = _tamed(rows - mean, surprise, usual)
        scans: dict[tuple[Hashable, Hashable], list[int]] = {}
        for number, owner in enumerate(zip(sources, people, strict=True)):
            scans.setdefault(owner, []).append(number)
        within, between = _within(rows, scans, visits), _between(rows, scans)
        directions, spreads = zip(
            *(_directions(v, within, between) for v in VIEWS.values()), strict=True
        )
        arrays = mean, surprise, usual, np.hstack(directions), np.concatenate(spreads)
        return cls(*(array.astype(np.float32) for array in arrays))

    def to_arrays(self) -> dict[str, NDArray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def embed(self, shapes: Sequence[Shape]) -> Floats:
        """Rows of: place along the directions, rarity in each view, size, and if that is known."""
        places = self._places(shapes)
        absolute = np.array([shape.absolute for shape in shapes])
        rarities = np.square(places) @ self._weights[2]
        return np.column_stack([places, rarities, log_sizes(shapes), absolute])

    def compact(self, shape: Shape) -> Floats:
        """The most telling directions of the whole shape, whatever its size."""
        return self._places([shape])[0, :COMPACT_LENGTH]

    def evidence(self, probe: NDArray, others: NDArray) -> NDArray:
        """About the natural logarithm of a likelihood ratio, for one embedding against rows."""
        evidence = self._by_view(probe, others).sum(axis=1)
        return evidence + _by_size(probe, others) if probe[-1] else evidence

    def evidence_by_part(self, probe: NDArray, other: NDArray) -> dict[str, float]:
        """The parts add up to `evidence`."""
        parts = dict(zip(VIEWS, self._by_view(probe, other[None])[0].tolist(), strict=True))
        if probe[-1] and other[-1]:
            parts["size"] = float(_by_size(probe, other[None])[0])
        return parts

    def _places(self, shapes: Sequence[Shape]) -> Floats:
        rows = _tamed(features(shapes) - self.mean, self.surprise, self.usual_surprise)
        return rows @ self.projection

    def _by_view(self, probe: NDArray, others: NDArray) -> NDArray:
        count = len(self.between)
        a, b = probe[:count], others[:, :count]
        of_difference, of_sum, _ = self._weights
        squares = (
            np.square(a - b) @ of_difference,
            np.square(a + b) @ of_sum,
            probe[count:-2] + others[:, count:-2],
        )
        exponents, constant = self._densities
        return np.logaddexp((np.log1p(squares) * exponents).sum(axis=0) + constant, LEAST_EVIDENCE)

    @cached_property
    def _telling(self) -> Floats:
        """Directions × views: the share of a direction's variance that comes from who it is."""
        views = np.repeat(np.arange(len(VIEWS)), [view.shape[1] for view in VIEWS.values()])
        share = self.between / (self.between + 1)
        return np.eye(len(VIEWS), dtype=np.float32)[views] * share[:, None]

    @cached_property
    def _weights(self) -> tuple[NDArray, NDArray, NDArray]:
        """For the squares of one person's difference and sum, and of a lone shape."""
        between = self.between[:, None]
        return (
            self._telling / (2 * WITHIN_TAILS),
            self._telling / (2 * BETWEEN_TAILS * (2 * between + 1)),
            self._telling / (BETWEEN_TAILS * (between + 1)),
        )

    @cached_property
    def _densities(self) -> tuple[Floats, Floats]:
        """Exponents and constant of the ratio of three t densities, in each view.

        One person gives the difference and the sum; two people give two lone shapes.
        """
        tails = np.array([[WITHIN_TAILS], [BETWEEN_TAILS], [BETWEEN_TAILS]])
        freedom = self._telling.sum(axis=0) * [[1], [1], [2]]
        signs = VIEW_WEIGHT * np.array([[1], [1], [-1]])
        log_gamma = np.vectorize(math.lgamma)
        scales = (
            log_gamma((tails + freedom) / 2) - log_gamma(tails / 2) - freedom / 2 * np.log(tails)
        )
        volumes = np.log((self.between + 1) / np.sqrt(2 * self.between + 1)) @ self._telling
        exponents = (-signs * (tails + freedom) / 2)[:, None]
        constant = (signs * scales).sum(axis=0) + VIEW_WEIGHT * volumes
        return exponents.astype(np.float32), constant.astype(np.float32)


def _by_size(probe: NDArray, others: NDArray) -> NDArray:
    """Nothing where the other's scale is unknown."""
    squares = np.square((others[:, -2] - probe[-2]) / SIZE_WITHIN)
    ratio = SIZE_BETWEEN / SIZE_WITHIN / (1 + squares / 5) ** 3
    return np.log(ratio + WRONG_SCALE) * others[:, -1]


def _tamed(rows: NDArray, surprise: NDArray, usual: NDArray) -> NDArray:
    """Draw outlying features in, a little at a time since neighbours explain each other."""
    limit, edges = MAX_SURPRISE * usual, rows @ TO_EDGES
    for _ in range(4):
        surprises = edges @ surprise
        edges -= 0.7 * (surprises - np.minimum(np.maximum(surprises, -limit), limit))
    return edges @ FROM_EDGES


def _surprise(edges: NDArray) -> NDArray:
    covariance, scale = _shrunk(np.cov(edges.T), 0.002, 2 * NOISE_FLOOR), IS_LOG_SIZE @ TO_EDGES
    # Without this noise, a feature would be predicted from its next neighbours alone.
    noise = 8 / np.diag(np.linalg.inv(covariance))
    precision = np.linalg.inv(covariance + np.diag(noise) + np.outer(scale, scale))
    return precision / np.diag(precision)


def _within(
    rows: NDArray, scans: Mapping[tuple[Hashable, Hashable], list[int]], visits: Sequence[Hashable]
) -> NDArray:
    """The covariance of one person's scans."""
    pairs = [(owner, a, b) for owner, own in scans.items() for a, b in combinations(own, 2)]
    if not pairs:
        raise ValueError("Fitting needs people with more than one scan.")
    # Someone with many scans, or a source with many people, must not drown out the rest.
    kinds = [(owner, visits[a] == visits[b]) for owner, a, b in pairs]
    of_kind, of_source = Counter(kinds), Counter(source for source, _ in scans)
    weights = np.array([(of_kind[kind] * of_source[kind[0][0]]) ** -0.5 for kind in kinds])
    differences = np.array([rows[a] - rows[b] for _, a, b in pairs]) / np.sqrt(2)
    covariance = (differences.T * weights) @ differences / weights.sum()
    return _shrunk(covariance) + DISTORTION**2 * DISTORTIONS.T @ DISTORTIONS


def _between(rows: NDArray, scans: Mapping[tuple[Hashable, Hashable], list[int]]) -> NDArray:
    """The covariance of people, without what sets one source's pictures apart from another's."""
    by_source: dict[Hashable, list[NDArray]] = {}
    for (source, _), own in scans.items():
        by_source.setdefault(source, []).append(rows[own].mean(axis=0))
    centred = np.vstack([means - np.mean(means, axis=0) for means in by_source.values()])
    return _shrunk(centred.T @ centred / len(centred))


def _shrunk(
    covariance: NDArray, share: NDArray | float = SHRINKAGE, floor: float = NOISE_FLOOR
) -> NDArray:
    kept = np.sqrt(1 - share)
    return covariance * np.outer(kept, kept) + np.diag(share * np.diag(covariance) + floor**2)


def _directions(view: NDArray, within: NDArray, between: NDArray) -> tuple[NDArray, NDArray]:
    """Those of a view along which both covariances are diagonal, and people's variance on each."""
    whitened = view @ np.linalg.inv(np.linalg.cholesky(view.T @ within @ view)).T
    spreads, turn = np.linalg.eigh(whitened.T @ between @ whitened)
    return whitened @ turn[:, ::-1], spreads[::-1] + UNSEEN_VARIETY
