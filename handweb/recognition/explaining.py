"""What pages show around a score. It is worked out when asked for, so erasure leaves none."""

from dataclasses import dataclass
from uuid import UUID

from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching.matcher import Explanation
from handweb.gallery.hands import templates_of, usable_samples
from handweb.gallery.models import EnrolledHand, Sample, StoredTemplate
from handweb.recognition.models import Attempt
from handweb.subjects.models import Subject
from handweb.training.deciding import current_decider

OTHERS_SHOWN = 40


@dataclass(frozen=True)
class Evidence:
    probe: StoredTemplate
    sample: Sample
    """The enrolled scan that is closest to the probe."""
    explanation: Explanation


def explain_attempt(attempt: Attempt) -> Evidence | None:
    """Compare the probe with the claimed or closest subject, as they are enrolled now.

    There is no evidence if the attempt had no score, or its scan has been deleted.
    """
    probe = StoredTemplate.objects.filter(scan=attempt.scan_id, version=EXTRACTOR_VERSION).first()
    if probe is None or attempt.score is None:
        return None
    subject_id = attempt.subject_id or attempt.candidates.values_list("subject", flat=True).first()
    return explain(probe, subject_id)


def explain(probe: StoredTemplate, subject_id: UUID | None) -> Evidence | None:
    """Compare a scan with a subject's hand of its side, if they have one."""
    enrolled = usable_samples().filter(hand__subject=subject_id, hand__side=probe.side)
    if not (samples := list(enrolled.select_related("scan__measured", "hand__subject"))):
        return None
    templates = [sample.scan.measured.template for sample in samples]
    explanation = current_decider().matcher.explain(probe.template, templates)
    return Evidence(probe, samples[explanation.best_sample], explanation)


def others_scores(subject: Subject) -> list[float]:
    """How one scan of each of the latest other people scores when it claims to be this subject."""
    own = templates_of(subject.hands.values_list("pk", flat=True))
    if not own:
        return []
    sides = {templates[0].side: templates for templates in own.values()}
    others = EnrolledHand.objects.filter(side__in=[side.value for side in sides])
    latest = others.exclude(subject=subject).order_by("-pk").values_list("pk", flat=True)
    probes = [templates[0] for templates in templates_of(latest[:OTHERS_SHOWN]).values()]
    matcher = current_decider().matcher
    return [matcher.score(probe, sides[probe.side]) for probe in probes]
