import uuid
from collections.abc import Iterable
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from biometrics.reading import MAX_DPI, MIN_DPI
from biometrics.scanner import DEFAULT_DPI
from handweb.jobs.models import Job
from handweb.policy.models import between
from handweb.subjects.models import Subject
from handweb.vault.models import Sealed

OPTION_LINES = r"\A\s*([\w-]+ *=[^\0\r\n]*([\r\n]\s*|\Z))*\Z"


class Source(models.TextChoices):
    UPLOAD = "upload"
    CAMERA = "camera"
    SCANNER = "scanner"


class Station(models.Model):
    """A scanner that staff can pick."""

    class Kind(models.TextChoices):
        LOCAL = "local", "On the site's computer"
        REMOTE = "remote", "On another computer"
        VIRTUAL = "virtual", "Virtual, with synthetic hands"

    SILENCE = timedelta(seconds=10)
    """A station that says nothing for this long is offline."""

    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.LOCAL)
    enabled = models.BooleanField("in use", default=True)
    device = models.CharField("SANE address", max_length=200, blank=True)
    model = models.CharField(max_length=200, blank=True)
    has_twin = models.BooleanField(default=False, help_text="Its computer has two of this model.")
    dpi = models.PositiveSmallIntegerField(
        "resolution",
        default=DEFAULT_DPI,
        validators=between(MIN_DPI, MAX_DPI),
        help_text="In dpi. More than 150 takes longer, and a hand has to keep still throughout.",
    )
    options = models.TextField(
        "driver options",
        max_length=2000,
        blank=True,
        validators=[RegexValidator(OPTION_LINES, "Write each option as name=value, on a line.")],
        help_text="Seldom needed. One name=value a line, by the names that scanimage -A lists.",
    )
    key_hash = models.CharField(max_length=64, blank=True)
    pair_by = models.DateTimeField(null=True, help_text="While set, the key can only pair.")
    seen_at = models.DateTimeField(null=True)
    check_scan = models.ForeignKey("Scan", models.SET_NULL, null=True, related_name="+")
    check_result = models.JSONField(null=True)
    checked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.kind == self.Kind.LOCAL and not self.device:
            raise ValidationError({"device": "Give the scanner's address."})

    @property
    def is_remote(self) -> bool:
        return self.kind == self.Kind.REMOTE

    @property
    def is_paired(self) -> bool:
        return bool(self.key_hash) and self.pair_by is None

    @property
    def is_online(self) -> bool:
        """Whether a scan may be asked for. Only a scan shows whether the scanner itself works."""
        heard = self.seen_at is not None and timezone.now() - self.seen_at < self.SILENCE
        return self.enabled and (heard or not self.is_remote)

    @property
    def driver_options(self) -> dict[str, str]:
        pairs = (line.partition("=") for line in self.options.splitlines() if line.strip())
        return {name.strip(): value.strip() for name, _, value in pairs}


class FoundScanner(models.Model):
    """What the capture worker saw when it last looked for scanners."""

    device = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    has_twin = models.BooleanField()

    class Meta:
        ordering = ["device"]

    def __str__(self) -> str:
        return self.model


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
    claimed = models.BooleanField(default=False, help_text="Its station has started on it.")
    due_at = models.DateTimeField(null=True, help_text="When its station must next be heard from.")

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
