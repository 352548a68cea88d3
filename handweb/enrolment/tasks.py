from uuid import UUID

from django.db.models import QuerySet

from biometrics.extraction import EXTRACTOR_VERSION
from handweb.capture.models import Scan
from handweb.capture.scans import abandon_scans_of
from handweb.enrolment.admission import admit, judge_together
from handweb.enrolment.duplicates import DuplicateCheck
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.sessions import discard, end
from handweb.enrolment.verdicts import Judge, most_typical_first
from handweb.errors import Refused
from handweb.gallery.measuring import measure
from handweb.gallery.models import StoredTemplate
from handweb.jobs.models import Job, Queue
from handweb.jobs.registry import handler
from handweb.jobs.work import Work
from handweb.training.deciding import current_decider

State = Enrolment.State


# Each job looks its row up again as it commits: erasure or another operator may have come first.
def _pending_take(scan_id: str) -> QuerySet[Take]:
    return Take.objects.filter(scan=UUID(scan_id), verdict=Take.Verdict.PENDING)


def _being_checked(enrolment_id: str) -> QuerySet[Enrolment]:
    return Enrolment.objects.filter(pk=enrolment_id, state=State.CHECKING)


def refuse_take(job: Job) -> None:
    problem, advice = abandon_scans_of(job)
    _pending_take(job.target).update(verdict=Take.Verdict.REFUSED, problem=problem, advice=advice)


@handler("judge_scan", Queue.RECOGNITION, stopped=refuse_take)
def judge_scan(work: Work) -> None:
    if scan := Scan.objects.filter(pk=work.target).first():
        measurement, matcher = measure(scan), current_decider().matcher
        with work.commit():
            if take := _pending_take(work.target).first():
                Judge(take.enrolment, matcher).judge(take, measurement)


def hand_back(job: Job) -> None:
    """Let the operator try again. With no operator, an open enrolment would only be in the way."""
    advice = job.error or "The check was cancelled."
    for enrolment in _being_checked(job.target):
        if enrolment.in_one_go:
            discard(enrolment, job.actor, job.state, advice)
        else:
            enrolment.state, enrolment.problem, enrolment.advice = State.OPEN, job.state, advice
            enrolment.save()


@handler("check_enrolment", Queue.RECOGNITION, stopped=hand_back)
def check_enrolment(work: Work) -> None:
    kept = StoredTemplate.objects.filter(
        scan__take__enrolment=UUID(work.target), scan__take__verdict__in=Take.KEPT
    ).order_by("scan__take__verdict", "scan__take")
    if not (stored := list(kept)):
        raise Refused("no_scans", "This enrolment's scans have been deleted. Start again.")
    if any(template.version != EXTRACTOR_VERSION for template in stored):
        raise Refused("outdated", "These scans date from before an upgrade. Start again.")
    check = DuplicateCheck([template.template for template in stored], current_decider().matcher)
    with work.commit():
        if enrolment := _being_checked(work.target).first():
            admit(enrolment, check, work.actor)


@handler("enrol_uploads", Queue.RECOGNITION, stopped=hand_back)
def enrol_uploads(work: Work) -> None:
    scans = Scan.objects.filter(take__enrolment=UUID(work.target)).order_by("take")
    matcher = current_decider().matcher
    measurements = most_typical_first([measure(scan) for scan in scans], matcher)
    templates = [measurement.stored.template for measurement in measurements if measurement.stored]
    check = DuplicateCheck(templates, matcher) if templates else None
    with work.commit():
        if enrolment := _being_checked(work.target).first():
            if refused := judge_together(enrolment, measurements, matcher):
                end(enrolment, work.actor, State.REFUSED, refused[0].problem, refused[0].advice)
            elif check:
                admit(enrolment, check, work.actor)
