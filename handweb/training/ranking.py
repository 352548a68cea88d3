"""Asking a trained classifier whose hand a probe is."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

from biometrics.matching import Template
from handweb.gallery.models import Sample
from handweb.training.models import Member, TrainedClassifier

if TYPE_CHECKING:
    from biometrics.classifiers import Classifier


class Ranked(NamedTuple):
    subject_id: UUID
    similarity: float


class Ranker:
    def __init__(self, trained: TrainedClassifier) -> None:
        self.trained = trained

    @cached_property
    def _classifier(self) -> "Classifier":
        return self.trained.load()

    def rank(self, probe: Template) -> list[Ranked]:
        """The hands of the probe's side, most alike first.

        None are ranked if the classifier learned millimetres and the probe's scale is unknown.
        """
        from biometrics.classifiers import PAPER_METHODS

        if self.trained.sized and not probe.absolute:
            return []
        row = PAPER_METHODS[self.trained.method].features([probe], self.trained.sized)
        (similarities,) = self._classifier.similarity(row)
        labels = (label.split(":") for label in self._classifier.classes_)
        ranking = [
            Ranked(UUID(subject_id), float(similarity))
            for (side, subject_id), similarity in zip(labels, similarities, strict=True)
            if side == probe.side.value
        ]
        return sorted(ranking, key=lambda hand: -hand.similarity)


def has_learned(trained: TrainedClassifier, subject_id: UUID | None, probe: Template) -> bool:
    """Whether it was trained on that hand of the subject, and they haven't enrolled it afresh."""
    member = Member.objects.filter(
        version=trained.version_id, subject=subject_id, side=probe.side.value
    ).first()
    return member is not None and Sample.objects.filter(scan__in=member.scans).exists()
