"""What can be evaluated: the gallery, a study, or a registered data set."""

from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from biometrics.evaluation.acquisition import MAX_IMAGES
from biometrics.extraction import EXTRACTOR_VERSION
from handweb.enrolment.evidence import Evidence, gather
from handweb.enrolment.models import Take
from handweb.errors import Refused
from handweb.evaluations.models import Dataset
from handweb.gallery.models import EnrolledHand, Sample
from handweb.studies.evidence import evidence as study_evidence
from handweb.studies.models import Study
from handweb.subjects.models import Subject

GALLERY = "gallery"
SIFTED = (
    "These are enrolment scans. Outside a study, enrolment doesn't accept a scan that matches the "
    "others badly, so false rejections will be more frequent in use."
)
CALIBRATED = "People left out because the model was calibrated on them: {:,}."


class Gallery:
    name = "The gallery"
    source = "This site's enrolled subjects."

    def evidence(self, calibrated_on: Collection[UUID]) -> tuple[Evidence, list[str]]:
        """What may be tested, and notes that account for the rest."""
        notes = [SIFTED]
        people = Subject.objects.exclude(pk__in=calibrated_on)
        if count := _enrolled(Subject.objects.filter(pk__in=calibrated_on)):
            notes.append(CALIBRATED.format(count))
        owners = EnrolledHand.objects.exclude(subject__in=calibrated_on).order_by("subject_id")
        once_a_scan = owners.filter(samples__isnull=False).values_list("subject", flat=True)
        if beyond := list(once_a_scan[MAX_IMAGES : MAX_IMAGES + 1]):
            # Ids are random, so those below any one are a fair draw, and the same one each time.
            people = people.filter(pk__lt=beyond[0])
            notes.append(f"There are over {MAX_IMAGES:,} scans, so people were drawn at random.")
        if count := _enrolled(people) - _enrolled(people.consenting()):
            notes.append(f"People left out because their consent has lapsed: {count:,}.")
        people = people.consenting()
        samples = Sample.objects.filter(hand__subject__in=people)
        if count := samples.exclude(scan__measured__version=EXTRACTOR_VERSION).count():
            notes.append(f"Scans left out because an upgrade outdated their templates: {count:,}.")
        current = samples.filter(scan__measured__version=EXTRACTOR_VERSION)
        return gather(current, Take.objects.filter(enrolment__subject__in=people)), notes


def _enrolled(people: QuerySet[Subject]) -> int:
    return people.filter(Exists(EnrolledHand.objects.filter(subject=OuterRef("pk")))).count()


@dataclass(frozen=True)
class Studied:
    study: Study
    shared_only: bool
    """Only what the study's export holds."""

    @property
    def source(self) -> str:
        return f"A study on this site. {self.study.plan}"

    @property
    def name(self) -> str:
        return self.study.name + " (as exported)" * self.shared_only

    def evidence(self, calibrated_on: Collection[UUID]) -> tuple[Evidence, list[str]]:
        every_label, every_event = study_evidence(self.study, self.shared_only)
        known = set(map(str, calibrated_on))
        labels = [label for label in every_label if label.subject not in known]
        events = [event for event in every_event if event.subject not in known]
        left_out = len(known & {label.subject for label in every_label})
        return Evidence(labels, events), [CALIBRATED.format(left_out)] if left_out else []


Source = Gallery | Studied | Dataset


def sources() -> dict[str, Source]:
    """By the key that forms and the API give."""
    found: dict[str, Source] = {GALLERY: Gallery()}
    for study in Study.objects.all():
        found[f"study:{study.pk}"] = Studied(study, shared_only=False)
        found[f"export:{study.pk}"] = Studied(study, shared_only=True)
    return found | {f"dataset:{each.pk}": each for each in Dataset.objects.usable()}


def source_with(key: str) -> Source:
    if (source := sources().get(key)) is None:
        message = "There is no such data to evaluate. A data set may have expired."
        raise Refused("no_such_source", message, HTTPStatus.UNPROCESSABLE_ENTITY)
    return source
