"""Erasing a subject. Each app forgets them through a cascade or a `pre_delete` receiver."""

from django.db import transaction

from handweb.audit.log import record
from handweb.database import exclusive, flush_deleted_rows
from handweb.privacy.models import Receipt
from handweb.subjects.models import Subject
from handweb.subjects.register import still_there


def erase_subject(
    subject: Subject, actor: str, reason: Receipt.Reason = Receipt.Reason.REQUEST
) -> Receipt:
    with exclusive():
        subject_id = subject.pk
        _, removed = still_there(subject).delete()
        entry = record(actor, "subject.erased", subject_id, reason=reason.value)
        receipt = Receipt.objects.create(
            subject=subject_id, reason=reason, actor=actor, removed=removed, entry=entry.sequence
        )
        transaction.on_commit(flush_erased)
    return receipt


def flush_erased() -> None:
    """Clear erased rows out of the database's log. The scheduler repeats it if a reader held on."""
    pending = list(Receipt.objects.filter(flushed=False).values_list("pk", flat=True))
    if pending and flush_deleted_rows():
        Receipt.objects.filter(flushed=False, pk__in=pending).update(flushed=True)
