"""Putting an attempt's probe to every method."""

from biometrics.extraction import EXTRACTOR_VERSION
from handweb.gallery.models import StoredTemplate
from handweb.recognition.models import Attempt
from handweb.subjects.models import Subject
from handweb.training.opinions import Opinions, ask_every_method


def opinions_on(attempt: Attempt) -> Opinions | None:
    """About the claimed or closest subject, while the scan is kept and they may be recognised."""
    probe = StoredTemplate.objects.filter(scan=attempt.scan_id, version=EXTRACTOR_VERSION).first()
    if probe is None or attempt.score is None or attempt.threshold is None:
        return None
    subject_id = attempt.subject_id or attempt.candidates.values_list("subject", flat=True).first()
    subject = Subject.objects.consenting().filter(pk=subject_id).first() if subject_id else None
    return ask_every_method(probe.template, subject, attempt.threshold) if subject else None
