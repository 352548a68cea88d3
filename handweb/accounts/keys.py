"""API keys: shown once, stored hashed, revocable and rate-limited."""

import hashlib
import secrets

from django.db.models import Case, F, Q, When
from django.utils import timezone

from handweb.accounts.models import ApiKey
from handweb.accounts.roles import Role
from handweb.audit.log import record
from handweb.database import exclusive, without_waiting_for_disk

CALLS_PER_MINUTE = 6000
DEVICE_CALLS_PER_MINUTE = 600


def hash_secret(secret: str) -> str:
    # 256 random bits need no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(
    name: str, role: str, actor: str, calls_per_minute: int | None = None
) -> tuple[ApiKey, str]:
    """Return the new key's row, and the key itself, which is never available again."""
    secret = f"hw_{secrets.token_urlsafe(32)}"
    usual_limit = DEVICE_CALLS_PER_MINUTE if role == Role.DEVICE else CALLS_PER_MINUTE
    with exclusive():
        key = ApiKey.objects.create(
            name=name,
            role=role,
            prefix=secret[:9],
            hash=hash_secret(secret),
            calls_per_minute=calls_per_minute or usual_limit,
        )
        record(actor, "key.created", key=key.pk, role=role)
    return key, secret


def revoke_key(key: ApiKey, actor: str) -> None:
    with exclusive():
        if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
            record(actor, "key.revoked", key=key.pk)
    key.refresh_from_db()


def find_key(secret: str) -> ApiKey | None:
    return ApiKey.objects.filter(hash=hash_secret(secret), revoked_at=None).first()


def count_call(key: ApiKey) -> bool:
    """Count a call, unless the key has used up this minute. One UPDATE, so it can't race."""
    minute = timezone.now().replace(second=0, microsecond=0)
    same_minute = Q(last_minute_used__gte=minute)
    used_up = same_minute & Q(calls_in_that_minute__gte=F("calls_per_minute"))
    with_room = ApiKey.objects.filter(pk=key.pk).exclude(used_up)
    calls = Case(When(same_minute, then=F("calls_in_that_minute") + 1), default=1)
    with without_waiting_for_disk():
        return bool(with_room.update(calls_in_that_minute=calls, last_minute_used=minute))
