"""A corpus sorted into people and their hands."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from biometrics.evaluation.corpus import Corpus, Sample
from biometrics.evaluation.datasets import Label

UNKNOWN_VISIT = -1


@dataclass(frozen=True)
class Identity:
    """One hand of one person."""

    person: int
    side: str
    images: list[int]
    """Positions among the population's samples, in the order of capture, refused ones too."""


class Population:
    """The labelled samples, without repeats. The arrays have an entry for each sample."""

    def __init__(self, corpus: Corpus) -> None:
        self.subjects = corpus.subjects()
        self.repeats: list[tuple[Label, Label]] = []
        """Each image that was left out, with the earlier one that it repeats."""
        by_subject = self._without_repeats(corpus.samples)

        self.samples: list[Sample] = []
        self.identities: list[Identity] = []
        visits = []
        for person, subject in enumerate(self.subjects):
            for side, samples in _by_side(by_subject[subject]).items():
                start = len(self.samples)
                self.samples += samples
                self.identities.append(Identity(person, side, [*range(start, len(self.samples))]))
                names = list(dict.fromkeys(sample.label.visit for sample in samples))
                visits += [
                    names.index(s.label.visit) if s.label.visit else UNKNOWN_VISIT for s in samples
                ]

        sizes = [len(identity.images) for identity in self.identities]
        self.owner = np.array([identity.person for identity in self.identities], np.int32)
        """For each identity, its person."""
        self.identity = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.person = self.owner[self.identity]
        self.visit = np.array(visits, np.int32)
        self.usable = np.array([sample.template is not None for sample in self.samples], bool)
        self.templates = [sample.template for sample in self.samples if sample.template]
        self.row = np.cumsum(self.usable) - 1
        """Where a usable sample is in `templates`."""

    def name(self, identity: int) -> str:
        """The subject, with the side if both of their hands are here."""
        hand = self.identities[identity]
        both = np.count_nonzero(self.owner == hand.person) > 1
        return self.subjects[hand.person] + (f" ({hand.side})" if both else "")

    def checksum(self) -> str:
        """Of the templates and how they are grouped. Names and refusals don't enter it."""
        total = hashlib.sha256()
        for at in np.flatnonzero(self.usable):
            total.update(f"{self.person[at]} {self.samples[at].digest}\n".encode())
        return total.hexdigest()

    def _without_repeats(self, samples: Sequence[Sample]) -> dict[str, list[Sample]]:
        """A copy of a training image among the tests would flatter every method."""
        first: dict[str, Sample] = {}
        by_subject = defaultdict(list)
        for sample in samples:
            if not sample.label.subject:
                continue
            if sample.digest in first:
                self.repeats.append((sample.label, first[sample.digest].label))
                continue
            if sample.digest:
                first[sample.digest] = sample
            by_subject[sample.label.subject].append(sample)
        return by_subject


def _by_side(samples: Sequence[Sample]) -> dict[str, list[Sample]]:
    """One subject's samples by their labelled hand, or else by the side that was measured.

    A lone image that seems to be of the other hand stays with the rest. If extraction mistook
    the side, that is an error to be counted.
    """
    measured = [sample.template.side.value if sample.template else "" for sample in samples]
    counts = Counter(
        side for s, seen in zip(samples, measured, strict=True) if (side := s.label.hand or seen)
    )
    usual = max(counts, key=lambda side: (counts[side], side), default="right")
    sides = defaultdict(list)
    for sample, seen in zip(samples, measured, strict=True):
        lone = counts[seen] == 1 < counts[usual]
        sides[sample.label.hand or (seen if seen and not lone else usual)].append(sample)
    return dict(sorted(sides.items()))
