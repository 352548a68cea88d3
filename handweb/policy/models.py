from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from biometrics.matching import DEFAULT_THRESHOLD

MIN_SCANS, MAX_SCANS = 3, 10


def between(lowest: float, highest: float) -> list[Any]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


# At 20, one stranger in a hundred is accepted.
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 20, 100
THRESHOLD_RANGE = between(LOWEST_THRESHOLD, HIGHEST_THRESHOLD)
RETENTION_PERIODS = [
    "subject_retention_days",
    "lapsed_consent_days",
    "probe_retention_days",
    "stranger_retention_days",
]
EDITABLE = ["threshold", "scans_per_enrolment", "keep_images", *RETENTION_PERIODS, "idle_minutes"]
"""The deciding method is chosen with the models, which know whether it has been trained."""


class Policy(models.Model):
    """The one row of settings."""

    method = models.CharField("deciding method", max_length=30, default="fused")
    threshold = models.FloatField(
        default=DEFAULT_THRESHOLD,
        validators=THRESHOLD_RANGE,
        help_text="The score that a verification must reach. 40 admits at most 1 in 10,000.",
    )
    scans_per_enrolment = models.PositiveSmallIntegerField(
        default=4,
        validators=between(MIN_SCANS, MAX_SCANS),
        help_text="More scans take longer, and mean fewer false rejections later.",
    )
    keep_images = models.BooleanField(
        default=True,
        help_text="Switching this off deletes every image that is kept already. Recognition goes "
        "on, but everyone must enrol again when an upgrade changes how hands are measured, staff "
        "see only outlines, and studies can't be exported.",
    )
    subject_retention_days = models.PositiveIntegerField(
        "days to keep a subject after their last use", default=3 * 365, validators=between(1, 36500)
    )
    lapsed_consent_days = models.PositiveIntegerField(
        "days to keep a subject after their consent lapses",
        default=30,
        validators=between(1, 365),
        help_text="Time to renew it. They are not recognised meanwhile.",
    )
    probe_retention_days = models.PositiveIntegerField(
        "days to keep a scan that matched", default=30, validators=between(0, 36500)
    )
    stranger_retention_days = models.PositiveIntegerField(
        "days to keep a scan that matched nobody",
        default=1,
        validators=between(0, 36500),
        help_text="It may be a stranger's, who never consented. Refused scans go with these.",
    )
    idle_minutes = models.PositiveIntegerField(
        "idle minutes before signing out", default=30, validators=between(2, 1440)
    )

    def __str__(self) -> str:
        return "Settings"

    @classmethod
    def current(cls) -> "Policy":
        return cls.objects.first() or cls(pk=1)


class PolicyChange(models.Model):
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=60)
    setting = models.CharField(max_length=40)
    before = models.CharField(max_length=40)
    after = models.CharField(max_length=40)

    class Meta:
        ordering = ["-at"]

    def __str__(self) -> str:
        return f"{self.setting}: {self.before} → {self.after}"
