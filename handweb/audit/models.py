import hashlib
import json
from datetime import UTC

from django.db import models
from django.utils import timezone

from handweb.jobs.models import Job


class Entry(models.Model):
    sequence = models.PositiveBigIntegerField(primary_key=True)
    at = models.DateTimeField(db_index=True)
    actor = models.CharField(max_length=60, help_text="user:ID, key:ID, command or system.")
    action = models.CharField(max_length=60)
    # No foreign key: the entry outlives the subject, whose random id then names nobody.
    subject = models.UUIDField(null=True)
    details = models.JSONField(default=dict)
    hash = models.CharField(max_length=64)
    # Anyone can check the hashes of an export, but also recompute them. Not so this.
    signature = models.CharField(max_length=64)

    class Meta:
        ordering = ["-sequence"]
        indexes = [
            models.Index(fields=[*fields, "sequence"])
            for fields in (["action"], ["actor"], ["actor", "action"], ["subject"])
        ]

    def __str__(self) -> str:
        return f"{self.sequence} {self.action}"

    def hashed_fields(self) -> list[str]:
        return [
            str(self.sequence),
            self.at.astimezone(UTC).isoformat(timespec="microseconds"),
            self.actor,
            self.action,
            str(self.subject or ""),
            json.dumps(self.details, sort_keys=True, separators=(",", ":")),
        ]

    def hash_after(self, previous_hash: str) -> str:
        text = "\n".join([previous_hash, *self.hashed_fields()])
        return hashlib.sha256(text.encode()).hexdigest()


class Verification(models.Model):
    """One check of the whole chain."""

    created_at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=60)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    checkpoint_entry = models.PositiveBigIntegerField(null=True)
    checkpoint_hash = models.CharField(max_length=64, blank=True)
    intact = models.BooleanField(null=True, help_text="Null until the check has reached the end.")
    entries = models.PositiveBigIntegerField(default=0, help_text="How many were read.")
    fault_count = models.PositiveBigIntegerField(default=0)
    faults = models.JSONField(default=list, help_text="The first hundred.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Verification {self.pk}"
