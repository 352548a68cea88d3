from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from biometrics.matching import Parameters
from handweb.audit.log import SYSTEM, record
from handweb.gallery.hands import current_version
from handweb.gallery.models import Side, gallery_changed
from handweb.jobs.models import Job
from handweb.jobs.queue import stop
from handweb.policy.models import between
from handweb.subjects.models import Subject
from handweb.vault.models import Sealed

if TYPE_CHECKING:
    from biometrics.classifiers import Classifier

SHIPPED = "Shipped fit"
"""What stands in for a version, as None, until one is activated."""
MOST_NUMBER = 2**31 - 1


class VersionQuerySet(models.QuerySet["ModelVersion"]):
    def usable(self) -> "VersionQuerySet":
        return self.filter(state=ModelVersion.State.READY, basis=current_version())


class ModelVersion(models.Model):
    """One retraining: a calibration of the matchers, and the papers' classifiers."""

    class State(models.TextChoices):
        TRAINING = "training"
        READY = "ready"
        FAILED = "failed"
        CANCELLED = "cancelled"

    number = models.AutoField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=60)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.TRAINING)

    # The paper's 50 starts show their spread. To find one good network, a few are enough.
    starts = models.PositiveSmallIntegerField(
        default=5, validators=between(1, 50), help_text="Of each network. The best is kept."
    )
    epochs = models.PositiveIntegerField(default=2500, validators=between(100, 10_000))
    seed = models.PositiveIntegerField(default=0, validators=between(0, MOST_NUMBER))
    basis = models.CharField(max_length=40, help_text="The extractor and shipped fit it builds on.")
    hands = models.PositiveIntegerField()
    scans = models.PositiveIntegerField()
    calibration_people = models.PositiveIntegerField(default=0)
    data_checksum = models.CharField(max_length=64, help_text="Of the scans' ids.")
    synthetic = models.BooleanField(default=False)

    # Thresholds pooled over many pairs of people. They describe nobody, and outlive an erasure.
    refit = models.BinaryField(default=b"")
    refit_checksum = models.CharField(
        max_length=64, blank=True, help_text="Empty if too few people left the shipped fit as is."
    )
    results = models.JSONField(default=list, help_text="Each classifier's trial and loss curve.")
    classifiers_erased = models.BooleanField(default=False)
    replaced = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="Where a rollback leads."
    )

    objects = VersionQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def is_automatic(self) -> bool:
        return self.actor == SYSTEM

    @property
    def is_outdated(self) -> bool:
        """Whether an upgrade has changed what its numbers mean."""
        return self.basis != current_version()

    @property
    def is_usable(self) -> bool:
        return self.state == self.State.READY and not self.is_outdated

    def parameters(self) -> Parameters:
        if not self.refit_checksum:
            return Parameters.shipped()
        return Parameters.from_bytes(bytes(self.refit))

    def calibrated_on(self) -> set[UUID]:
        return set(self.members.filter(calibrated=True).values_list("subject", flat=True))


class Member(models.Model):
    """A hand that a version was trained on."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="members")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="trained_in")
    side = models.CharField(max_length=5, choices=Side)
    scans = models.JSONField(help_text="Their ids, oldest first.")
    calibrated = models.BooleanField(default=False, help_text="Whether the refit saw this person.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """The hand's class in the classifiers."""
        return f"{self.side}:{self.subject_id}"


class TrainedClassifier(Sealed):
    """It holds its members' hands, as stored points or in its weights."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="classifiers")
    method = models.CharField(max_length=30)
    sized = models.BooleanField(help_text="Whether it learned sizes in millimetres.")
    sealed_model = models.BinaryField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["version", "method"], name="one_a_method")]

    def __str__(self) -> str:
        return self.method

    def load(self) -> "Classifier":
        """Read afresh for each use, so that no process keeps an erased person in memory."""
        from biometrics.classifiers import load

        return load(self.unseal(self.sealed_model))


class Comparison(models.Model):
    """Two versions' errors on people whom neither's calibration saw."""

    first = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    second = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    threshold = models.FloatField()
    revision = models.BigIntegerField(help_text="Of the gallery.")
    finished = models.BooleanField(default=False)
    people = models.PositiveIntegerField(default=0)
    synthetic = models.BooleanField(default=False)
    figures = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.first or SHIPPED} and {str(self.second or SHIPPED).lower()}"


class Activation(models.Model):
    """The latest says which version is live."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=60)
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="activations")
    method = models.CharField(max_length=30, help_text="The deciding method at the time.")
    rollback = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        change = "Rolled back to" if self.rollback else "Activated"
        return f"{change} {str(self.version or SHIPPED).lower()}"


class Unsettled(models.Model):
    """One row, there from a change of the gallery until a retraining takes it in."""

    changed_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Changed at {self.changed_at:%H:%M}"


@receiver(gallery_changed)
def note_change(**_: Any) -> None:
    Unsettled(pk=1, changed_at=timezone.now()).save()


@receiver(pre_delete, sender=Subject)
def forget_subject(instance: Subject, **_: Any) -> None:
    """Destroy every classifier that learned the subject, and stop any that is learning them."""
    numbers = list(instance.trained_in.values_list("version", flat=True))
    if not numbers:
        return
    holding = ModelVersion.objects.filter(pk__in=numbers)
    running = Job.objects.filter(pk__in=holding.values("job"))
    stop(running, Job.State.CANCELLED, "A subject in its data was erased.")
    erased, _models = TrainedClassifier.objects.filter(version__in=numbers).only("pk").delete()
    holding.filter(state=ModelVersion.State.READY).update(classifiers_erased=True)
    if erased:
        record(SYSTEM, "classifiers.erased", instance.pk, count=erased)
    note_change()
