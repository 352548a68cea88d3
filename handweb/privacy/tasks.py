from handweb.audit.log import SYSTEM
from handweb.jobs.models import Job, Queue
from handweb.jobs.queue import enqueue_once
from handweb.jobs.registry import handler, periodic
from handweb.jobs.work import Work
from handweb.privacy.erasure import erase_each
from handweb.privacy.models import PendingErasure, Receipt
from handweb.privacy.retention import Overdue, apply_retention
from handweb.privacy.scrubbing import scrub
from handweb.subjects.models import Subject

periodic(seconds=30)(scrub)
handler("apply_retention", Queue.LONG)(apply_retention)


@periodic(seconds=300, queue=Queue.LONG)
def start_retention_if_due() -> None:
    if Overdue.now().exists():
        enqueue_once("apply_retention", actor=SYSTEM)


def spare_the_rest(job: Job) -> None:
    PendingErasure.objects.filter(job=job).delete()


@handler("erase_subjects", Queue.LONG, stopped=spare_the_rest)
def erase_subjects(work: Work) -> None:
    pending = PendingErasure.objects.filter(job=work.job).values("subject")
    erase_each(Subject.objects.filter(pk__in=pending), Receipt.Reason.REQUEST, work)
