"""Changing many subjects at once."""

from collections.abc import Callable
from http import HTTPStatus
from uuid import UUID

from django.db import models
from django.db.models import QuerySet

from handweb.audit.log import record_each
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.subjects.models import Group, Subject

# A transaction's worth, after which someone at the scanner gets their turn to write.
BATCH = 1000
Membership = Subject.groups.through
Status = Subject.Status


class Change(models.TextChoices):
    ADD_TO_GROUP = "add_to_group", "Add to group"
    REMOVE_FROM_GROUP = "remove_from_group", "Remove from group"
    SUSPEND = "suspend"
    REINSTATE = "reinstate", "Lift suspension"


def change_subjects(
    subjects: QuerySet[Subject], change: str, actor: str, group: Group | None = None
) -> int:
    """Return how many changed. Those who were so already are left alone, as are the exempt."""
    if change == Change.SUSPEND:
        return _set_status(subjects, Status.ACTIVE, Status.SUSPENDED, actor)
    if change == Change.REINSTATE:
        return _set_status(subjects, Status.SUSPENDED, Status.ACTIVE, actor)
    if group is None:
        raise Refused("invalid", "Choose a group for that.", HTTPStatus.BAD_REQUEST)

    def join(batch: QuerySet[Subject]) -> list[UUID]:
        ids = _ids(batch.exclude(groups=group))
        Membership.objects.bulk_create(Membership(subject_id=pk, group=group) for pk in ids)
        return ids

    def leave(batch: QuerySet[Subject]) -> list[UUID]:
        ids = _ids(batch.filter(groups=group))
        Membership.objects.filter(subject__in=ids, group=group).delete()
        return ids

    apply = join if change == Change.ADD_TO_GROUP else leave
    return _in_batches(subjects, apply, actor, fields="groups")


def _set_status(subjects: QuerySet[Subject], before: str, after: str, actor: str) -> int:
    def apply(batch: QuerySet[Subject]) -> list[UUID]:
        ids = [pk for pk, status in batch.values_list("pk", "status") if status == before]
        Subject.objects.filter(pk__in=ids).update(status=after, status_reason="")
        return ids

    return _in_batches(subjects, apply, actor, fields="status", status=after)


def _in_batches(
    subjects: QuerySet[Subject],
    apply: Callable[[QuerySet[Subject]], list[UUID]],
    actor: str,
    **details: object,
) -> int:
    chosen, count = _ids(subjects), 0
    for start in range(0, len(chosen), BATCH):
        with exclusive():
            changed = apply(Subject.objects.filter(pk__in=chosen[start : start + BATCH]).order_by())
            count += len(record_each(actor, "subject.changed", changed, **details))
    return count


def _ids(subjects: QuerySet[Subject]) -> list[UUID]:
    return list(subjects.order_by().values_list("pk", flat=True))
