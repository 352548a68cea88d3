"""Changing many subjects at once."""

from collections.abc import Sequence
from http import HTTPStatus
from uuid import UUID

from django.db import models
from django.db.models import QuerySet

from handweb.audit.log import record_each
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.jobs.models import Job
from handweb.jobs.queue import enqueue
from handweb.jobs.work import Work
from handweb.subjects.models import Group, PendingChange, Subject

# A transaction's worth, after which someone at the scanner gets their turn to write.
BATCH = 1000
Membership = Subject.groups.through
Status = Subject.Status


class Change(models.TextChoices):
    ADD_TO_GROUP = "add_to_group", "Add to group"
    REMOVE_FROM_GROUP = "remove_from_group", "Remove from group"
    SUSPEND = "suspend"
    REINSTATE = "reinstate", "Lift suspension"


STATUS_CHANGES: dict[str, tuple[str, str]] = {
    Change.SUSPEND: (Status.ACTIVE, Status.SUSPENDED),
    Change.REINSTATE: (Status.SUSPENDED, Status.ACTIVE),
}


def change_subjects(
    subjects: QuerySet[Subject], change: str, actor: str, group: Group | None = None
) -> int:
    """Return how many changed. Those who were so already are left alone, as are the exempt."""
    _require_group(change, group)
    chosen, count = _ids(subjects), 0
    for start in range(0, len(chosen), BATCH):
        with exclusive():
            count += _change(chosen[start : start + BATCH], change, actor, group)
    return count


def start_changing(
    subjects: QuerySet[Subject], change: str, actor: str, group: Group | None = None
) -> Job:
    """Have a job do the same, for more subjects than anyone should wait for."""
    _require_group(change, group)
    chosen = [pk.hex for pk in _ids(subjects)]
    with exclusive():
        job = enqueue("change_subjects", actor=actor)
        PendingChange.objects.create(job=job, subjects=chosen, change=change, group=group)
    return job


def change_pending(work: Work) -> None:
    pending = PendingChange.objects.get(job=work.job)
    chosen = pending.subjects
    for start in range(0, len(chosen), BATCH):
        work.progress(start / len(chosen), f"{start:,} of {len(chosen):,} subjects done")
        with work.step():
            pending.refresh_from_db(fields=["group"])
            _require_group(pending.change, pending.group)
            _change(chosen[start : start + BATCH], pending.change, work.actor, pending.group)
    with work.commit():
        pending.delete()


def _require_group(change: str, group: Group | None) -> None:
    if group is None and change not in STATUS_CHANGES:
        raise Refused("invalid", "That needs a group that exists.", HTTPStatus.BAD_REQUEST)


def _change(ids: Sequence[UUID | str], change: str, actor: str, group: Group | None) -> int:
    batch, details = Subject.objects.filter(pk__in=ids).order_by(), {"fields": "groups"}
    if change == Change.ADD_TO_GROUP:
        changed = _ids(batch.exclude(groups=group))
        Membership.objects.bulk_create(Membership(subject_id=pk, group=group) for pk in changed)
    elif change == Change.REMOVE_FROM_GROUP:
        changed = _ids(batch.filter(groups=group))
        Membership.objects.filter(subject__in=changed, group=group).delete()
    else:
        before, after = STATUS_CHANGES[change]
        changed = [pk for pk, status in batch.values_list("pk", "status") if status == before]
        Subject.objects.filter(pk__in=changed).update(status=after, status_reason="")
        details = {"fields": "status", "status": after}
    return len(record_each(actor, "subject.changed", changed, **details))


def _ids(subjects: QuerySet[Subject]) -> list[UUID]:
    return list(subjects.order_by().values_list("pk", flat=True))
