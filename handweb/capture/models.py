import uuid
from collections.abc import Iterable

from django.db import models
from django.utils import timezone

from handweb.jobs.models import Job
from handweb.subjects.models import Subject
from handweb.vault.models import Sealed


class Source(models.TextChoices):
    UPLOAD = "upload"
    CAMERA = "camera"
    SCANNER = "scanner"


class Station(models.Model):
    """A scanner that staff can pick."""

    name = models.CharField(max_length=100, unique=True)
    enabled = models.BooleanField(default=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_online(self) -> bool:
        return self.enabled


class Scan(Sealed):
    """One picture that was asked for or sent, and what became of it."""

    class State(models.TextChoices):
        WAITING = "waiting", "Waiting for the scanner"
        ARRIVED = "arrived"
        MEASURED = "measured"
        REFUSED = "refused"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Whose hand this is or claims to be. It is erased with them.
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="scans")
    source = models.CharField(max_length=10, choices=Source)
    station = models.ForeignKey(Station, models.SET_NULL, null=True, related_name="scans")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="scans")
    state = models.CharField(max_length=10, choices=State, db_index=True)
    problem = models.CharField(max_length=30, blank=True)
    advice = models.TextField(blank=True)
    dpi = models.FloatField(null=True, help_text="As a driver or a person stated it.")
    tagged_dpi = models.FloatField(null=True, help_text="As the file claims. Only ever shown.")
    sealed_name = models.BinaryField(help_text="Files are often named after people.")
    digest = models.CharField(max_length=64, blank=True, help_text="A keyed hash of the pixels.")
    synthetic = models.BooleanField(default=False)
    has_image = models.BooleanField(default=False)
    has_preview = models.BooleanField(default=False)
    progress = models.FloatField(default=0, help_text="Of the scanner, from 0 to 1.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    watched_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Scan {self.pk}"

    def file_parts(self) -> Iterable[str]:
        return ("original", "preview")

    @property
    def name(self) -> str:
        """The name of the file that was sent, if any."""
        return self.unseal(self.sealed_name).decode()

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.WAITING, self.State.ARRIVED)
