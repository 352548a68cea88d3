from django.contrib.auth.models import AbstractUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from handweb.accounts.roles import Action, Role, allows

STAFF_ROLES = [(role.value, role.label) for role in Role if role != Role.DEVICE]


class User(AbstractUser):
    role = models.CharField(max_length=10, choices=STAFF_ROLES)

    @property
    def actor(self) -> str:
        """How jobs and the audit log refer to this user, with no name."""
        return f"user:{self.pk}"

    def can(self, action: Action) -> bool:
        return allows(self.role, action)


class ApiKey(models.Model):
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    prefix = models.CharField(max_length=12, help_text="The key's start, to tell keys apart.")
    hash = models.CharField(max_length=64, unique=True)
    calls_per_minute = models.PositiveIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)]
    )
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)
    last_minute_used = models.DateTimeField(null=True)
    calls_in_that_minute = models.PositiveIntegerField(default=0)

    is_authenticated = True  # A key stands in for `request.user`.

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def actor(self) -> str:
        return f"key:{self.pk}"

    def can(self, action: Action) -> bool:
        return allows(self.role, action)
