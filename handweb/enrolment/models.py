import uuid

from django.db import models
from django.utils import timezone

from handweb.capture.models import Scan, Source, Station
from handweb.gallery.models import Side
from handweb.jobs.models import Job
from handweb.policy.models import MAX_SCANS, MIN_SCANS, between
from handweb.subjects.models import Subject


class Enrolment(models.Model):
    """One sitting at which one hand is scanned several times."""

    class State(models.TextChoices):
        OPEN = "open"
        CHECKING = "checking", "Checking for duplicates"
        HELD = "held", "Held for an administrator"
        ENROLLED = "enrolled"
        REFUSED = "refused"
        ABANDONED = "abandoned"

    UNDER_WAY = (State.OPEN, State.CHECKING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="enrolments")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    expected_side = models.CharField(
        max_length=5, choices=Side, blank=True, help_text="If empty, the first good scan decides."
    )
    wanted = models.PositiveSmallIntegerField("scans", validators=between(MIN_SCANS, MAX_SCANS))
    replaces = models.BooleanField(default=False, help_text="Delete the hand's earlier samples.")
    keeps_poor_matches = models.BooleanField(
        default=False, help_text="As in a study: flag a scan that matches badly, and keep it."
    )
    in_one_go = models.BooleanField(
        default=False, help_text="All images came together, with nobody there to retake one."
    )
    visit = models.PositiveSmallIntegerField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    problem = models.CharField(max_length=30, blank=True)
    advice = models.TextField(blank=True)
    actor = models.CharField(max_length=60)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["subject"],
                condition=models.Q(state__in=["open", "checking"]),
                name="one_enrolment_under_way",
            )
        ]

    def __str__(self) -> str:
        return f"Enrolment of {self.created_at:%Y-%m-%d}"

    def kept_takes(self) -> models.QuerySet["Take"]:
        return self.takes.filter(verdict__in=Take.KEPT)

    @property
    def fewest(self) -> int:
        """How many good scans it can finish with. One that completes a visit may want just one."""
        return min(MIN_SCANS, self.wanted)

    @property
    def side(self) -> str:
        """The hand that is being enrolled, or an empty string while that is still open."""
        return self.expected_side or self.kept_takes().values_list("side", flat=True).first() or ""


class Take(models.Model):
    """One try at a scan. It stays on record when its image is deleted."""

    class Verdict(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        FLAGGED = "flagged"
        REFUSED = "refused"
        UNDONE = "undone"

    KEPT = (Verdict.ACCEPTED, Verdict.FLAGGED)

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="takes")
    scan = models.OneToOneField(Scan, models.SET_NULL, null=True, related_name="take")
    source = models.CharField(max_length=10, choices=Source)
    station = models.ForeignKey(Station, models.SET_NULL, null=True, related_name="+")
    verdict = models.CharField(max_length=10, choices=Verdict, default=Verdict.PENDING)
    side = models.CharField(max_length=5, choices=Side, blank=True)
    score = models.FloatField(null=True, help_text="Against the hand's other scans.")
    # An accepted take may have one too, as a warning.
    problem = models.CharField(max_length=30, blank=True)
    advice = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_verdict_display()


class Conflict(models.Model):
    """A hand that seems to be enrolled already, under another subject."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="conflicts")
    other = models.ForeignKey(Subject, models.CASCADE, related_name="+")
    score = models.FloatField()
    threshold = models.FloatField()
    dismissed = models.BooleanField(default=False, help_text="Found to be two different people.")

    class Meta:
        ordering = ["-score"]

    def __str__(self) -> str:
        return f"Conflict scoring {self.score:.0f}"
