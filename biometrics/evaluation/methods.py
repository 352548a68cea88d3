"""The fourteen methods, as things that score a round."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from biometrics.classifiers import PAPER_METHODS, NearestReference
from biometrics.evaluation.corpus import Progress, within
from biometrics.evaluation.metrics import threshold_for_fmr
from biometrics.evaluation.population import Population
from biometrics.evaluation.protocols import Round
from biometrics.evaluation.settings import Settings, method_titles
from biometrics.matching import (
    DEFAULT_THRESHOLD,
    MATCHERS,
    Matcher,
    Parameters,
    best_of,
    identification_threshold,
)

# The papers' methods have no calibrated scale. Their thresholds aim at this rate of false matches,
# and of strangers identified, which small training sets can just resolve.
TRAINED_FALSE_RATE = 0.01
# Held-out hands that set those thresholds. More add memory and no precision.
MOST_HELD_OUT = 1000

Table = NDArray[np.float32]


@dataclass(frozen=True)
class Scores:
    table: Table
    """Probes × gallery, NaN where a comparison can't be made."""
    thresholds: NDArray[np.float32]
    """For verifying each enrolled hand."""
    search_thresholds: NDArray[np.float32]
    """For naming each of them in a search."""


@dataclass
class Timing:
    """Processor seconds, and the work that they were spent on."""

    training: float = 0.0
    fits: int = 0
    comparing: float = 0.0
    comparisons: int = 0


class Method(Protocol):
    name: str
    title: str
    calibrated: bool
    """Whether scores mean a false match rate, and the threshold was fixed beforehand."""
    timing: Timing

    def prepare(self, population: Population, progress: Progress) -> None: ...

    def score(self, of: Round, progress: Progress) -> Scores | None:
        """None if the method can't learn from this round's gallery."""


@dataclass
class Calibrated:
    """A matcher. Nothing is fitted to the corpus, so all pairs are scored once for all rounds."""

    matcher: Matcher
    threshold: float
    personal_thresholds: Mapping[str, float]
    calibrated: bool = True
    timing: Timing = field(default_factory=Timing)

    def __post_init__(self) -> None:
        self.name = self.matcher.name
        self.title = method_titles()[self.name]

    def prepare(self, population: Population, progress: Progress) -> None:
        self._population = population
        started = time.process_time()
        self._pairs = self.matcher.pair_scores(
            population.templates, lambda done, total: progress(done / total, "comparing images")
        )
        self.timing.comparing = time.process_time() - started
        self.timing.comparisons = len(self._pairs) * (len(self._pairs) + 1) // 2

    def score(self, of: Round, progress: Progress) -> Scores:
        population = self._population
        usable = population.usable[of.probes]
        against_all = self._pairs[population.row[of.probes[usable]]]
        table = np.full(of.counted.shape, np.nan, np.float32)
        for column, references in enumerate(of.gallery.values()):
            table[usable, column] = best_of(against_all[:, population.row[references]])
        subjects = [population.subjects[person] for person in population.owner[list(of.gallery)]]
        personal = [self.personal_thresholds.get(name) for name in subjects]
        # As on a site, where a search's threshold can be raised and never lowered.
        search = identification_threshold(len(of.gallery), max(self.threshold, DEFAULT_THRESHOLD))
        return Scores(
            table,
            np.array([own or self.threshold for own in personal], np.float32),
            np.array([max(own or 0, search) for own in personal], np.float32),
        )


@dataclass
class Trained:
    """A paper's classifier, trained afresh on each round's gallery."""

    name: str
    settings: Settings
    calibrated: bool = False
    timing: Timing = field(default_factory=Timing)

    def __post_init__(self) -> None:
        self._method = PAPER_METHODS[self.name]
        self.title = self._method.title

    def prepare(self, population: Population, progress: Progress) -> None:
        self._population = population
        self._rows = self._method.features(population.templates)

    def score(self, of: Round, progress: Progress) -> Scores | None:
        references = list(of.gallery.values())
        if len(references) < 2:
            return None
        trained_on = [image for images in references for image in images]
        tested = self._population.usable[of.probes] & ~np.isin(of.probes, trained_on)
        table = np.full(of.counted.shape, np.nan, np.float32)
        if tested.any():
            table[tested] = self._similarity(
                references, of.probes[tested].tolist(), within(progress, 0, 0.5)
            )
        both = self._thresholds(references, within(progress, 0.5, 1))
        return Scores(table, *(np.full(len(references), each, np.float32) for each in both))

    def _thresholds(self, references: list[list[int]], progress: Progress) -> tuple[float, float]:
        """From the gallery alone: a second model is trained without each hand's last reference.

        A hand with one reference keeps it, and is scored only if all hands are like that. The
        distances keep them all: they don't learn to push others away, and another σ would put
        their scores on another scale.
        """
        held = [at for at, images in enumerate(references) if len(images) > 1]
        held = (held or list(range(len(references))))[:MOST_HELD_OUT]
        learns = not isinstance(self._method.prototype, NearestReference)
        kept = [images[:-1] or images for images in references] if learns else references
        table = self._similarity(kept, [references[at][-1] for at in held], progress)
        own = np.zeros(table.shape, bool)
        own[np.arange(len(held)), held] = True
        others = table[~own].reshape(len(held), -1)
        return (
            threshold_for_fmr(others, TRAINED_FALSE_RATE),
            threshold_for_fmr(others.max(axis=1), TRAINED_FALSE_RATE),
        )

    def _similarity(
        self, references: list[list[int]], probes: list[int], progress: Progress
    ) -> Table:
        row = self._population.row
        options = {"starts": self.settings.starts} if self._method.is_network else {}
        started = time.process_time()
        estimator = self._method.build(self.settings.seed, **options).fit(
            self._rows[row[np.concatenate(references)]],
            np.repeat(np.arange(len(references)), [len(images) for images in references]),
            lambda share: progress(share, "training"),
        )
        trained = time.process_time()
        table = estimator.similarity(self._rows[row[probes]]).astype(np.float32)
        self.timing.training += trained - started
        self.timing.fits += 1
        self.timing.comparing += time.process_time() - trained
        self.timing.comparisons += table.size
        return table


@dataclass
class Checked:
    """A classifier as a site deploys it: the geometry matcher's score, if the classifier agrees."""

    classifier: Trained
    check: Calibrated
    calibrated: bool = False

    def __post_init__(self) -> None:
        self.name, self.timing = self.classifier.name, self.classifier.timing
        self.title = f"{self.classifier.title}, checked by geometry"

    def prepare(self, population: Population, progress: Progress) -> None:
        self.classifier.prepare(population, progress)
        self.check.prepare(population, progress)

    def score(self, of: Round, progress: Progress) -> Scores | None:
        if (opinion := self.classifier.score(of, progress)) is None:
            return None
        checked = self.check.score(of, progress)
        table = np.where(opinion.table < opinion.table.max(axis=1, keepdims=True), 0, checked.table)
        table[np.isnan(opinion.table)] = np.nan
        return replace(checked, table=table)


def method_named(
    name: str, settings: Settings, parameters: Parameters, personal_thresholds: Mapping[str, float]
) -> Method:
    def calibrated(name: str) -> Calibrated:
        return Calibrated(MATCHERS[name](parameters), settings.threshold, personal_thresholds)

    if name in MATCHERS:
        return calibrated(name)
    trained = Trained(name, settings)
    return Checked(trained, calibrated("geometry")) if settings.as_deployed else trained
