"""Delays that make it useless to try hand after hand against one subject."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from handweb.audit.log import SYSTEM, record
from handweb.database import exclusive
from handweb.recognition.models import Lockout
from handweb.subjects.models import Subject

FAILURES_ALLOWED = 5
FIRST_DELAY = timedelta(seconds=30)
LONGEST_DELAY = timedelta(minutes=15)
FORGIVEN_AFTER = timedelta(days=1)


def active_lockouts() -> QuerySet[Lockout]:
    return Lockout.objects.filter(until__gt=timezone.now())


def active_lockout(subject_id: UUID) -> Lockout | None:
    return active_lockouts().filter(subject=subject_id).first()


def count_failure(subject_id: UUID) -> None:
    """Call it in the transaction that checked for a lockout, so that requests can't race past."""
    now = timezone.now()
    recent = Lockout.objects.filter(subject=subject_id, failed_at__gt=now - FORGIVEN_AFTER)
    lockout = recent.first() or Lockout(subject_id=subject_id)
    lockout.failures, lockout.failed_at, lockout.until = lockout.failures + 1, now, now
    if (beyond := lockout.failures - FAILURES_ALLOWED) >= 0:
        lockout.until += FIRST_DELAY * min(2**beyond, LONGEST_DELAY / FIRST_DELAY)
        record(SYSTEM, "lockout.started", subject_id, failures=lockout.failures)
    lockout.save()


def clear_lockout(subject: Subject, actor: str) -> None:
    with exclusive():
        if Lockout.objects.filter(subject=subject).delete()[0]:
            record(actor, "lockout.cleared", subject.pk)
