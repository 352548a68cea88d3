import uuid

from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """Proof of an erasure. The subject's random id is all that is left, and it names nobody."""

    class Reason(models.TextChoices):
        REQUEST = "request", "Erased by an administrator"
        WITHDRAWAL = "withdrawal", "Consent was withdrawn"
        RETENTION = "retention", "The retention period ended"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject = models.UUIDField(db_index=True)
    reason = models.CharField(max_length=12, choices=Reason)
    actor = models.CharField(max_length=60)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    removed = models.JSONField(help_text="How many rows of each kind were deleted.")
    entry = models.PositiveBigIntegerField(help_text="Its number in the audit log.")
    flushed = models.BooleanField(default=False, db_index=True)

    class Meta:
        ordering = ["-at"]

    def __str__(self) -> str:
        return f"Receipt {self.pk}"
