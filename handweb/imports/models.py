"""An upload is taken apart as it arrives, so that each person's share can be erased on its own."""

import json
import uuid
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from handweb.capture.models import Scan
from handweb.jobs.models import Job
from handweb.subjects.models import Consent, Subject
from handweb.vault.models import Sealed
from handweb.vault.secret import keyed_hash

KEPT_FOR = timedelta(days=7)


class Import(Sealed):
    """A table of subjects, or an archive or folder of their scans."""

    class State(models.TextChoices):
        PREVIEW = "preview", "Not started"
        RUNNING = "running"
        STOPPED = "stopped"
        FINISHED = "finished"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    sealed_name = models.BinaryField(help_text="Files are often named after people.")
    reading = models.TextField(help_text="How it was understood, in a sentence.")
    overwrites = models.BooleanField(help_text="Change the details that a subject already has.")
    has_images = models.BooleanField()
    is_stored = models.BooleanField(default=False, help_text="All of it has been read.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name or f"Import of {timezone.localtime(self.created_at):%-d %b %Y}"

    @property
    def name(self) -> str:
        return self.unseal(self.sealed_name).decode() if self.sealed_name else ""

    @property
    def expires_at(self) -> datetime:
        return self.created_at + KEPT_FOR

    @property
    def state(self) -> State:
        if self.job is None:
            return self.State.PREVIEW
        if self.job.is_active:
            return self.State.RUNNING
        return self.State.FINISHED if self.job.state == Job.State.DONE else self.State.STOPPED


class Outcome(models.TextChoices):
    REGISTERED = "registered"
    UPDATED = "updated"
    ENROLLED = "enrolled"
    UNCHANGED = "unchanged", "Already there"
    WAITING = "waiting"
    HELD = "held", "Held as a duplicate"
    REFUSED = "refused"


class Line(Sealed):
    """One line of an import's results."""

    sealed_details = models.BinaryField()
    pending = models.BooleanField(default=True, help_text="The outcome is only expected so far.")
    outcome = models.CharField(max_length=10, choices=Outcome)
    problem = models.CharField(max_length=30, blank=True)

    class Meta:
        abstract = True

    @cached_property
    def details(self) -> dict[str, Any]:
        return json.loads(self.unseal(self.sealed_details))

    def describe(self, details: dict[str, Any]) -> None:
        self.details, self.sealed_details = details, self.seal(json.dumps(details).encode())


class Person(Line):
    """A row of a table, or someone whom only their images name."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="people")
    row = models.PositiveIntegerField(null=True, help_text="As the spreadsheet numbers it.")
    code_hash = models.CharField(max_length=64, db_index=True)
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="imported_rows")
    lacks_consent = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["batch", "outcome", "pending", "lacks_consent"])]

    def __str__(self) -> str:
        return self.details["code"]

    @property
    def name(self) -> str:
        return f"{self.details.get('first_name', '')} {self.details.get('last_name', '')}".strip()

    @property
    def message(self) -> str:
        """Sealed, since it may quote the row."""
        return self.details.get("message", "")


class File(Line):
    """An image. Until it is enrolled, its scan belongs to no subject."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="files")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="files")
    scan = models.OneToOneField(Scan, models.SET_NULL, null=True, related_name="imported_file")
    message = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["batch", "outcome", "pending"])]

    def __str__(self) -> str:
        return self.details["file"]


def hash_code(code: str) -> str:
    """Finds a person's lines without opening them, even before that person is a subject."""
    return keyed_hash("imported code", code.lower().encode())


def unclaimed_scans(files: models.QuerySet[File]) -> models.QuerySet[Scan]:
    return Scan.objects.filter(subject=None, pk__in=files.values("scan"))


@receiver(post_save, sender=Consent)
def end_wait_for_consent(instance: Consent, **_: Any) -> None:
    if instance.expires_at > timezone.now():
        Person.objects.filter(subject=instance.subject_id).update(lacks_consent=False)


@receiver(pre_delete, sender=Subject)
def forget_subject(instance: Subject, **_: Any) -> None:
    theirs = models.Q(subject=instance) | models.Q(code_hash=hash_code(instance.code))
    people = Person.objects.filter(theirs)
    if Import.objects.filter(pk__in=people.values("batch")).update(sealed_name=b""):
        unclaimed_scans(File.objects.filter(person__in=people)).delete()
        # The name of a file that belongs to nobody may yet be theirs.
        File.objects.filter(batch__in=people.values("batch"), person=None).delete()
        people.delete()
