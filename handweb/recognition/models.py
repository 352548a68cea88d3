import uuid

from django.db import models
from django.utils import timezone

from handweb.capture.models import Scan, Source, Station
from handweb.jobs.models import Job
from handweb.subjects.models import Group, Subject


class Attempt(models.Model):
    """One verification or identification."""

    class Kind(models.TextChoices):
        VERIFY = "verify", "Verification"
        IDENTIFY = "identify", "Identification"

    class Decision(models.TextChoices):
        PENDING = "pending"
        MATCH = "match"
        NO_MATCH = "no_match", "No match"
        UNKNOWN = "unknown"
        RETRY = "retry"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=10, choices=Kind)
    # Who was claimed, or who was found.
    subject = models.ForeignKey(
        Subject, models.CASCADE, null=True, related_name="attempts", db_index=False
    )
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")
    # The record of an attempt outlives its scan.
    scan = models.OneToOneField(Scan, models.SET_NULL, null=True, related_name="attempt")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    station = models.ForeignKey(Station, models.SET_NULL, null=True, db_index=False)
    synthetic = models.BooleanField(default=False)
    actor = models.CharField(max_length=60)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    decision = models.CharField(max_length=10, choices=Decision, default=Decision.PENDING)
    problem = models.CharField(max_length=30, blank=True)
    advice = models.TextField(blank=True)
    score = models.FloatField(null=True)
    threshold = models.FloatField(null=True)
    method = models.CharField(max_length=30, blank=True)
    model_version = models.PositiveIntegerField(null=True, help_text="None for the shipped fit.")
    gallery_size = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=[*filters.split(), "created_at"])
            for filters in ("subject", "station", "decision", "kind", "kind decision")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.get_decision_display().lower()}"

    @property
    def is_pending(self) -> bool:
        return self.decision == self.Decision.PENDING

    @property
    def ranking(self) -> list["Candidate"]:
        return list(self.candidates.all()) if self.kind == self.Kind.IDENTIFY else []


class Candidate(models.Model):
    """One of the closest subjects in an identification."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="candidates")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+")
    rank = models.PositiveSmallIntegerField()
    score = models.FloatField()

    class Meta:
        ordering = ["rank"]

    def __str__(self) -> str:
        return f"Candidate {self.rank}"


class Lockout(models.Model):
    """A subject's run of failed verifications."""

    subject = models.OneToOneField(Subject, models.CASCADE, primary_key=True)
    failures = models.PositiveIntegerField(default=0)
    failed_at = models.DateTimeField(default=timezone.now)
    until = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.failures} failures"
