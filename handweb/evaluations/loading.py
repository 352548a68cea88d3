"""An evaluation's data as a corpus, still under its real names."""

from dataclasses import replace
from uuid import UUID

from numpy.typing import NDArray

from biometrics.evaluation.acquisition import acquire
from biometrics.evaluation.collection import Event
from biometrics.evaluation.corpus import Corpus, Progress, Sample
from biometrics.evaluation.datasets import Label, Reading, Scheme
from biometrics.evaluation.settings import Settings
from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching import was_not_lifted
from handweb.capture.models import Scan
from handweb.errors import Refused
from handweb.evaluations.datasets import StoredFiles
from handweb.evaluations.models import Evaluation
from handweb.gallery.models import StoredTemplate

GONE = "A scan in this evaluation has since been dropped or outdated. Start a new evaluation."


class KeptImages:
    """The site's scans, by their ids, as the library reads files."""

    def __init__(self, labels: list[Label]) -> None:
        self.names = [label.file for label in labels]
        self._scans = {
            str(scan.pk): scan for scan in Scan.objects.filter(pk__in=self.names, has_image=True)
        }
        self.are_all_there = len(self._scans) == len(self.names)

    def read(self, name: str) -> bytes:
        return self._scans[name].read_file("original")


def load(evaluation: Evaluation, settings: Settings, progress: Progress) -> Corpus:
    name, source = evaluation.name, evaluation.source
    if evaluation.dataset:
        files = StoredFiles(evaluation.dataset)
        events = files.events
        corpus = acquire(
            files, files.reading, settings, name=name, source=source, progress=progress
        )
    else:
        participants = list(evaluation.participants.all())
        labels = [Label(**label) for each in participants for label in each.labels]
        events = [Event(*event) for each in participants for event in each.events]
        reading = Reading(Scheme.SITE, labels, [])
        measured_otherwise = settings.preset or settings.binarisation != Settings.binarisation
        if measured_otherwise and (images := KeptImages(labels)).are_all_there:
            corpus = acquire(images, reading, settings, name=name, source=source, progress=progress)
        elif measured_otherwise and not settings.preset:
            raise Refused("no_images", "Another binarisation needs images that were not kept.")
        else:
            corpus = Corpus(name, source, str(reading), _stored(labels, progress))
    return replace(corpus, notes=evaluation.notes).with_events(events)


def _stored(labels: list[Label], progress: Progress) -> list[Sample]:
    current = StoredTemplate.objects.filter(version=EXTRACTOR_VERSION)
    samples = []
    last_points: dict[str, NDArray] = {}
    for done, label in enumerate(labels):
        progress(done / len(labels), f"Reading template {done + 1:,} of {len(labels):,}")
        if (stored := current.filter(pk=UUID(label.file)).first()) is None:
            raise Refused("data_gone", GONE)
        points, size = stored.outline["points"], stored.outline["size"]
        last, last_points = last_points.get(label.subject), {label.subject: points}
        still = last is not None and was_not_lifted(last, points, size)
        samples.append(Sample(label, stored.template, not_lifted=still))
    return samples
