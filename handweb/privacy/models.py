import uuid

from django.db import models
from django.utils import timezone

from handweb.jobs.models import Job
from handweb.subjects.models import Subject

ITEMISED = {
    "subjects.Consent": "Records of consent",
    "capture.Scan": "Scans, with their images",
    "gallery.StoredTemplate": "Templates and outlines",
    "gallery.EnrolledHand": "Hands in the search index",
    "gallery.UsedImage": "Hashes of pictures",
    "recognition.Attempt": "Verifications and identifications",
    "training.Member": "Hands in trained models",
    "evaluations.Participant": "Links to reports' pseudonyms",
}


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
    flushed = models.BooleanField(
        default=False, db_index=True, help_text="Whether the database's files have been scrubbed."
    )

    class Meta:
        ordering = ["-at"]

    def __str__(self) -> str:
        return f"Receipt {self.pk}"

    def removed_in_words(self) -> dict[str, int]:
        """The rows that a person would ask about, by what they are."""
        return {words: self.removed.get(label, 0) for label, words in ITEMISED.items()}


class PendingErasure(models.Model):
    """A subject whom a job is about to erase."""

    subject = models.OneToOneField(Subject, models.CASCADE, primary_key=True, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Erasure of {self.pk}"
