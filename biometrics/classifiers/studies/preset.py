"""What the two studies share: who takes part, and how their scans are divided."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self, TypeVar

import numpy as np

from biometrics.classifiers.features import Measured
from biometrics.evaluation.corpus import Progress, unwatched
from biometrics.evaluation.schema import Study, StudyTable
from biometrics.extraction import Hand

Checkpoints = MutableMapping[str, bytes]
"""Finished parts of a study, as pooled figures. A key depends on the data and on the seed."""
Hands = Sequence[Sequence[Measured]]
"""A complete set of scans for each subject, in the order of capture."""
T = TypeVar("T")


class TooFewSubjects(ValueError):
    """The data has too few complete subjects for a study. The message says what one needs."""


@dataclass(frozen=True)
class Split:
    """Rows of features and their subjects' numbers: each one's first scans, and the rest."""

    training: np.ndarray
    training_labels: np.ndarray
    tests: np.ndarray
    test_labels: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, train: int) -> Self:
        """`features` is subjects × scans × numbers."""
        people, scans, width = features.shape
        return cls(
            features[:, :train].reshape(-1, width),
            np.repeat(np.arange(people), train),
            features[:, train:].reshape(-1, width),
            np.repeat(np.arange(people), scans - train),
        )

    def genuine_and_impostor(self, similarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As in both papers, every test scan claims to be each enrolled subject in turn."""
        own = self.test_labels[:, None] == np.arange(similarity.shape[1])
        return similarity[own], similarity[~own]


class Preset(ABC):
    title: ClassVar[str]
    description: ClassVar[str]
    scans: ClassVar[int]
    """How many usable scans make a subject complete."""
    train: ClassVar[int]
    methods: ClassVar[tuple[str, ...]]
    binarisation: ClassVar[str]

    @abstractmethod
    def measure(self, data: bytes, dpi: float | None) -> Hand:
        """Read an image file with the paper's preprocessing, or raise Unusable."""

    def estimate_seconds(self, people: int) -> float:
        """Roughly the processor time that `run` takes on this machine."""
        return 0.0

    def select(self, hands: Mapping[str, Sequence[T]]) -> tuple[dict[str, list[T]], dict[str, str]]:
        """The first scans of each complete subject, and why each other subject is left out."""
        complete, left_out = {}, {}
        for subject, usable in hands.items():
            if len(usable) >= self.scans:
                complete[subject] = list(usable[: self.scans])
            else:
                left_out[subject] = f"{len(usable)} usable; the study needs {self.scans}"
        if len(complete) < 2:
            raise TooFewSubjects(
                f"This study needs at least two subjects with {self.scans} usable scans each, and "
                f"the data has {len(complete)}. Leave one out suits smaller sets."
            )
        return complete, left_out

    def run(
        self,
        complete: Mapping[str, Sequence[Measured]],
        seed: int = 0,
        progress: Progress = unwatched,
        checkpoints: Checkpoints | None = None,
        preprocessed: bool = True,
    ) -> Study:
        """The study of what `select` chose. `preprocessed` says that `measure` read the scans."""
        hands = list(complete.values())
        notes = [
            f"Our figures come from {len(hands)} subjects with {self.scans} scans each. The "
            "published ones come from the authors' own subjects, so the two compare methods' "
            "behaviour, and neither reproduces the other.",
            "As in the paper, every impostor is an enrolled subject. Strangers get in more often.",
        ]
        if not preprocessed:
            notes.append("These are stored templates, made without the paper's preprocessing.")
        scales = {scan.absolute for hand in hands for scan in hand}
        if scales == {False}:
            notes.append("Sizes are in pixels, which assumes one scanner at one resolution.")
        elif len(scales) > 1:
            notes.append("Only some scans have a known scale, so all were brought to one size.")
        tables = self._tables(
            hands, len(scales) == 1, seed, progress, {} if checkpoints is None else checkpoints
        )
        return Study(title=self.title, notes=notes, tables=tables)

    @abstractmethod
    def _tables(
        self, hands: Hands, sized: bool, seed: int, progress: Progress, checkpoints: Checkpoints
    ) -> list[StudyTable]:
        """`sized` says that all scans are in one unit, so that a hand's size counts."""


def percent(share: float) -> float:
    return round(100 * float(share), 2)
