import uuid

from django.db import models
from django.utils import timezone


class Queue(models.TextChoices):
    """Each has its own workers, so that long work never delays someone at the scanner."""

    CAPTURE = "capture"
    RECOGNITION = "recognition"
    LONG = "long"


class Job(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting", "Waiting for a scan"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.WAITING, State.QUEUED, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=40)
    queue = models.CharField(max_length=20, choices=Queue)
    target = models.CharField(max_length=40, blank=True, help_text="The id of what it works on.")
    actor = models.CharField(max_length=60)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    note = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    # The count of claims. A worker's lease is the count at its own claim.
    tries = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    # When the sweep should next step in: to send the job, or to give up on its worker.
    due_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["state", "created_at"]),
            models.Index(fields=["queue", "created_at"]),
        ]

    def __str__(self) -> str:
        return self.kind.replace("_", " ").capitalize()

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def percent(self) -> int:
        return round(100 * self.progress)


class Pulse(models.Model):
    """When a worker last answered on a queue."""

    queue = models.CharField(primary_key=True, max_length=20, choices=Queue)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.queue
