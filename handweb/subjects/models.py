import uuid
from collections.abc import Iterable
from typing import Any

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Lower
from django.utils import timezone

from handweb.jobs.models import Job
from handweb.policy.models import THRESHOLD_RANGE, between
from handweb.subjects.search import SearchTextField, folded

SEARCHED = ("last_name", "first_name", "code", "external_reference")


class Group(models.Model):
    name = models.CharField(max_length=100, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class SubjectQuerySet(models.QuerySet["Subject"]):
    def with_code(self, code: str) -> "SubjectQuerySet":
        return self.with_codes([code])

    def with_codes(self, codes: Iterable[str]) -> "SubjectQuerySet":
        """Codes are typed at a desk, so their case doesn't count."""
        # Beyond A to Z, databases differ in which letters they lower.
        folded = [
            code.lower() if code.isascii() else Lower(models.Value(code))
            for code in map(str.strip, codes)
        ]
        return self.alias(folded=Lower("code")).filter(folded__in=folded)

    def matching(self, words: str) -> "SubjectQuerySet":
        """Those with each of the words somewhere in their code, names or reference."""
        for word in folded(words).split()[:5]:
            self = self.filter(search_text__contains=word)
        return self

    def consenting(self) -> "SubjectQuerySet":
        return self.filter(Exists(Consent.objects.valid().filter(subject=OuterRef("pk"))))

    def recognisable(self) -> "SubjectQuerySet":
        return self.consenting().filter(status=Subject.Status.ACTIVE)


class Subject(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active"
        SUSPENDED = "suspended"
        EXEMPT = "exempt"

    class Sex(models.TextChoices):
        FEMALE = "female"
        MALE = "male"
        OTHER = "other"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    code = models.CharField(
        max_length=64,
        unique=True,
        validators=[
            # A code is part of an address in the API.
            RegexValidator(r"^(?!\.+\Z)[^/\x00-\x1f]+\Z", "A code can't hold a slash or be dots.")
        ],
    )
    first_name = models.CharField(max_length=100, blank=True)
    last_name = models.CharField(max_length=100, blank=True)
    birth_year = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1900)]
    )
    sex = models.CharField(max_length=10, choices=Sex, blank=True)
    external_reference = models.CharField(max_length=100, blank=True)
    groups = models.ManyToManyField(Group, blank=True, related_name="subjects")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    status_reason = models.CharField(max_length=200, blank=True)
    threshold = models.FloatField(
        "personal threshold", null=True, blank=True, validators=THRESHOLD_RANGE
    )
    synthetic = models.BooleanField(default=False, help_text="Enrolled from generated hands.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    last_used_at = models.DateTimeField(default=timezone.now)
    sinking_at = models.DateTimeField(
        null=True, editable=False, help_text="When their scores were last found to be sinking."
    )
    # It starts with the names, so that it also sorts by them.
    search_text = SearchTextField(editable=False, blank=True)

    objects = SubjectQuerySet.as_manager()

    class Meta:
        ordering = ["code"]
        indexes = [
            # In each of the list's orders, a search reads the index alone.
            models.Index(fields=["code", "status", "id", "search_text"]),
            models.Index(fields=["search_text", "status", "id"]),
            models.Index(fields=["last_used_at", "status", "id", "search_text"]),
            models.Index(
                fields=["sinking_at"], condition=Q(sinking_at__isnull=False), name="sinking"
            ),
            models.Index(
                fields=["code"], condition=Q(threshold__isnull=False), name="own_threshold"
            ),
        ]
        constraints = [models.UniqueConstraint(Lower("code"), name="subject_code_in_any_case")]

    def __str__(self) -> str:
        return f"{self.name} ({self.code})" if self.name else self.code

    def save(self, **options: Any) -> None:
        if set(SEARCHED) & set(fields := options.get("update_fields") or ()):
            options["update_fields"] = [*fields, "search_text"]
        super().save(**options)

    def refresh_search_text(self) -> None:
        self.search_text = folded(" ".join(getattr(self, field) for field in SEARCHED))

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def consent(self) -> "Consent | None":
        """The latest consent that still holds."""
        return Consent.objects.valid().filter(subject=self).first()


class Notice(models.Model):
    """What people agree to. A published notice never changes; a new version replaces it."""

    version = models.PositiveIntegerField(unique=True)
    organisation = models.CharField(max_length=200, help_text="Who keeps the data.")
    purpose = models.TextField(max_length=5000, help_text="What the hands are used for.")
    term_months = models.PositiveSmallIntegerField(
        "months that a consent lasts", validators=between(1, 1200)
    )
    contact = models.CharField(max_length=200, help_text="Whom to ask for a copy or for erasure.")
    # The settings that the notice states, as they were. Changing them publishes a new version.
    keep_images = models.BooleanField()
    subject_retention_days = models.PositiveIntegerField()
    published_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-version"]

    def __str__(self) -> str:
        return f"Notice, version {self.version}"


class ConsentQuerySet(models.QuerySet["Consent"]):
    def valid(self) -> "ConsentQuerySet":
        return self.filter(expires_at__gt=timezone.now())

    def never_renewed(self) -> "ConsentQuerySet":
        longer = Consent.objects.filter(
            subject=OuterRef("subject"), expires_at__gt=OuterRef("expires_at")
        )
        return self.filter(~Exists(longer))


class Consent(models.Model):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="consents", db_index=False)
    notice = models.ForeignKey(Notice, models.PROTECT, related_name="consents")
    signed_by = models.CharField(max_length=200, help_text="The subject, or their guardian.")
    signed_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)
    allows_export = models.BooleanField(
        "scans may be shared for research, under a pseudonym", default=False
    )
    recorded_by = models.CharField(max_length=60)

    objects = ConsentQuerySet.as_manager()

    class Meta:
        ordering = ["-signed_at", "-pk"]
        indexes = [models.Index(fields=["subject", "expires_at"])]

    def __str__(self) -> str:
        return f"Consent of {self.signed_at:%Y-%m-%d}"


class PendingChange(models.Model):
    """What a job is about to do to many subjects."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")
    subjects = models.JSONField(help_text="Their random ids.")
    change = models.CharField(max_length=20)
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Change by job {self.pk}"
