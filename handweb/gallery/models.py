import json
import zlib
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models.signals import post_delete, post_save
from django.dispatch import Signal, receiver

from biometrics.matching import Template
from handweb.capture.models import Scan
from handweb.subjects.models import Subject
from handweb.vault.models import Sealed

gallery_changed = Signal()
"""Sent inside the transaction that enrols, changes or removes a hand."""


class Side(models.TextChoices):
    RIGHT = "right"
    LEFT = "left"


class StoredTemplate(Sealed):
    """What was measured in one scan."""

    scan = models.OneToOneField(Scan, models.CASCADE, primary_key=True, related_name="measured")
    version = models.PositiveSmallIntegerField(help_text="Of the extractor.")
    side = models.CharField(max_length=5, choices=Side)
    sealed_template = models.BinaryField()
    sealed_outline = models.BinaryField()

    def __str__(self) -> str:
        return f"Template of scan {self.pk}"

    @cached_property
    def template(self) -> Template:
        return Template.from_bytes(self.unseal(self.sealed_template))

    @cached_property
    def outline(self) -> dict[str, Any]:
        """Contour, landmarks, chain code and measurements, as `Hand.as_json` gave them."""
        return json.loads(zlib.decompress(self.unseal(self.sealed_outline)))


class EnrolledHand(Sealed):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="hands")
    side = models.CharField(max_length=5, choices=Side)
    sealed_vector = models.BinaryField(help_text="What the search index holds of this hand.")
    version = models.CharField(
        max_length=40,
        blank=True,
        db_index=True,
        help_text="Of the extractor and parameters. Empty if the hand must be enrolled again.",
    )

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["subject", "side"], name="one_hand_a_side")]

    def __str__(self) -> str:
        return f"{self.get_side_display()} hand"


class Sample(models.Model):
    """An enrolled scan."""

    hand = models.ForeignKey(EnrolledHand, models.CASCADE, related_name="samples")
    scan = models.OneToOneField(Scan, models.CASCADE, related_name="sample")
    visit = models.PositiveSmallIntegerField()
    flagged = models.BooleanField(
        default=False, help_text="Matched badly in a study. Evaluated, but never used to recognise."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Sample of visit {self.visit}"


class UsedImage(models.Model):
    """A picture that was enrolled or has matched. It outlives the scan, but not the subject."""

    digest = models.CharField(max_length=64, db_index=True)
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="used_images")

    def __str__(self) -> str:
        return self.digest[:12]


class Change(models.Model):
    """The log by which each process's index follows the gallery. Its ids are revisions."""

    hand_id = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Revision {self.pk}"

    @classmethod
    def revision(cls) -> int:
        return cls.objects.aggregate(last=models.Max("pk"))["last"] or 0


@receiver([post_save, post_delete], sender=EnrolledHand)
def log_change(instance: EnrolledHand, **_: Any) -> None:
    Change.objects.create(hand_id=instance.pk)
    gallery_changed.send(EnrolledHand)
