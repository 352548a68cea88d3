"""What a study collected. The site's evaluation and the export both start here, and so agree."""

from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery

from biometrics.evaluation.collection import Event, tally
from biometrics.extraction import EXTRACTOR_VERSION
from handweb.enrolment.evidence import Evidence, gather
from handweb.enrolment.models import Take
from handweb.gallery.models import Sample
from handweb.studies.models import Participant, Study
from handweb.subjects.models import Consent


class Happening(NamedTuple):
    event: str
    reason: str
    times: int


def consenting(study: Study, shared_only: bool = False) -> QuerySet[Participant]:
    """Participants with a current consent; with `shared_only`, whose latest one allows export."""
    consents = Consent.objects.filter(subject=OuterRef("subject"))
    roster = study.participants.filter(Exists(consents.valid()))
    # Lapsed or not: a later no isn't undone by an earlier yes that happens to last longer.
    latest = consents.values("allows_export")[:1]
    return roster.alias(shares=Subquery(latest)).filter(shares=True) if shared_only else roster


def evidence(study: Study, shared_only: bool = False) -> Evidence:
    """Flagged scans are among the labels. With `shared_only`, exactly what the export holds."""
    roster = consenting(study, shared_only)
    samples = samples_of(study).filter(
        hand__subject__in=roster.values("subject"), scan__measured__version=EXTRACTOR_VERSION
    )
    return _gathered(
        study, roster, samples.filter(scan__has_image=True) if shared_only else samples
    )


def happenings(study: Study) -> list[Happening]:
    """What the kept scans alone would hide, counted as a report counts it."""
    events = _gathered(study, study.participants.all(), Sample.objects.none()).events
    return [Happening(*row) for row in tally(events)]


def samples_of(study: Study) -> QuerySet[Sample]:
    return study.samples().annotate(study_visit=F("scan__take__enrolment__sitting__visit"))


def _gathered(study: Study, roster: QuerySet[Participant], samples: QuerySet[Sample]) -> Evidence:
    takes = Take.objects.filter(
        enrolment__sitting__study=study, enrolment__subject__in=roster.values("subject")
    )
    found = gather(samples, takes.annotate(study_visit=F("enrolment__sitting__visit")))
    left = roster.filter(has_left=True).values_list("subject", flat=True)
    found.events.extend(Event("left the study", "", str(subject)) for subject in left)
    return found
