from typing import Any

from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from handweb.subjects.models import Subject


class RememberedCall(models.Model):
    """The answer to a call that carried an Idempotency-Key."""

    id = models.CharField(primary_key=True, max_length=64, help_text="A hash of both keys.")
    fingerprint = models.CharField(max_length=64, help_text="A keyed hash of the request.")
    status = models.PositiveSmallIntegerField(null=True, help_text="None while it is running.")
    sealed_answer = models.BinaryField(help_text="Only the caller's two keys can open it.")
    subjects = models.ManyToManyField(Subject, related_name="+", help_text="Whom it mentions.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.id[:12]


@receiver(pre_delete, sender=Subject)
def forget_answers_about(instance: Subject, **_: Any) -> None:
    # The row stays, so that a late retry can't register the person again.
    RememberedCall.objects.filter(subjects=instance).update(sealed_answer=b"")
