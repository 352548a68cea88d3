import hashlib
import json
from datetime import UTC

from django.db import models


class Entry(models.Model):
    sequence = models.PositiveBigIntegerField(primary_key=True)
    at = models.DateTimeField(db_index=True)
    actor = models.CharField(max_length=60, help_text="user:ID, key:ID, command or system.")
    action = models.CharField(max_length=60)
    # No foreign key: the entry outlives the subject, whose random id then names nobody.
    subject = models.UUIDField(null=True, db_index=True)
    details = models.JSONField(default=dict)
    hash = models.CharField(max_length=64)
    # Anyone can check the hashes of an export, but also recompute them. Not so this.
    signature = models.CharField(max_length=64)

    class Meta:
        ordering = ["-sequence"]
        indexes = [
            models.Index(fields=["action", "sequence"]),
            models.Index(fields=["actor", "sequence"]),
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
