"""What every matcher shares: batching, several samples, sides and calibration."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction import EXTRACTOR_VERSION, Side
from biometrics.matching.calibration import Calibration
from biometrics.matching.parameters import Parameters
from biometrics.matching.template import Template
from biometrics.matching.thresholds import best_of

Batch = dict[str, NDArray]
"""Templates made ready for comparing. Every array has one row for each."""
Progress = Callable[[int, int], None]
"""Called with how much is done and how much there is. It may raise to cancel."""

# How many templates are held ready at once, at 100 KB each.
PROBE_BATCH = 100
PAIRS_BATCH = 512


def take(batch: Batch, first: int, count: int | None = None) -> Batch:
    """So many templates of a batch from `first` on, or all the rest."""
    return {name: rows[first:][:count] for name, rows in batch.items()}


@dataclass(frozen=True)
class Part:
    name: str
    evidence: float
    """Above 0 speaks for a match, below 0 against."""
    quality: float
    """From 0 to 1: how well the part could be read in both hands."""


@dataclass(frozen=True)
class Explanation:
    score: float
    best_sample: int
    """The position of the sample that the parts describe."""
    parts: list[Part]
    """Empty if no sample is of the probe's side."""


class Matcher(ABC):
    """Scores are −10·log10 of the false match rate, finite, and the same in both directions."""

    name: ClassVar[str]
    caution: ClassVar[float] = 1.0
    """How much further than in the fit strangers are assumed to stray on an unseen scanner."""

    def __init__(self, parameters: Parameters | None = None) -> None:
        self.parameters = parameters or Parameters.shipped()

    @abstractmethod
    def prepare(self, templates: Sequence[Template]) -> Batch:
        """Do the work that depends on one template alone."""

    @abstractmethod
    def raw(self, probe: Batch, samples: Batch) -> NDArray:
        """Evidence, on any scale, that a batch of one is the same hand as each sample."""

    @abstractmethod
    def parts(self, probe: Batch, sample: Batch) -> list[Part]:
        """Where the evidence between two batches of one comes from."""

    @property
    def measured_up_to(self) -> float:
        """Scores above this are extrapolated beyond the data."""
        return self._calibration.measured_up_to

    def score(self, probe: Template, samples: Sequence[Template]) -> float:
        """The score of a probe against one person's samples."""
        return float(self.scores(probe, [samples])[0])

    def scores(self, probe: Template, people: Sequence[Sequence[Template]]) -> NDArray[np.float64]:
        """The score of a probe against each person's samples."""
        same_side = [[s for s in samples if s.side == probe.side] for samples in people]
        singles = self._singles(probe, [sample for samples in same_side for sample in samples])
        ends = accumulate(map(len, same_side), initial=0)
        return np.array([best_of(singles[start:end]) for start, end in pairwise(ends)])

    def explain(self, probe: Template, samples: Sequence[Template]) -> Explanation:
        """The score, and the evidence of each part against the closest sample."""
        same_side = [at for at, sample in enumerate(samples) if sample.side == probe.side]
        if not same_side:
            return Explanation(0.0, 0, [])
        singles = self._singles(probe, [samples[at] for at in same_side])
        best = same_side[int(singles.argmax())]
        parts = self.parts(self._ready([probe]), self._ready([samples[best]]))
        return Explanation(float(best_of(singles)), best, parts)

    def pair_scores(
        self, templates: Sequence[Template], progress: Progress | None = None
    ) -> NDArray[np.float32]:
        """The score of every template against every other, as a symmetric table."""
        table = self.raw_pairs(templates, progress)
        for row in table:
            row[:] = self._calibration.score(row)
        return table

    def raw_pairs(
        self, templates: Sequence[Template], progress: Progress | None = None
    ) -> NDArray[np.float32]:
        """The same before calibration, with −inf between a left and a right hand."""
        table = np.full((len(templates), len(templates)), -np.inf, np.float32)
        sides = [[at for at, t in enumerate(templates) if t.side == side] for side in Side]
        done, total = 0, sum(len(side) * (len(side) + 1) // 2 for side in sides)
        for side in sides:
            for start in range(0, len(side), PAIRS_BATCH):
                columns = side[start : start + PAIRS_BATCH]
                batch = self._ready([templates[column] for column in columns])
                for position, row in enumerate(side[: start + PAIRS_BATCH], -start):
                    first = max(position, 0)
                    probe = (
                        take(batch, first, 1) if position >= 0 else self._ready([templates[row]])
                    )
                    raw = self.raw(probe, take(batch, first))
                    table[row, columns[first:]] = table[columns[first:], row] = raw
                    done += len(raw)
                    if progress:
                        progress(done, total)
        return table

    @property
    def _calibration(self) -> Calibration:
        if self.name not in self.parameters.calibrations:
            raise ValueError(f"These parameters don't calibrate {self.name}: fit them again.")
        return self.parameters.calibrations[self.name]

    def _singles(self, probe: Template, samples: Sequence[Template]) -> NDArray[np.float64]:
        raw = np.empty(len(samples))
        for start in range(0, len(samples), PROBE_BATCH):
            rows = slice(start, start + PROBE_BATCH)
            raw[rows] = self._first_against_rest(self._ready([probe, *samples[rows]]))
        return self._calibration.score(raw)

    def _first_against_rest(self, batch: Batch) -> NDArray:
        return self.raw(take(batch, 0, 1), take(batch, 1))

    def _ready(self, templates: Sequence[Template]) -> Batch:
        if any(template.version != EXTRACTOR_VERSION for template in templates):
            raise ValueError("A template of another extractor version must be rebuilt first.")
        return self.prepare(templates)
