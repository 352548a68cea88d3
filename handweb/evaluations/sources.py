"""What can be evaluated: the gallery, or a registered data set."""

from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus
from uuid import UUID

from django.db.models import QuerySet

from biometrics.evaluation.acquisition import MAX_IMAGES
from biometrics.extraction import EXTRACTOR_VERSION
from handweb.enrolment.evidence import Evidence, gather
from handweb.enrolment.models import Take
from handweb.errors import Refused
from handweb.evaluations.models import Dataset
from handweb.gallery.models import Sample
from handweb.subjects.models import Subject

GALLERY = "gallery"
SIFTED = (
    "These are enrolment scans. Outside a study, enrolment doesn't accept a scan that matches the "
    "others badly, so false rejections will be more frequent in use."
)


@dataclass(frozen=True)
class Enrolled:
    """Some of the site's own samples, and the tries that went with them."""

    name: str
    source: str
    samples: QuerySet[Sample]
    takes: QuerySet[Take]
    notes: tuple[str, ...] = ()

    def evidence(self, calibrated_on: Collection[UUID]) -> tuple[Evidence, list[str]]:
        """What may be tested, and notes that account for the rest."""
        notes = list(self.notes)
        people = Subject.objects.consenting().exclude(pk__in=calibrated_on)
        others = self.samples.exclude(hand__subject__in=calibrated_on)
        if count := _people(self.samples.filter(hand__subject__in=calibrated_on)):
            notes.append(f"People left out because the model was calibrated on them: {count:,}.")
        in_order = others.order_by("hand__subject").values_list("hand__subject", flat=True)
        if beyond := list(in_order[MAX_IMAGES : MAX_IMAGES + 1]):
            # Ids are random, so those below any one are a fair draw, and the same one each time.
            people = people.filter(pk__lt=beyond[0])
            others = others.filter(hand__subject__lt=beyond[0])
            notes.append(f"There are over {MAX_IMAGES:,} scans, so people were drawn at random.")
        if count := _people(others) - _people(samples := others.filter(hand__subject__in=people)):
            notes.append(f"People left out because their consent has lapsed: {count:,}.")
        if count := samples.exclude(scan__measured__version=EXTRACTOR_VERSION).count():
            notes.append(f"Scans left out because an upgrade outdated their templates: {count:,}.")
        current = samples.filter(scan__measured__version=EXTRACTOR_VERSION)
        return gather(current, self.takes.filter(enrolment__subject__in=people)), notes


def _people(samples: QuerySet[Sample]) -> int:
    return samples.order_by().values("hand__subject").distinct().count()


def sources() -> dict[str, Enrolled | Dataset]:
    """By the key that forms and the API give."""
    everyone = Sample.objects.all(), Take.objects.all()
    gallery = Enrolled("The gallery", "This site's enrolled subjects.", *everyone, (SIFTED,))
    return {GALLERY: gallery} | {f"dataset:{each.pk}": each for each in Dataset.objects.usable()}


def source_with(key: str) -> Enrolled | Dataset:
    if (source := sources().get(key)) is None:
        message = "There is no such data to evaluate. A data set may have expired."
        raise Refused("no_such_source", message, HTTPStatus.UNPROCESSABLE_ENTITY)
    return source
