import uuid
from collections.abc import Iterable
from datetime import date
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from biometrics.reading import MAX_DPI, MIN_DPI
from handweb.jobs.models import Job
from handweb.jobs.queue import stop
from handweb.subjects.models import Subject
from handweb.vault.models import Sealed


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def usable(self) -> "DatasetQuerySet":
        return self.filter(stored=True, keep_until__gte=timezone.localdate())


class Dataset(models.Model):
    """Labelled images that are only ever evaluated, and never recognised."""

    name = models.CharField(max_length=100)
    source = models.CharField(
        max_length=500, help_text="Who collected it, and on what terms. Reports quote this."
    )
    keep_until = models.DateField(help_text="After this day its images and labels are erased.")
    dpi = models.FloatField(
        "resolution in dpi",
        null=True,
        blank=True,
        validators=[MinValueValidator(MIN_DPI), MaxValueValidator(MAX_DPI)],
        help_text="Give it only if you know it. A file's own tag is never used.",
    )
    reading = models.CharField(max_length=300, help_text="How identities were found.")
    images = models.PositiveIntegerField()
    people = models.PositiveIntegerField()
    synthetic = models.BooleanField(default=False)
    stored = models.BooleanField(default=False, help_text="Whether every image has been written.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = DatasetQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class Evaluation(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Obstacle(models.TextChoices):
        ERASED = "erased", "Someone who took part in it has been erased."
        EXPIRED = "expired", "Its data set has expired or been deleted."

    name = models.CharField(max_length=200, help_text="Of the data.")
    source = models.CharField(max_length=500)
    notes = models.JSONField(default=list)
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="evaluations")
    settings = models.JSONField()
    title = models.CharField(max_length=100, help_text="What is run.")
    version = models.PositiveIntegerField(
        null=True, help_text="Of the model, or null for the shipped fit."
    )
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    obstacle = models.CharField(
        max_length=10, choices=Obstacle, blank=True, help_text="Why it can't be run again."
    )
    actor = models.CharField(max_length=60)
    created_at = models.DateTimeField(default=timezone.now)
    estimated_seconds = models.FloatField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    error = models.TextField(blank=True)

    synthetic = models.BooleanField(default=False)
    outcome = models.CharField(max_length=200, blank=True, help_text="The report in a line.")
    checksum = models.CharField(max_length=64, blank=True, help_text="Of the report's figures.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    @property
    def is_finished(self) -> bool:
        return self.state == self.State.FINISHED


class Participant(models.Model):
    """What an evaluation took of a subject. Nothing else ties the two, and erasure deletes it."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="participants")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+")
    labels = models.JSONField()
    events = models.JSONField()
    threshold = models.FloatField(null=True, help_text="Their own, in a test as deployed.")
    pseudonym = models.CharField(max_length=10, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.pseudonym


class Chunk(Sealed):
    """A piece of a file that may be too large for memory. It goes when either owner does."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="chunks")
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, null=True, related_name="chunks")
    name = models.CharField(max_length=200)
    number = models.PositiveIntegerField()

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"{self.name}, piece {self.number}"

    def file_parts(self) -> Iterable[str]:
        return ("data",)


class OperationsReport(models.Model):
    """The site's use over some days, as counted when it was asked for. It names no subject."""

    first_day = models.DateField()
    last_day = models.DateField()
    content = models.JSONField()
    actor = models.CharField(max_length=60)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{_day(self.first_day)} to {_day(self.last_day)}"


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


@receiver(pre_delete, sender=Subject)
def forget_subject(instance: Subject, **_: Any) -> None:
    taken_part = Evaluation.objects.filter(participants__subject=instance)
    _lose_data(taken_part, Evaluation.Obstacle.ERASED)
    # Everyone's rows go, or the one pseudonym left without a name would be theirs.
    Participant.objects.filter(evaluation__in=list(taken_part)).delete()


@receiver(pre_delete, sender=Dataset)
def forget_dataset(instance: Dataset, **_: Any) -> None:
    _lose_data(instance.evaluations.all(), Evaluation.Obstacle.EXPIRED)


def _lose_data(evaluations: models.QuerySet[Evaluation], obstacle: Evaluation.Obstacle) -> None:
    """Finished reports stay as they are. The rest stop, and keep nothing."""
    if not evaluations.update(obstacle=obstacle):
        return
    unfinished = evaluations.exclude(state=Evaluation.State.FINISHED)
    stop(Job.objects.filter(pk__in=unfinished.values("job")), Job.State.CANCELLED, obstacle.label)
    Chunk.objects.filter(evaluation__in=unfinished).delete()
