"""Erasing a subject. Each app forgets them through a cascade or a `pre_delete` receiver."""

from django.db import transaction
from django.db.models import QuerySet

from handweb.audit.log import record
from handweb.database import exclusive
from handweb.jobs.models import Job
from handweb.jobs.queue import enqueue
from handweb.jobs.work import Work
from handweb.privacy.models import PendingErasure, Receipt
from handweb.privacy.scrubbing import scrub, scrub_if_quick
from handweb.subjects.models import Subject
from handweb.subjects.register import still_there

# A transaction's worth, after which someone at the scanner gets their turn to write.
BATCH = 20


def erase_subject(
    subject: Subject, actor: str, reason: Receipt.Reason = Receipt.Reason.REQUEST
) -> Receipt:
    with exclusive():
        transaction.on_commit(scrub_if_quick, robust=True)
        return _erase(still_there(subject), actor, reason)


def _erase(subject: Subject, actor: str, reason: Receipt.Reason) -> Receipt:
    subject_id = subject.pk
    _, removed = subject.delete()
    entry = record(actor, "subject.erased", subject_id, reason=reason.value)
    return Receipt.objects.create(
        subject=subject_id, reason=reason, actor=actor, removed=removed, entry=entry.sequence
    )


def start_erasing(subjects: QuerySet[Subject], actor: str) -> Job:
    """Have a job erase many subjects. Each gets a receipt of their own."""
    with exclusive():
        job = enqueue("erase_subjects", actor=actor)
        PendingErasure.objects.bulk_create(
            (
                PendingErasure(subject_id=pk, job=job)
                for pk in subjects.values_list("pk", flat=True)
            ),
            update_conflicts=True,
            update_fields=["job"],
            unique_fields=["subject"],
        )
    return job


def erase_each(subjects: QuerySet[Subject], reason: Receipt.Reason, work: Work) -> None:
    """Erase those who are still in `subjects` when their turn comes."""
    ids = list(subjects.order_by().values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        work.progress(start / len(ids), f"{start:,} of {len(ids):,} subjects erased")
        with work.step():
            for subject in subjects.filter(pk__in=ids[start : start + BATCH]):
                _erase(subject, work.actor, reason)
    scrub()
