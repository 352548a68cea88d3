import secrets
from datetime import timedelta

from django.db import models
from django.utils import timezone

from handweb.enrolment.models import Enrolment, Take
from handweb.gallery.models import Sample, Side
from handweb.policy.models import MAX_SCANS, MIN_SCANS, between
from handweb.subjects.models import Subject

MAX_VISITS = 50
MAX_GAP_HOURS = 5 * 365 * 24


class Study(models.Model):
    """A plan for collecting hands. By default, the 2007 paper's ten scans of the right hand."""

    name = models.CharField(max_length=100)
    side = models.CharField("hand", max_length=5, choices=Side, default=Side.RIGHT)
    visits = models.PositiveSmallIntegerField(default=2, validators=between(1, MAX_VISITS))
    scans_per_visit = models.PositiveSmallIntegerField(
        default=5, validators=between(MIN_SCANS, MAX_SCANS)
    )
    gap_hours = models.PositiveIntegerField(
        "least hours between visits", default=24, validators=between(0, MAX_GAP_HOURS)
    )
    closed = models.BooleanField(default=False, help_text="No further visit can be started.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def gap(self) -> timedelta:
        return timedelta(hours=self.gap_hours)

    @property
    def plan(self) -> str:
        """In a sentence."""
        scans = f"{self.scans_per_visit} scans of the {self.side} hand"
        if self.visits == 1:
            return f"One visit of {scans}."
        days, hours = divmod(self.gap_hours, 24)
        count, unit = (self.gap_hours, "hour") if hours else (days, "day")
        gap = f", at least {count} {unit}{'s' * (count > 1)} apart" if count else ""
        return f"{self.visits} visits of {scans}{gap}."

    def describe_scan(self, visit: int, scan: int) -> str:
        return f"visit {visit}, scan {scan} of {self.scans_per_visit}"

    def samples(self) -> models.QuerySet[Sample]:
        """The scans that were taken for the study and are still enrolled."""
        return Sample.objects.filter(scan__take__enrolment__sitting__study=self)

    def moves(self) -> models.QuerySet["Move"]:
        moves = Move.objects.filter(take__enrolment__sitting__study=self)
        return moves.select_related("take__enrolment__subject", "to__enrolment__subject")


def new_pseudonym() -> str:
    # The letter keeps a spreadsheet from reading 12e45678 as a number.
    return f"s{secrets.token_hex(5)}"


class Participant(models.Model):
    """A subject's place on a roster."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="participations")
    pseudonym = models.CharField(
        max_length=12, unique=True, default=new_pseudonym, help_text="In this study's exports."
    )
    has_left = models.BooleanField(default=False, help_text="Their scans stay in the study.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "subject"], name="one_place_each")]

    def __str__(self) -> str:
        return self.pseudonym

    def sittings(self) -> models.QuerySet["Sitting"]:
        return Sitting.objects.filter(study=self.study_id, enrolment__subject=self.subject_id)


class Sitting(models.Model):
    """An enrolment that belongs to a study. A visit has several if it was restarted or added to.

    Whose it is follows the enrolment, which an administrator may merge into another subject.
    """

    enrolment = models.OneToOneField(
        Enrolment, models.CASCADE, primary_key=True, related_name="sitting"
    )
    study = models.ForeignKey(Study, models.CASCADE, related_name="sittings")
    visit = models.PositiveSmallIntegerField(help_text="Counted within the study.")

    def __str__(self) -> str:
        return f"Visit {self.visit}"

    def cue(self) -> str:
        """Such as "P017, visit 2, scan 3 of 5"."""
        standing = models.Q(enrolment=self.pk) | models.Q(scan__sample__isnull=False)
        so_far = Take.objects.filter(
            standing,
            enrolment__subject=self.enrolment.subject_id,
            enrolment__sitting__study=self.study_id,
            enrolment__sitting__visit=self.visit,
            verdict__in=Take.KEPT,
        ).count()
        return f"{self.enrolment.subject.code}, {self.study.describe_scan(self.visit, so_far + 1)}"


class Move(models.Model):
    """The record of a scan that was filed under the wrong person."""

    take = models.OneToOneField(Take, models.CASCADE, related_name="move")
    to = models.ForeignKey(Sitting, models.SET_NULL, null=True, related_name="+")
    actor = models.CharField(max_length=60)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Move of {self.at:%Y-%m-%d}"
